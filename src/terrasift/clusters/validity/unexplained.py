"""The rule that chooses k for segments: another cluster must earn its place.

BIC and its kin take more rows for more evidence, so on correlated ground they run to the end of
any range. This rule counts no rows, and is the same for a fine DEM as for a coarse one.
"""

import numpy as np

COST_OF_A_CLUSTER = 0.03


def unexplained(x: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    """The share of the rows' variance that is left within clusters, plus 0.03 for each cluster."""

    def squares(rows: np.ndarray) -> float:
        offsets = x[rows] - np.average(x[rows], axis=0, weights=weights[rows])
        return float(weights[rows] @ (offsets**2).sum(axis=1))

    within = [squares(labels == label) for label in np.unique(labels)]
    return sum(within) / max(squares(labels == labels), 1e-300) + COST_OF_A_CLUSTER * len(within)
