"""Heights of a damaged file, and of a body that is no sphere."""

from pathlib import Path

import numpy as np
import pytest
from rasterio import Affine
from support import write_raster

from terrasift import InputError
from terrasift.inputs.rasters.dem import open_tile
from terrasift.inputs.rasters.mosaic import open_mosaics

REAL_DEMS = [
    *("mars/mola_8ppd.tif", "mars/megt90n000cb.lbl", "moon/ldem_4.lbl"),
    *("mars/regional/arsia_ctx.tif", "mars/regional/gale_ctx_a.tif"),
    *("mars/regional/gale_ctx_b.tif", "mars/regional/korolev_128ppd.tif"),
    *("mars/regional/korolev_128ppd_radius.tif", "moon_fine/gld100_16ppd.tif"),
    *("earth/ebergoetzen_25m.tif", "earth/hamersley_344m.tif", "earth/us_prism_4km.tif"),
]


def read_whole(path):
    tile = open_tile(Path(path))
    with open_mosaics([tile], swept=True) as (mosaic,):
        return mosaic.read(range(tile.placement.height), range(tile.placement.width))


def ground(rows=300):
    return np.random.default_rng(0).normal(-4000, 30, (rows, 500)).astype(np.int16)


def written(folder, heights, per_degree=60):
    corner = Affine(1 / per_degree, 0, 10, 0, -1 / per_degree, 40)
    return write_raster(folder / "dem.tif", heights, corner)


@pytest.mark.parametrize("per_degree", [4, 60, 3000])
@pytest.mark.parametrize("place", [np.s_[100:103], np.s_[128, 200:260], np.s_[-1]])
def test_rows_of_wild_heights_are_refused(tmp_path, per_degree, place):
    heights = ground()
    heights[place] = np.random.default_rng(1).integers(-32000, 32000, heights[place].shape)
    with pytest.raises(InputError, match=r"dem.tif: seems damaged. Near row (100|129|299) "):
        read_whole(written(tmp_path, heights, per_degree))


def test_so_is_a_row_that_a_damaged_predictor_has_shifted(tmp_path):
    heights = ground()
    heights[50, 140:] += 8192
    with pytest.raises(InputError, match="Near row 50 "):
        read_whole(written(tmp_path, heights))


def test_a_cliff_a_blunder_and_a_hole_of_one_value_are_no_damage(tmp_path):
    heights = ground()
    heights[150:] += 1800
    heights[40, 100:103] += 9000
    heights[200:210, 100:200] = 7777
    np.testing.assert_array_equal(read_whole(written(tmp_path, heights, 3000)), heights)


@pytest.mark.parametrize("name", REAL_DEMS)
def test_no_real_dem_is_taken_for_damaged_or_irregular(data, name):
    assert np.isfinite(read_whole(data / name)).any()
    assert not any("on a sphere, but" in note for note in open_tile(data / name).notes)


def ellipsoid(folder, code, axes_km, less_m=0, columns=slice(None)):
    lon, lat = np.radians(np.meshgrid(np.arange(1, 360, 2), np.arange(89, -90, -2)))
    towards = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)
    radii_m = 1000 / np.sqrt(sum((u / a) ** 2 for u, a in zip(towards, axes_km, strict=True)))
    values = np.float32(radii_m - less_m)[:, columns]
    corner = Affine(2, 0, 2 * (columns.start or 0), 0, -2, 90)
    return write_raster(folder / "body.tif", values, corner, crs=f"IAU_2015:{code}")


@pytest.mark.parametrize("less_m", [0, 17000])
@pytest.mark.parametrize("columns", [slice(None), slice(35, 55)])
def test_eros_is_refused_as_radii_or_heights_and_whole_or_in_part(tmp_path, less_m, columns):
    with pytest.raises(InputError, match=r"lies 5.\d+ to .* of Eros.*too far from a sphere"):
        open_tile(ellipsoid(tmp_path, 200043300, (17, 5.5, 5.5), less_m, columns))


def test_phobos_gets_a_note_and_enceladus_none(tmp_path):
    (note,) = open_tile(ellipsoid(tmp_path, 40100, (13, 11.4, 9.1))).notes
    assert "may be 18% off" in note
    assert open_tile(ellipsoid(tmp_path, 60200, (256.6, 251.4, 248.3))).notes == ()
