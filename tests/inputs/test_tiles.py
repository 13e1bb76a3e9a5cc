"""However a terrain is cut, turned or raised, it has the same sites and features."""

import os
import resource
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from rasterio import Affine
from shapely import box
from support import (
    features_of_study,
    uniform_planet,
    windows,
    write_map,
    write_part,
    write_raster,
)

from benchmarks.many_tiles import cut_up
from benchmarks.studies import measured
from terrasift import InputError
from terrasift.ground.features.table import features_table
from terrasift.inputs.rasters.dem import open_tile
from terrasift.inputs.rasters.overview import coarse_heights

ROWS = 180


@pytest.fixture(scope="module")
def heights():
    return uniform_planet(ROWS)


@pytest.fixture(scope="module")
def dem(heights, tmp_path_factory):
    return write_raster(tmp_path_factory.mktemp("whole") / "dem.tif", heights)


@pytest.fixture(scope="module")
def whole(dem):
    return features_of_study(dem)


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found, expected, rtol=1e-6, atol=1e-8)


def level(path, height, west, step=0.5):
    grid = Affine(step, 0, west, 0, -step, 20)
    return write_raster(path, np.full((round(40 / step),) * 2, float(height)), grid)


@pytest.mark.parametrize("seed", range(4))
def test_retiling_changes_nothing(tmp_path, heights, whole, seed):
    rng, paths = np.random.default_rng(seed), []
    down, across = ([0, *np.sort(rng.choice(range(1, n), 2, False)), n] for n in heights.shape)
    for top, bottom in pairwise(down):
        for left, right in pairwise(across):
            overlap, shift = rng.choice([0, 1, 7]), rng.choice([0, -360])
            part = slice(top, bottom + overlap), slice(left, right + overlap)
            paths.append(write_part(tmp_path / f"{len(paths)}.tif", heights, *part, shift))
    assert_same(features_of_study(list(rng.permutation(paths))), whole)


@pytest.mark.parametrize("seed", range(3))
def test_the_first_column_may_be_at_any_longitude(tmp_path, heights, whole, seed):
    west = int(np.random.default_rng(seed).integers(-360, 360))
    path = write_raster(
        tmp_path / "a.tif", np.roll(heights, -west, axis=1), Affine(1, 0, west, 0, -1, 90)
    )
    assert_same(features_of_study(path), whole)


@pytest.mark.parametrize("seed", range(3))
def test_turning_the_planet_by_whole_sites_carries_their_features_along(
    tmp_path, heights, whole, seed
):
    rng = np.random.default_rng(seed)
    band = whole[whole["lat"] == rng.choice(whole["lat"])].drop(columns=["lon", "lat"])
    places = int(rng.integers(1, len(band)))
    turned = Affine(1, 0, 360 * places / len(band), 0, -1, 90)
    found = features_of_study(write_raster(tmp_path / "a.tif", heights, turned))
    found = found.loc[np.roll(band.index, -places), band.columns]
    assert_same(found.set_axis(band.index), band)


@pytest.mark.parametrize("seed", range(3))
def test_a_constant_added_to_all_heights_changes_only_elevation(tmp_path, heights, whole, seed):
    lift = np.random.default_rng(seed).uniform(-8000, 20_000)
    found = features_of_study(write_raster(tmp_path / "a.tif", heights + lift))
    assert_same(found, whole.assign(elevation_m=whole["elevation_m"] + lift))


def test_tiles_whose_pixels_do_not_divide_a_turn_are_all_read(tmp_path, heights):
    step, places = 360 / 361.5, ([20, 119.5, 200, 239, 330], [0] * 5)
    whole, *tiles = (
        write_raster(
            tmp_path / f"{left}-{right}.tif",
            heights[:, left:right],
            Affine(step, 0, left * step, 0, -step, 89.6),
        )
        for left, right in [(0, 360), (0, 120), (120, 240), (240, 360)]
    )
    found = windows(tiles, *places, size_km=1200)
    assert np.isfinite(found).all()
    np.testing.assert_allclose(found, windows([whole], *places, size_km=1200), atol=1e-6)


def test_the_finest_tile_wins_and_then_the_first_listed(tmp_path):
    coarse, fine = level(tmp_path / "c.tif", 1, 0, step=1), level(tmp_path / "f.tif", 2, 20)
    assert windows([coarse, fine], [10, 30], [0, 0]).mean(axis=(1, 2)) == pytest.approx([1, 2])
    # The first and last share a pixel grid, which must not put the last ahead of the second.
    paths = [level(tmp_path / f"{i}.tif", i, west) for i, west in enumerate([0, 20.2, 40])]
    found = windows(paths, [30, 50, 70], [0, 0, 0])
    assert found.mean(axis=(1, 2)) == pytest.approx([0, 1, 2])


def test_a_gap_in_the_winner_is_filled_from_the_next(tmp_path):
    paths = [level(tmp_path / "gap.tif", np.nan, 0), level(tmp_path / "c.tif", 1, 0, step=1)]
    assert windows(paths, [20], [0]) == pytest.approx(1)


def test_the_gale_pair_covers_more_than_either_in_any_order(data, tmp_path):
    a, b = (data / f"mars/regional/gale_ctx_{name}.tif" for name in "ab")
    options = {"sites__size_km": 1.5, "features__families": ["relief"]}
    alone, both, swapped = (features_of_study(dem, **options) for dem in ([a], [a, b], [b, a]))
    assert set(alone.index) < set(both.index) == set(swapped.index)
    assert open_tile(a).resolution_m == open_tile(b).resolution_m
    assert (both.loc[alone.index, "elevation_m"] - alone["elevation_m"]).abs().median() < 1e-6
    assert (swapped["elevation_m"] - both["elevation_m"]).abs().max() > 1


def test_polygons_and_rasters_mask_as_a_gap_in_the_dem_would(tmp_path, heights, dem, whole):
    covered = np.zeros(heights.shape, np.uint8)
    covered[60:120, :40] = covered[60:120, 320:] = 1
    holed = write_raster(tmp_path / "holed.tif", np.where(covered, np.nan, heights))
    expected = features_of_study(holed)
    assert 0 < len(expected) < len(whole) - 5
    masks = [
        write_map(tmp_path / "mask.gpkg", [("", box(-40, -30, 40, 30))], field="why"),
        write_raster(tmp_path / "mask.tif", covered),
        write_raster(
            tmp_path / "part.tif", np.full((6, 8), 255, np.uint8), Affine(10, 0, -40, 0, -10, 30)
        ),
    ]
    for mask in masks:
        assert_same(features_of_study(dem, mask=mask), expected)


@pytest.mark.parametrize(
    ("bands", "options", "message"),
    [
        (1, {"crs": "IAU_2015:30100"}, "is a mask on Moon"),
        (1, {"crs": None}, "no coordinate system.*gdal_edit"),
        (3, {}, "has 3 bands"),
    ],
)
def test_a_mask_that_cannot_work_is_refused(tmp_path, dem, bands, options, message):
    mask = write_raster(tmp_path / "mask.tif", np.ones((bands, 9, 18), np.uint8), **options)
    with pytest.raises(InputError, match=f"mask.tif: .*{message}"):
        features_of_study(dem, mask=mask)


@pytest.mark.filterwarnings("ignore:The given matrix")
def test_more_tiles_than_may_be_open_give_the_same_features_and_relief(tmp_path, dem, whole):
    pattern = cut_up(dem, 128, tmp_path / "tiles")
    lon, lat = np.meshgrid(np.linspace(340, 380, 50), np.linspace(-30, 30, 50))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(os.listdir("/dev/fd")) + 80, limits[1]))  # noqa: PTH208
    try:
        features, plan = measured(pattern)
        relief = coarse_heights(plan.tiles, lon, lat, 100_000)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert_same(features_table(features).set_index("site"), whole)
    assert not features.dem.flaws.touches.any()
    assert (
        np.corrcoef(relief.ravel(), coarse_heights([open_tile(dem)], lon, lat, 100_000).ravel())[
            0, 1
        ]
        > 0.98
    )
