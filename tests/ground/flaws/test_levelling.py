"""Tiles on different datums give the heights of one surface, and others are not touched."""

import numpy as np
import pytest
from rasterio import Affine
from support import windows, write_raster

from benchmarks.flaws import GRID, STEP_DEG, ground
from benchmarks.studies import measured
from terrasift.ground.flaws.kinds import Flaw
from terrasift.ground.parcels.sampling import sample_heights
from terrasift.inputs.rasters.dem import open_tiles
from terrasift.inputs.rasters.mosaic import open_mosaics

Z = ground(0)[0][:160, :160]
ROWS, COLUMNS = np.indices(Z.shape)
# Three windows of 24 pixels, the second on column 80.
LON, LAT, SIZE_KM = 10 + STEP_DEG * np.array([30, 77, 130]), np.full(3, 4 - 80 * STEP_DEG), 22.2
RISE_M = np.diff(Z).std()


def written(folder, *tiles):
    return [write_raster(folder / f"{i}.tif", each, GRID) for i, each in enumerate(tiles)]


def cut(paths):
    return windows(paths, LON, LAT, SIZE_KM, 24)


@pytest.fixture(scope="module")
def truth(tmp_path_factory):
    return cut(written(tmp_path_factory.mktemp("whole"), Z))


@pytest.mark.parametrize("slant", [0, 0.6, -3])
@pytest.mark.parametrize("overlap", [8, 0, -1])
def test_a_step_is_taken_away_and_not_spread(tmp_path, truth, slant, overlap):
    across = (COLUMNS - 80 + slant * (ROWS - 80)) / np.hypot(1, slant)
    lift = 400 + 1.5 * (ROWS + slant * (80 - COLUMNS))
    tiles = np.where(across < 0, Z, np.nan), np.where(across >= -overlap, Z + lift, np.nan)
    error = cut(written(tmp_path, *tiles))[1] - truth[1]
    # Tiles that only meet are tied by the run of the ground, which is known less well.
    assert np.nanquantile(np.abs(error - np.nanmedian(error)), 0.9) < (
        RISE_M if overlap <= 0 else RISE_M / 10
    )


def test_a_window_within_one_tile_keeps_that_tiles_datum(tmp_path, truth):
    found = cut(
        written(
            tmp_path,
            *(np.where(m, h, np.nan) for m, h in [(COLUMNS < 80, Z), (COLUMNS >= 80, Z + 300)]),
        )
    )
    np.testing.assert_allclose(
        found[[0, 2]] - truth[[0, 2]], np.broadcast_to([[[0]], [[300]]], (2, 24, 24)), atol=1e-6
    )
    assert abs(np.median(found[1] - truth[1])) < 1e-6


def test_dropouts_are_filled_at_the_height_of_the_ground_round_them(tmp_path, truth):
    holed = np.where((ROWS == 78) & (COLUMNS % 3 > 0), np.nan, Z)
    domed = Z - 55 + 10 * np.sin(COLUMNS / 9)
    assert np.abs(cut(written(tmp_path, holed, domed)) - truth).max() < 1


def test_noisy_tiles_on_one_datum_are_left_exactly_as_they_are(tmp_path):
    other = Z + np.random.default_rng(0).normal(0, 3, Z.shape)
    expected = cut(written(tmp_path, np.where(COLUMNS < 80, Z, other)))
    tiles = np.where(COLUMNS < 80, Z, np.nan), np.where(COLUMNS > 60, other, np.nan)
    np.testing.assert_array_equal(cut(written(tmp_path, *tiles)), expected)


@pytest.mark.parametrize("first_column", [70, 80])
def test_tiles_on_different_grids_are_levelled_for_sites_and_parcels(tmp_path, first_column):
    def tiles(lift):
        moved = GRID @ Affine.translation(first_column - 0.2, 0)
        return [
            write_raster(tmp_path / f"a{lift}.tif", Z[:, :80], GRID),
            write_raster(tmp_path / f"b{lift}.tif", Z[:, first_column:] + lift, moved),
        ]

    assert np.abs(cut(tiles(500))[1] - cut(tiles(0))[1]).max() < 2 * RISE_M
    east, lat = np.meshgrid(np.arange(-30, 15) * STEP_DEG, LAT[0] + np.arange(40) * STEP_DEG)
    found = []
    for lift in (0, 500):
        with open_mosaics(open_tiles(tiles(lift))) as mosaics:
            found.append(sample_heights(mosaics, LON[1], east, lat, mosaics[0].pixel_m))
    assert np.nanmax(np.abs(found[1] - found[0])) < 500 / 5


def test_the_offset_is_reported_and_its_sites_are_marked(tmp_path):
    tiles = np.where(COLUMNS < 80, Z, np.nan), np.where(COLUMNS > 70, Z - 150, np.nan)
    features, _ = measured(written(tmp_path, *tiles))
    assert "1.tif lies 150 m below 0.tif where they join." in features.notes
    from_seam = np.abs((features.lon - 10) / STEP_DEG - 80)
    on_seam = features.dem.flaws.touches == Flaw.SEAM
    assert on_seam[from_seam < 10].all() and not on_seam[from_seam > 14].any()
    assert on_seam.any() and not features.dem.flaws.left_out.ids.size
