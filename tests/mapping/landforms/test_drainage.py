"""A landform map's drainage and shapes are in metres on the body, whatever the grid."""

import numpy as np
import pytest
from rasterio import Affine
from skimage.morphology import reconstruction
from support import MARS, RADIUS_M, write_raster

from terrasift.ground.sites.window import Window, cut_windows
from terrasift.inputs.coordinates import directions
from terrasift.inputs.rasters.dem import open_tiles
from terrasift.inputs.rasters.mosaic import open_mosaics
from terrasift.mapping.landforms.areas import pixel_areas
from terrasift.mapping.landforms.cells import cells_of
from terrasift.mapping.landforms.drainage import drain
from terrasift.mapping.landforms.grid import choose_grid, pixels_to_map
from terrasift.mapping.landforms.legend import REACH, shapes_of

STEP, RIM_M, BEND = 1 / 128, 15_000, 4e-6
GRIDS = {
    "equator": (MARS, Affine(STEP, 0, 10, 0, -STEP, 0.5), 120),
    "73 N": (MARS, Affine(STEP, 0, 10, 0, -STEP, 73.5), 400),
    "polar, at 50 N": (
        f"+proj=stere +lat_0=90 +R={RADIUS_M}",
        Affine(500, 0, 2.4e6, 0, -500, 0),
        120,
    ),
    "sheared": (f"+proj=sinu +R={RADIUS_M}", Affine(463, 0, 2e6, 0, -463, 3e6), 200),
}


@pytest.mark.parametrize("seed", range(3))
def test_the_flood_is_that_of_a_peer_and_all_water_reaches_the_edge(seed):
    heights = np.random.default_rng(seed).integers(0, 30, (25, 30)).astype(float)
    cells = np.arange(heights.size).reshape(heights.shape)
    sides = (cells[1:], cells[:-1]), (cells[:, 1:], cells[:, :-1])
    pairs = np.vstack([np.column_stack([one.ravel(), other.ravel()]) for one, other in sides])
    is_edge = np.pad(np.zeros((23, 28), bool), 1, constant_values=True)
    points = np.indices(heights.shape).reshape(2, -1).T.astype(float)
    found = drain(heights.ravel(), points, np.ones(heights.size), pairs, is_edge.ravel())
    cross = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]])
    filled = reconstruction(np.where(is_edge, heights, 99), heights, "erosion", cross)
    assert np.array_equal(found.flood_depth_m, (filled - heights).ravel())
    is_pit = ~np.isin(cells, pairs[heights.flat[pairs[:, 0]] > heights.flat[pairs[:, 1]], 0])
    is_pit &= ~np.isin(cells, pairs[heights.flat[pairs[:, 1]] > heights.flat[pairs[:, 0]], 1])
    assert found.area_km2[(is_pit | is_edge).ravel()].sum() == heights.size
    assert found.filled_area_km2[is_edge.ravel()].sum() >= heights.size


@pytest.mark.parametrize(("crs", "transform", "columns"), GRIDS.values(), ids=GRIDS)
def test_a_bowl_has_its_true_slope_curvature_depth_and_catchment(tmp_path, crs, transform, columns):
    path = write_raster(tmp_path / "dem.tif", np.zeros((120, columns), np.float32), transform, crs)
    lon, lat = open_tiles([path], None)[0].placement.centres(range(120), range(columns))
    middle = directions(lon, lat)[60, columns // 2]
    r = RADIUS_M * np.linalg.norm(directions(lon, lat) - middle, axis=-1)
    heights = np.where(r < RIM_M, BEND * r**2, BEND * RIM_M**2 - 0.1 * (r - RIM_M))
    # An enclosed gap must not drain it.
    heights[70:73, columns // 2] = np.nan
    tiles = open_tiles([write_raster(path, heights.astype(np.float32), transform, crs)], None)
    with open_mosaics(tiles) as mosaics:
        grid = choose_grid(mosaics, None, None)
        is_mapped = pixels_to_map(mosaics[0], grid, None)
        window = Window(RADIUS_M, 0.5 * (2 * REACH + 1), 2 * REACH + 1)
        around = cut_windows(
            mosaics, window, lon[[60, 45], columns // 2], lat[[60, 45], columns // 2]
        )
    drainage = cells_of(tiles, grid, is_mapped, pixel_areas(grid.placement, RADIUS_M)).drainage
    # The rim's lowest cell can be a whole cell from its crest.
    assert drainage.flood_depth_m.max() == pytest.approx(BEND * RIM_M**2, abs=100)
    assert drainage.area_km2.max() == pytest.approx(np.pi * RIM_M**2 / 1e6, rel=0.06)
    shapes = shapes_of(around, 500, np.ones(2))
    slope = np.degrees(np.arctan(2 * BEND * r[45, columns // 2]))
    assert shapes["slope_deg"].tolist() == pytest.approx([0, slope], abs=0.05)
    assert shapes["curvature_per_km"].tolist() == pytest.approx([-4000 * BEND] * 2, rel=0.15)


def test_a_ramp_is_as_steep_at_its_ragged_edge_as_within(tmp_path):
    row, column = np.indices((120, 120))
    heights = (40.0 * column).astype(np.float32)
    heights[column > 100 + 10 * np.sin(row / 3)] = np.nan
    crs, transform, _ = GRIDS["equator"]
    tiles = open_tiles([write_raster(tmp_path / "dem.tif", heights, transform, crs)], None)
    with open_mosaics(tiles) as mosaics:
        grid = choose_grid(mosaics, None, None)
    cells = cells_of(tiles, grid, ~np.isnan(heights), pixel_areas(grid.placement, RADIUS_M))
    truth = 40 * ((cells.ground.lon - 10) / STEP - 0.5)
    # An edge may be as low as a cell three in, which is six pixels.
    assert np.abs(cells.heights_m - truth).max() < 6 * 40
    log_slope = cells.ground.fine[cells.ground.lon > 10.1, 1]
    assert np.ptp(log_slope) < 0.1
