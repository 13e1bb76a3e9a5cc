"""The drainage descriptor (tau, gamma, beta, rho), after Stepinski and others (2004).

The fit ranges and the definition of rho are terrasift's own.
"""

import numpy as np

from terrasift.ground.terrain.feature import Feature
from terrasift.ground.terrain.statistics import log_log_slope, quantiles, ratio
from terrasift.ground.terrain.surface import Surfaces

FEATURES = (
    Feature("tau", "1", "Exceedance exponent of contributing area", core=True),
    Feature("gamma", "1", "Exceedance exponent of the longest upstream path"),
    Feature("beta", "1", "Exceedance exponent of area times slope", "log", core=True),
    Feature("rho", "1", "Uniformity of drainage density", "log"),
)
CHANNEL_CELLS = 8
DENSITY_BLOCKS = 4
FIT_POINTS = 8


def measure(sites: Surfaces) -> dict[str, np.ndarray]:
    """The four numbers, for each site."""
    surface = sites.own
    area = surface.flow.area_cells
    tau, gamma = network_exponents(area, surface.flow.length_cells)
    exceedance = np.geomspace(0.5, 0.05, FIT_POINTS)
    power = quantiles(area[:, 1:-1, 1:-1] * surface.slope, 1 - exceedance).T
    beta = -log_log_slope(power, exceedance)
    return {"tau": tau, "gamma": gamma, "beta": beta, "rho": _uniformity(area)}


def network_exponents(area: np.ndarray, length: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """tau and gamma, where P(area >= a) ~ a**-tau and P(length >= l) ~ l**-gamma.

    On a grid n cells wide, areas are fitted from 2 to n cells and lengths from 2 to n**(2/3).
    Longer streams are cut off by the edge of the site.
    """
    cells = area.shape[-1]
    return _exponent(area, cells), _exponent(length, cells ** (2 / 3))


def _exponent(values: np.ndarray, highest: float) -> np.ndarray:
    thresholds = np.unique(np.rint(np.geomspace(2, highest, FIT_POINTS))).astype(np.float32)
    rows = values.reshape(len(values), -1)
    # Counting row by row is several times as fast as a sum along an axis.
    counts = [list(map(np.count_nonzero, rows >= least)) for least in thresholds]
    exceeding = np.column_stack(counts)
    return -log_log_slope(thresholds.astype(float), exceeding)


def _uniformity(area: np.ndarray) -> np.ndarray:
    """Mean over standard deviation of the share of channel cells, among 4 x 4 blocks."""
    edges = np.arange(DENSITY_BLOCKS) * area.shape[-1] // DENSITY_BLOCKS

    def count(cells: np.ndarray) -> np.ndarray:
        by_column = np.add.reduceat(cells, edges, axis=2, dtype=np.int32)
        return np.add.reduceat(by_column, edges, axis=1).reshape(len(cells), -1)

    density = ratio(count(area >= CHANNEL_CELLS), count(area > 0))
    return ratio(np.nanmean(density, axis=1), np.nanstd(density, axis=1).round(12))
