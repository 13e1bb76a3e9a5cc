import numpy as np
import pytest
import rasterio
from skimage.morphology import reconstruction

from terrasift.ground.terrain.drainage import network_exponents
from terrasift.ground.terrain.routing import OUTLET, accumulate, route


def peer_fill(heights):
    """Filling by morphological reconstruction, in which gaps are drains."""
    ground = np.pad(np.nan_to_num(heights, nan=-1e9), 1, constant_values=-1e9)
    seed = np.where(ground == -1e9, ground, ground.max())
    filled = reconstruction(seed, ground, method="erosion")[1:-1, 1:-1]
    return np.where(np.isnan(heights), np.nan, filled)


def rough_ground(seed):
    rng = np.random.default_rng(seed)
    heights = rng.normal(0, 3, rng.integers(5, 40, 2)).astype(np.float32)
    heights[rng.random(heights.shape) < 0.03 * (seed % 3)] = np.nan
    return heights.round() if seed % 2 else heights


def test_filling_equals_a_peers_on_mars(data):
    with rasterio.open(data / "mars/megt90n000cb.lbl") as dataset:
        heights = dataset.read(1)[200:560, 100:700].astype(np.float32)
    filled = route(heights[None]).filled_m[0]
    assert (filled > heights).mean() > 0.2
    np.testing.assert_array_equal(filled, peer_fill(heights))


@pytest.mark.parametrize("seed", range(30))
def test_filling_equals_a_peers_and_all_water_leaves(seed):
    heights = rough_ground(seed)
    flow = route(heights[None])
    np.testing.assert_array_equal(flow.filled_m[0], peer_fill(heights))
    receiver, filled = flow.receiver.ravel(), flow.filled_m.ravel()
    outlets = (receiver == OUTLET) & ~np.isnan(filled)
    assert flow.area_cells.ravel()[outlets].sum() == (~np.isnan(heights)).sum()
    assert (filled[receiver[receiver != OUTLET]] <= filled[receiver != OUTLET]).all()
    padded = np.pad(heights, 1, constant_values=np.nan)
    for row, column in np.argwhere(outlets.reshape(heights.shape)):
        assert np.isnan(padded[row : row + 3, column : column + 3]).any()


def test_water_takes_the_steepest_way_in_metres():
    # The corner is lower than the side, but farther.
    heights = np.array([[9, 9, 9], [9, 5, 2], [9, 9, 1]], np.float32)
    assert route(heights[None]).receiver[0, 1, 1] == 5


def test_area_and_length_on_a_diagonal_ramp():
    flow = route(-np.add.outer(np.arange(6), np.arange(6))[None].astype(np.float32))
    np.testing.assert_array_equal(flow.area_cells[0].diagonal(), [1, 2, 3, 4, 5, 36])
    np.testing.assert_allclose(flow.length_cells[0].diagonal(), 1 + np.sqrt(2) * np.arange(6), 1e-6)


def test_scheideggers_network_has_its_known_exponents():
    n, rng = 2048, np.random.default_rng(0)
    rows, columns = np.indices((n, n))
    receiver = ((rows + 1) * n + (columns + rng.integers(0, 2, (n, n))) % n).astype(np.int32)
    receiver[-1] = OUTLET
    area, length = np.zeros((2, 1, n, n), np.float32)
    order = np.arange(n * n, dtype=np.int32)[::-1].copy()
    accumulate(receiver.ravel(), order, n, area.ravel(), length.ravel())
    tau, gamma = network_exponents(area, length)
    assert tau[0] == pytest.approx(1 / 3, abs=0.03)
    assert gamma[0] == pytest.approx(1 / 2, abs=0.03)
