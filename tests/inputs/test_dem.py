import shutil

import numpy as np
import pytest
from rasterio import Affine
from support import RADIUS_M, all_heights, uniform_planet, windows, write_raster

from terrasift import InputError
from terrasift.inputs.files import find_tiles
from terrasift.inputs.rasters.dem import open_tile, open_tiles


@pytest.mark.parametrize("suffix", ["lbl", "xml", "img"])
def test_molas_extremes_are_where_pds_says(data, suffix):
    tile = open_tile(data / f"mars/megt90n000cb.{suffix}")
    lon, lat = np.array([0.125, 226.875, 62.125]), np.array([89.875, 17.375, -32.875])
    rows, columns = tile.placement.pixels(lon, lat)
    np.testing.assert_allclose([rows, columns], [[0, 290, 491], [0, 907, 248]], atol=1e-9)
    heights = all_heights(tile)
    assert (heights[290, 907], heights[491, 248]) == (21_134, -8_068)
    assert (tile.body.name, tile.body.radius_m) == ("Mars", RADIUS_M)


def test_lola_is_scaled_to_heights_and_not_shifted(data):
    tile = open_tile(data / "moon/ldem_4.lbl")
    heights = all_heights(tile)
    assert (heights.min(), heights.max()) == (-8745.5, 10_380)
    assert (tile.body.name, tile.placement.left, tile.placement.top) == ("Moon", 0, 90)
    assert not tile.notes


def test_a_truncated_image_is_refused_on_opening(data, tmp_path):
    shutil.copy(data / "mars/megt90n000cb.lbl", tmp_path)
    (tmp_path / "megt90n000cb.img").write_bytes(bytes(2_000_000))
    with pytest.raises(InputError, match=r"megt90n000cb.*truncated"):
        open_tile(tmp_path / "megt90n000cb.lbl")


def test_an_image_without_its_label_says_so(data):
    with pytest.raises(InputError, match=r"megr90n000cb.img.*label"):
        open_tile(data / "mars/megr90n000cb.img")


def test_a_glob_lists_a_labelled_image_once(data):
    assert [path.name for path in find_tiles([f"{data}/moon/*"])] == ["ldem_4.lbl"]


@pytest.mark.parametrize(
    ("nodata", "declared"), [(np.nan, None), (-32768, None), (-9999, None), (-3.4e38, None), (7, 7)]
)
def test_gaps_are_masked(tmp_path, nodata, declared):
    heights = np.ones((10, 20), np.float32)
    heights[3, 4] = nodata
    found = all_heights(open_tile(write_raster(tmp_path / "dem.tif", heights, nodata=declared)))
    assert np.argwhere(np.isnan(found)).tolist() == [[3, 4]]


def test_tiles_of_two_bodies_are_refused(tmp_path):
    flat = np.zeros((10, 20), np.float32)
    paths = [
        write_raster(tmp_path / "a.tif", flat),
        write_raster(tmp_path / "b.tif", flat, crs="IAU_2015:30100"),
    ]
    with pytest.raises(InputError, match=r"b.tif: is on Moon.*a.tif is on Mars"):
        open_tiles(paths)


def test_an_unlisted_body_keeps_its_radius(tmp_path):
    path = write_raster(
        tmp_path / "a.tif", np.zeros((10, 20), np.float32), crs="+proj=longlat +R=470000"
    )
    assert open_tile(path).body.radius_m == 470_000


@pytest.mark.parametrize("bands", [1, 3])
def test_a_picture_is_not_a_dem(tmp_path, bands):
    with pytest.raises(InputError, match="looks like an image"):
        open_tile(write_raster(tmp_path / "shade.tif", np.zeros((bands, 10, 20), np.uint8)))


def test_a_missing_coordinate_system_can_be_supplied(tmp_path):
    path = write_raster(tmp_path / "dem.tif", np.zeros((10, 20), np.float32), crs=None)
    with pytest.raises(InputError, match="dem_crs"):
        open_tile(path)
    assert open_tile(path, "IAU_2015:30100").body.name == "Moon"


def test_conventions_do_not_move_the_terrain(tmp_path):
    heights, step_m = uniform_planet(120), np.pi * RADIUS_M / 120
    rolled = np.roll(heights, 120, axis=1)
    metres = Affine(step_m, 0, -120 * step_m, 0, -step_m, 60 * step_m)
    forms = {
        "west": (rolled, Affine(1.5, 0, -180, 0, -1.5, 90), "+proj=longlat +R=3396000"),
        "south_first": (heights[::-1], Affine(1.5, 0, 0, 0, 1.5, -90)),
        "eqc0": (rolled, metres, f"+proj=eqc +R={RADIUS_M}"),
        "eqc180": (heights, metres, f"+proj=eqc +lon_0=180 +R={RADIUS_M}"),
        "radius": (heights + RADIUS_M,),
    }
    places = [0, 180, 359, 40, 10], [0, 30, -45, 90, -88]
    expected = windows([write_raster(tmp_path / "plain.tif", heights)], *places, size_km=1800)
    for name, form in forms.items():
        found = windows([write_raster(tmp_path / f"{name}.tif", *form)], *places, size_km=1800)
        np.testing.assert_allclose(found, expected, atol=1e-6, err_msg=name)
