"""Labels reach the right cells, or are refused."""

import geopandas as gpd
import numpy as np
import pytest
from rasterio import Affine
from shapely import LineString, MultiPoint, Point, box
from support import MARS, RADIUS_M, write_map, write_raster

from benchmarks.studies import options
from terrasift.errors import InputError
from terrasift.inputs.coordinates import directions
from terrasift.mapping.landforms.labels import label_cells
from terrasift.mapping.landforms.mapping import LandformOptions, open_inputs

SHAPES = [
    ("plain", box(-19.8, 58.2, -19, 59)),
    ("NA", box(-19.6, 58.4, -19.4, 58.6)),
    ("knob", MultiPoint([(-18.55, 59.75), (-19.15, 58.85)])),
]
EXPECTED = np.zeros((20, 20), dtype=int)
EXPECTED[10:18, 2:10], EXPECTED[14:16, 4:6], EXPECTED[2, 14], EXPECTED[11, 8] = 3, 1, 2, 2


class Pixels:
    """The cells of a map of 20 by 20 pixels."""

    size_km, radius_m = np.radians(0.05) * RADIUS_M / 1000, RADIUS_M

    def __init__(self, grid):
        self.grid = grid
        self.lon, self.lat = (axis.ravel() for axis in grid.centres(range(20), range(20)))
        self.points = directions(self.lon, self.lat)

    def __len__(self):
        return len(self.lon)

    def rows_at(self, lon, lat):
        found, (inside, row, column) = np.full(len(lon), -1), self.grid.cells_at(lon, lat)
        found[inside] = 20 * row + column
        return found


def burnt(labels, field="class"):
    """The labels of a map whose cells are its pixels."""
    corner = Affine(0.1, 0, 340, 0, -0.1, 60)
    dem = write_raster(labels.parent / "dem.tif", np.zeros((20, 20), np.float32), corner)
    inputs = open_inputs(options(LandformOptions, dem=dem, landforms__class_field=field), labels)
    found = label_cells(inputs.labels, Pixels(inputs.grid.placement))
    return found.of_cell.reshape(20, 20) + 1, found.names, found.notes


@pytest.mark.parametrize(
    "projection", ["longlat", "stere +lat_0=90", "eqc +lon_0=180", "robin", "geojson"]
)
def test_points_and_polygons_in_any_coordinates_label_the_same_cells(tmp_path, projection):
    if projection == "geojson":
        path = write_map(tmp_path / "labels.geojson", SHAPES, "EPSG:4326", "Class")
    else:
        frame = gpd.read_file(write_map(tmp_path / "degrees.gpkg", SHAPES, field="CLASS"))
        frame, path = frame.to_crs(f"+proj={projection} +R={RADIUS_M}"), tmp_path / "labels.gpkg"
        frame[:2].to_file(path, layer="polygons")
        frame[2:].to_file(path, layer="points")
    codes, names, notes = burnt(path)
    assert names == ["NA", "knob", "plain"] and all("all were read" in note for note in notes)
    assert np.array_equal(codes, EXPECTED)


def test_a_line_labels_what_it_crosses_and_what_is_left_out_is_noted(tmp_path):
    extra = [
        ("far", Point(100, 0)),
        (None, Point(-19, 59)),
        ("plain", LineString([(-18.99, 58.05), (-18.51, 58.05)])),
        ("plain", Point(-18.25, 58.25)),
        ("knob", Point(-18.26, 58.26)),
    ]
    codes, names, notes = burnt(write_map(tmp_path / "l.gpkg", SHAPES + extra, field="class"))
    # Of two points in one cell, the one nearer its middle counts.
    assert codes[17, 17] == 3
    codes[17, 17] = 0
    assert np.array_equal(codes[:19], EXPECTED[:19]) and np.flatnonzero(codes[19]).tolist() == [
        *range(10, 15)
    ]
    assert "far" not in names
    for words in ("2 labels with no class, or off", ": far."):
        assert words in " ".join(notes)


@pytest.mark.parametrize(
    ("shapes", "crs", "field", "message"),
    [
        (SHAPES, MARS, "kind", "no field 'class'. Set landforms.class_field to one of: kind"),
        (SHAPES[:1], MARS, "class", "have 1 class in"),
        (SHAPES, "IAU_2015:30100", "class", "on Moon"),
        ([("a", Point(1, 2)), ("b", box(0, 0, 1, 1))], MARS, "class", "ground of 0 classes"),
        ([("a", Point(1e5, 2e5)), ("b", Point(0, 0))], MARS, "class", "not degrees of longitude"),
    ],
)
def test_unusable_labels_are_refused(tmp_path, shapes, crs, field, message):
    with pytest.raises(InputError, match=rf"labels\.gpkg: .*{message}"):
        burnt(write_map(tmp_path / "labels.gpkg", shapes, crs, field))


def test_a_missing_or_damaged_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        burnt(tmp_path / "labels.gpkg")
    (tmp_path / "labels.gpkg").write_text("not a database")
    with pytest.raises(InputError, match=r"neither a \.gpkg file nor a table"):
        burnt(tmp_path / "labels.gpkg")
