"""All the GIS files of a study overlay one another."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
from rasterio import Affine
from support import uniform_planet, write_raster

from benchmarks.landforms import mapped
from benchmarks.studies import measured
from terrasift.ground.features.record import read_features, write_features
from terrasift.ground.outlines.sites import site_outlines
from terrasift.mapping.landforms.export import write_files
from terrasift.pages.gis.geopackage import GeoPackage
from terrasift.pages.gis.geotiff import raster_grid


@pytest.mark.parametrize("left", [220, 160])
def test_a_regions_files_have_the_longitudes_of_its_dem(tmp_path, left):
    heights = uniform_planet(120)[:, :160].astype(np.float32)
    dem = write_raster(tmp_path / "dem.tif", heights, Affine(0.25, 0, left, 0, -0.25, 15))
    features, plan = measured(dem)
    write_features(features, tmp_path / "features.nc")
    west = read_features(tmp_path / "features.nc").dem.west
    package = GeoPackage(tmp_path / "sites.gpkg", plan.layout.body.crs(), west, False)
    table = pd.DataFrame({"lon": features.lon, "lat": features.lat})
    package.add("sites", "MultiPolygon", table, site_outlines(features.footprints(), west))
    write_files(mapped(dem, landforms__k=2), tmp_path)

    sites, grid = gpd.read_file(package.path), raster_grid(features)
    assert shapely.contains_xy(sites.geometry.to_numpy(), sites["lon"], sites["lat"]).all()
    with rasterio.open(tmp_path / "landforms.tif") as landforms:
        boxes = [
            sites.total_bounds,
            rasterio.transform.array_bounds(*grid.shape, grid.transform),
            landforms.bounds,
            gpd.read_file(tmp_path / "landforms.gpkg", layer="landforms").total_bounds,
        ]
    for box in boxes:
        assert list(box) == pytest.approx([left, -15, left + 40, 15], abs=7)
