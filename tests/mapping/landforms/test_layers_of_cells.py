"""The layers are in metres on the body, whatever the grid."""

import numpy as np
import pytest
from pyproj import CRS
from support import RADIUS_M, uniform_planet

from terrasift.ground.terrain.landforms import FORMS, geomorphons
from terrasift.ground.terrain.routing import route
from terrasift.inputs.coordinates import directions
from terrasift.inputs.rasters.raster import Placement
from terrasift.mapping.landforms.drainage import drain
from terrasift.mapping.landforms.grid import MARGIN
from terrasift.mapping.landforms.layers import cut_ground, slope_and_curvature
from terrasift.mapping.landforms.legend import forms_at
from terrasift.mapping.landforms.metric import Metric, metric_of

INNER = (slice(MARGIN, -MARGIN),) * 2
STEP = 1 / 128
POLAR, SINUSOIDAL = (
    CRS(f"+proj={kind} +R={RADIUS_M}").to_wkt() for kind in ("stere +lat_0=90", "sinu")
)
GRIDS = {
    "equator": Placement("", 10, 0.5, STEP, STEP, 120, 120),
    "73 N": Placement("", 10, 73.5, STEP, STEP, 400, 120),
    "polar stereographic at 50 N": Placement(POLAR, 2.4e6, 0, 500, 500, 120, 120),
    "sinusoidal, sheared": Placement(SINUSOIDAL, 2e6, 3e6, 463, 463, 200, 120),
}


def square(cell_m, shape):
    return Metric(np.array([[[cell_m, 0.0, cell_m]]]), *shape)


def layers_of(heights, metric):
    heights, (rows, columns) = heights.astype(np.float32), heights.shape
    filled, area, filled_area = drain(heights, metric)
    steps = metric.steps_at(*np.ogrid[MARGIN : rows - MARGIN, MARGIN : columns - MARGIN])
    slope, curvature = slope_and_curvature(heights, slice(MARGIN, rows - MARGIN), steps)
    return {
        "flood_depth_m": (filled - heights)[INNER],
        "slope": np.tan(np.radians(slope)),
        "curvature_per_m": curvature / 1000,
        "area_m2": area[INNER],
        "filled_area_m2": filled_area[INNER],
    }


def test_parcels_hold_the_means_of_their_cells_and_touch_across_strips(monkeypatch):
    heights, metric = uniform_planet(70)[:, :60].astype(np.float32), square(500.0, (70, 60))
    monkeypatch.setattr("terrasift.mapping.landforms.grid.STRIP_CELLS", 700)
    wanted = np.ones((50, 40), bool)
    wanted[:20, 30:] = False
    parcels, whole = cut_ground(heights, metric, wanted), layers_of(heights, metric)
    assert np.array_equal(parcels.of_cell >= 0, wanted)
    assert parcels.area_km2.sum() == pytest.approx(wanted.sum() / 4)
    cells = parcels.of_cell[wanted]
    for name, layer in (("elevation_m", heights[INNER]), ("flood_depth_m", whole["flood_depth_m"])):
        means = np.bincount(cells, layer[wanted]) / np.bincount(cells)
        assert parcels.layers[name].to_numpy() == pytest.approx(means)
    down = np.column_stack([parcels.of_cell[:-1, :30].ravel(), parcels.of_cell[1:, :30].ravel()])
    pairs = {tuple(pair) for pair in np.sort(down[down[:, 0] != down[:, 1]])}
    assert pairs <= set(map(tuple, parcels.neighbours))


def distances_m(grid):
    points = directions(*grid.centres(range(grid.height), range(grid.width)))
    return RADIUS_M * np.linalg.norm(points - points[grid.height // 2, grid.width // 2], axis=-1)


@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
def test_a_bowl_has_its_true_slope_curvature_depth_and_catchment(grid):
    r, rim_m, bend = distances_m(grid), 15_000, 4e-6
    heights = np.where(r < rim_m, bend * r**2, bend * rim_m**2 - 0.1 * (r - rim_m))
    layers, r = layers_of(heights, metric_of(grid, RADIUS_M)), r[INNER]
    inside = (r > 2000) & (r < rim_m - 2000)
    assert layers["slope"][inside] == pytest.approx(2 * bend * r[inside], rel=0.02)
    assert np.median(layers["curvature_per_m"][inside]) == pytest.approx(-4 * bend, rel=0.02)
    # The rim's lowest cell can be a whole cell from its crest.
    assert layers["flood_depth_m"].max() == pytest.approx(bend * rim_m**2, abs=60)
    assert layers["area_m2"][r == 0] == pytest.approx(np.pi * rim_m**2, rel=0.03)


def test_water_takes_the_steepest_way_in_metres_not_in_pixels():
    # At 73 N a row is 3.4 columns long, so this plane falls more a row but faster eastward.
    grid = GRIDS["73 N"]
    row, column = np.indices((grid.height, grid.width), dtype=np.float32)
    metric = metric_of(grid, RADIUS_M)
    _, area, filled_area = drain(-column - 1.2 * row, metric)
    along_the_row = 201 * metric.steps_m[60, 0, ::2].prod()
    assert [area[60, 200], filled_area[60, 200]] == pytest.approx([along_the_row] * 2, rel=1e-4)


def test_geomorphons_look_as_far_east_as_north_at_high_latitude():
    grid = GRIDS["73 N"]
    r = distances_m(grid)
    heights = np.where((r > 3500) & (r < 4500), 100.0, 0)
    assert forms_at(heights, metric_of(grid, RADIUS_M), *np.array([[60], [200]]), 0.001) == "pit"


def test_square_cells_give_the_measures_of_sites():
    heights = uniform_planet(100)[:, :100].astype(np.float32)
    metric, (row, column) = square(500.0, heights.shape), np.mgrid[10:90:3, 10:90:3].reshape(2, -1)
    forms = np.array(FORMS)[geomorphons(heights[None], 500.0, 10, np.array([0.01]))[0][row, column]]
    assert np.mean(forms_at(heights, metric, row, column, 0.01) == forms) > 0.99
    routed_m2 = route(heights[None]).area_cells[0][INNER] * 500**2
    assert np.mean(layers_of(heights, metric)["filled_area_m2"] == routed_m2) > 0.97


def test_a_gap_in_a_crater_neither_drains_it_nor_bends_the_slope_beside_it():
    r = np.hypot(*(np.indices((80, 80)) - 40))
    whole = np.where(r < 25, -500.0, 0) + np.arange(80)
    holed = np.where(r < 3, np.nan, whole)
    expected, found = (layers_of(z, square(100.0, z.shape)) for z in (whole, holed))
    known = ~np.isnan(found["flood_depth_m"])
    assert (~known).sum() == (r < 3).sum()
    assert expected["flood_depth_m"].max() > 400
    for name in ("flood_depth_m", "slope", "area_m2"):
        assert found[name][known] == pytest.approx(expected[name][known], rel=1e-4)
