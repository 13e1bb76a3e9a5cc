import pytest

from benchmarks.landforms import synthetic_terrain, write_dem, write_labels


@pytest.fixture(scope="session")
def terrain(tmp_path_factory):
    """A small synthetic DEM, polygons of its landforms, and its heights, kinds and transform."""
    folder = tmp_path_factory.mktemp("terrain")
    heights, kinds, grid = synthetic_terrain(7, (400, 700))
    dem, labels = folder / "dem.tif", folder / "labels.gpkg"
    return write_dem(dem, heights, grid), write_labels(labels, kinds, grid), heights, kinds, grid
