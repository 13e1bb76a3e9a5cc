"""The map lies on the DEM's own grid, cropped and masked as asked."""

import geopandas as gpd
import numpy as np
import pytest
import rasterio
import shapely
from rasterio import Affine
from rasterio.features import rasterize
from support import MARS, RADIUS_M, uniform_planet, write_map, write_part, write_raster

from benchmarks.landforms import mapped
from benchmarks.studies import options
from terrasift.errors import InputError
from terrasift.inputs.rasters.dem import open_tile
from terrasift.mapping.landforms.export import write_files
from terrasift.mapping.landforms.mapping import NODATA, LandformOptions, open_inputs

PLANET = uniform_planet(90).astype(np.float32)
PATCH = PLANET[20:70, 30:100]
POLAR = f"+proj=stere +lat_0=90 +R={RADIUS_M}"


def written(folder, dem, **given):
    write_files(mapped(dem, landforms__k=3, **given), folder)
    return rasterio.open(folder / "landforms.tif")


@pytest.mark.parametrize(
    ("crs", "transform"),
    [
        (MARS, Affine(0.00781, 0, 161.24, 0, -0.00782, 74.42)),
        (MARS, Affine(0.25, 0, -20, 0, 0.25, -30)),
        (f"+proj=eqc +lat_ts=30 +lon_0=180 +R={RADIUS_M}", Affine(20, 0, -8e5, 0, -20, 2e6)),
        (POLAR, Affine(2000, 0, -70_000, 0, -2000, 50_000)),
    ],
    ids=["degrees", "south first", "equirectangular", "on the pole"],
)
def test_the_map_has_the_grid_and_gaps_of_its_dem(tmp_path, crs, transform):
    heights = PATCH.copy()
    heights[3:9, 10:30] = heights[:, -2:] = np.nan
    dem = write_raster(tmp_path / "dem.tif", heights, transform, crs)
    with rasterio.open(dem) as source, written(tmp_path, dem) as result:
        assert (result.crs, result.transform) == (source.crs, source.transform)
        assert np.array_equal(result.read(1, masked=True).mask, np.isnan(heights))
        assert len({result.colormap(1)[number] for number in (1, 2, 3)}) == 3
        polygons, cells = (
            gpd.read_file(tmp_path / "landforms.gpkg", layer="landforms"),
            result.read(1),
        )
        assert polygons.crs.equals(source.crs.to_wkt(), ignore_axis_order=True)
        pairs = zip(polygons.geometry, polygons["class"], strict=True)
        burnt = rasterize(pairs, cells.shape, NODATA, transform=result.transform)
    assert np.mean(burnt == cells) > 0.99
    assert polygons.is_valid.all() and shapely.coverage_is_valid(polygons.geometry.to_numpy())
    measured = polygons.to_crs(f"+proj=laea +lat_0=90 +R={RADIUS_M}").area / 1e6
    assert polygons["area_km2"].tolist() == pytest.approx(measured.tolist(), rel=0.01)


def test_a_pds3_label_is_mapped_where_its_limits_put_it(tmp_path, data):
    written(tmp_path, data / "mars/megt90n000cb.lbl", region=[220, 10, 235, 25]).close()
    with rasterio.open(tmp_path / "landforms.tif") as result:
        degrees = np.degrees(np.array(result.bounds) / 3_396_000) + np.array([180, 0, 180, 0])
    assert degrees == pytest.approx([220, 10, 235, 25], abs=0.01)


def test_tiles_across_the_seam_give_the_map_of_a_crop_of_the_whole(tmp_path):
    whole, rows = write_raster(tmp_path / "whole.tif", PLANET), slice(5, 85)
    west = write_part(tmp_path / "west.tif", PLANET, rows, slice(120, 180))
    east = write_part(tmp_path / "east.tif", PLANET, rows, slice(0, 60))
    expected, found = (mapped(dem, region=[340, -20, 30, 20]) for dem in (whole, [west, east]))
    assert found.grid.transform == expected.grid.transform == Affine(2, 0, -20, 0, -2, 20)
    assert np.array_equal(found.classes, expected.classes)
    assert mapped([east, west]).grid.shape == (80, 120)


def test_the_classes_of_a_whole_planet_add_up_to_its_area(tmp_path):
    found = mapped(write_raster(tmp_path / "whole.tif", PLANET))
    assert found.grid.transform.c == -180
    assert (found.classes != NODATA).all()
    assert found.legend["area_km2"].sum() == pytest.approx(4e-6 * np.pi * RADIUS_M**2, rel=1e-3)
    assert found.legend["area_km2"].is_monotonic_decreasing


def test_a_region_of_a_polar_grid_keeps_just_the_cells_centred_in_it(tmp_path):
    dem = write_raster(tmp_path / "dem.tif", PATCH, Affine(2e4, 0, -7e5, 0, -2e4, 5e5), POLAR)
    lon, lat = open_tile(dem).placement.centres(*map(range, PATCH.shape))
    found = mapped(dem, region=[10, 70, 100, 88])
    inside = (lon >= 10) & (lon <= 100) & (lat <= 88)
    window = slice(found.grid.rows.start, found.grid.rows.stop), found.grid.columns
    assert np.array_equal(found.classes != NODATA, inside[window])
    assert inside[window].sum() == inside.sum()
    assert found.classes.size < PATCH.size / 2


def test_a_mask_is_a_gap_and_dem_crs_names_the_body(tmp_path):
    dem = write_raster(tmp_path / "dem.tif", PATCH, Affine(0.1, 0, 0, 0, -0.1, 5), None)
    mask = write_map(tmp_path / "mask.gpkg", [("bad", shapely.box(1, 3, 2, 4))])
    with written(tmp_path, dem, dem_crs=MARS, mask=mask) as result:
        gaps = result.read(1) == NODATA
        assert "Mars" in result.crs.to_wkt()
    assert gaps[10:20, 10:20].all()
    assert gaps.sum() == 100


def test_level_ground_is_one_class_and_says_so(tmp_path):
    found = mapped(
        write_raster(tmp_path / "dem.tif", 0 * PATCH, Affine(20, 0, 0, 0, -20, 0), POLAR)
    )
    assert len(found.legend) == 1
    assert "too uniform" in found.notes[-1]


def test_a_full_tile_is_accepted_and_more_is_refused_from_the_header(tmp_path):
    def inputs(columns, region=None):
        size = columns, 5632, 1, MARS, Affine(1 / 128, 0, 0, 0, -1 / 128, 44), "int16"
        rasterio.open(tmp_path / "big.tif", "w", "GTiff", *size, compress="deflate").close()
        return open_inputs(options(LandformOptions, dem=tmp_path / "big.tif", region=region), None)

    assert inputs(11_520).grid.shape == (5632, 11_520)
    with pytest.raises(InputError, match=r"big\.tif.*5,632 by 12,000.*region="):
        inputs(12_000)
    assert inputs(12_000, [0, 0, 10, 10]).grid.shape == (1280, 1280)


def test_refusals_name_the_cause(tmp_path):
    dem = write_raster(tmp_path / "a.tif", PATCH, Affine(0.1, 0, 0, 0, -0.1, 5))
    other = write_raster(tmp_path / "b.tif", PATCH, Affine(0.2, 0, 7, 0, -0.2, 5))
    with pytest.raises(InputError, match=r"b\.tif: is not on the pixel grid.*gdalwarp"):
        mapped([dem, other])
    with pytest.raises(InputError, match="misses the DEM"):
        mapped(dem, region=[50, 0, 60, 5])
    with pytest.raises(InputError, match="has 25 heights"):
        mapped(dem, region=[1, 1, 1.5, 1.5])
    with pytest.raises(InputError, match="--dem"):
        mapped([])
