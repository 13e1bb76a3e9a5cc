"""Statistics of each grid in a stack, skipping gaps (NaN). Undefined results are NaN."""

import numpy as np

from terrasift.ground.terrain.selection import either_side

# Shorter rows are quicker to sort whole.
SORTED_PER_LEVEL = 400


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """``top / bottom``, NaN where ``bottom`` is not positive."""
    return top / np.where(bottom > 0, bottom, np.nan)


def mean(values: np.ndarray) -> np.ndarray:
    """The mean of each grid."""
    rows = values.reshape(len(values), -1)
    means = rows.mean(axis=1, dtype=np.float64)
    if (gappy := np.isnan(means)).any():
        valid = (~np.isnan(rows[gappy])).sum(axis=1)
        means[gappy] = ratio(np.nansum(rows[gappy].astype(np.float64), axis=1), valid)
    return means


def quantiles(values: np.ndarray, levels: np.ndarray | list[float]) -> np.ndarray:
    """As ``numpy.nanquantile`` for each grid, without its loop: an array of (levels, grids)."""
    rows, shares = values.reshape(len(values), -1), np.asarray(levels, float)
    if rows.shape[1] > SORTED_PER_LEVEL * (len(shares) + 1):
        rows = np.ascontiguousarray(rows)
        low, high, beyond = either_side(rows, shares)
        return low + beyond * (high - low)
    rows = np.sort(rows, axis=1)
    last = np.maximum((~np.isnan(rows)).sum(axis=1) - 1, 0)
    place = shares[:, None] * last
    below, grid = place.astype(int), np.arange(len(rows))
    low, high = rows[grid, below], rows[grid, np.minimum(below + 1, last)]
    return low + (place - below) * (high - low)


def log_log_slope(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The least-squares slope of ln y on ln x over the positive points of each row."""
    x, y = np.broadcast_arrays(x, y)
    usable = (x > 0) & (y > 0)
    log_x, log_y = np.log(np.where(usable, x, 1.0)), np.log(np.where(usable, y, 1.0))
    centred = usable * (log_x - ratio(log_x.sum(axis=1), usable.sum(axis=1))[:, None])
    spread = (centred**2).sum(axis=1)
    return ratio((centred * log_y).sum(axis=1), np.where(spread > 1e-12, spread, 0))
