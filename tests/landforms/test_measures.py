"""The layers are in metres on the body, whatever the grid."""

import numpy as np
import pytest
from pyproj import CRS
from support import RADIUS_M, uniform_planet

from terrasift.ground.terrain.landforms import FORM_OF, geomorphons
from terrasift.ground.terrain.routing import route
from terrasift.ground.terrain.surface import Surface
from terrasift.inputs.coordinates import directions
from terrasift.inputs.rasters.raster import Placement
from terrasift.landforms.drainage import drain
from terrasift.landforms.measures import Ground
from terrasift.landforms.metric import Metric, metric_of
from terrasift.landforms.shape import margin_for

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
    margin, cells = margin_for(metric), tuple(np.indices((20, 20)).reshape(2, -1))
    ground = Ground(heights.astype(np.float32), metric, margin, cells, 1)
    return ground.strip(range(len(ground.heights_m))), margin


def test_layers_at_cells_are_those_of_the_whole_grid_however_it_is_cut(monkeypatch):
    rng = np.random.default_rng(0)
    heights, metric = 100 * rng.normal(size=(70, 60)), square(500.0, (70, 60))
    whole, margin = layers_of(heights, metric)
    monkeypatch.setattr("terrasift.landforms.grid.STRIP_CELLS", 200)
    sample, cells = np.indices((20, 20)).reshape(2, -1), rng.integers(38, size=(2, 90))
    found = Ground(heights.astype(np.float32), metric, margin, tuple(sample), 2).at(tuple(cells))
    for name, layer in whole.items():
        assert np.array_equal(found[name], layer[*cells]), name


def distances_m(grid):
    points = directions(*grid.centres(range(grid.height), range(grid.width)))
    return RADIUS_M * np.linalg.norm(points - points[grid.height // 2, grid.width // 2], axis=-1)


@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
def test_a_bowl_has_its_true_slope_curvature_depth_and_catchment(grid):
    r, rim_m, bend = distances_m(grid), 15_000, 4e-6
    heights = np.where(r < rim_m, bend * r**2, bend * rim_m**2 - 0.1 * (r - rim_m))
    layers, margin = layers_of(heights, metric_of(grid, RADIUS_M))
    r = r[tuple(slice(m, -m) for m in margin)]
    inside = (r > 2000) & (r < rim_m - 2000)
    assert layers["slope"][inside] == pytest.approx(2 * bend * r[inside], rel=0.02)
    assert np.median(layers["curvature_per_m"][inside]) == pytest.approx(-4 * bend, rel=0.02)
    # The rim's lowest cell can be a whole cell from its crest.
    assert layers["flood_depth_m"].max() == pytest.approx(bend * rim_m**2, abs=60)
    assert layers["filled_slope"][inside].max() == 0
    assert layers["area_m2"][r == 0] == pytest.approx(np.pi * rim_m**2, rel=0.03)


def test_water_takes_the_steepest_way_in_metres_not_in_pixels():
    # At 73 N a row is 3.4 columns long, so this plane falls more a row but faster eastward.
    grid = GRIDS["73 N"]
    row, column = np.indices((grid.height, grid.width), dtype=np.float32)
    metric = metric_of(grid, RADIUS_M)
    _, area, filled_area = drain(-column - 1.2 * row, metric)
    along_the_row = 201 * metric.area_m2(np.array(60), np.array(0))
    assert [area[60, 200], filled_area[60, 200]] == pytest.approx([along_the_row] * 2, rel=1e-4)


def test_geomorphons_look_as_far_east_as_north_at_high_latitude():
    grid = GRIDS["73 N"]
    r = distances_m(grid)
    heights = np.where((r > 3500) & (r < 4500), 100.0, 0)
    layers, margin = layers_of(heights, metric_of(grid, RADIUS_M))
    assert layers["higher"][60 - margin[0], 200 - margin[1]] == 8


def test_square_cells_give_the_measures_of_sites():
    heights = uniform_planet(100)[:, :100].astype(np.float32)
    layers, (m, _) = layers_of(heights, square(500.0, heights.shape))
    inner, flat = (slice(m, -m),) * 2, np.median(layers["slope"][:20, :20]) / 2
    horn = np.pad(Surface(heights[None], 500.0).slope[0], 1)
    assert layers["slope"] == pytest.approx(horn[inner], abs=1e-5)
    forms = geomorphons(heights[None], 500.0, 10, np.array([flat]))[0]
    assert np.mean(FORM_OF[layers["lower"], layers["higher"]] == forms[inner]) > 0.999
    flow = route(heights[None])
    assert np.mean(layers["filled_area_m2"] == flow.area_cells[0][inner] * 500**2) > 0.97


def test_a_gap_in_a_crater_neither_drains_it_nor_bends_the_slope_beside_it():
    r = np.hypot(*(np.indices((80, 80)) - 40))
    whole = np.where(r < 25, -500.0, 0) + np.arange(80)
    holed = np.where(r < 3, np.nan, whole)
    expected, found = (layers_of(z, square(100.0, z.shape))[0] for z in (whole, holed))
    known = ~np.isnan(found["elevation_m"])
    assert (~known).sum() == (r < 3).sum()
    assert expected["flood_depth_m"].max() > 400
    for name in ("flood_depth_m", "slope", "area_m2"):
        assert found[name][known] == pytest.approx(expected[name][known], rel=1e-4)
