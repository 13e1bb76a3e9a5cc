"""The statistic that is tested against chance: how clear of the units a cluster stands.

The distance itself tests badly. A thin slice of a unit is far from it in one of the two
divergences, and a real terrain that the map lumps into a unit stretches that unit toward itself.
So the cluster is set against the unit's other sites, on the same Fisher axis, and the gap between
their means is counted in standard deviations of the wider.
"""

from dataclasses import dataclass

import numpy as np

from terrasift.novelty.fisher import Projections

# Any cut through a Gaussian leaves its two sides about this many standard deviations apart.
GAUSSIAN_CUT_SD = 2.5
MIN_REST = 5
# Single sites and rows must also reach this statistic, as their scatter has knots and corners that
# null planets lack. Without it 6 of 40 uniform planets, and 5 of 20 turned boxes, gave a discovery.
LEAST_FOR_SINGLE_SITES = 1.3


@dataclass(frozen=True)
class Separation:
    """By cluster, from the unit that it is least clear of.

    ``cut_sd`` is the gap that merely cutting so large a piece off a unit can leave, and
    ``error_sd`` the gap's standard error.
    """

    gap_sd: np.ndarray
    cut_sd: np.ndarray
    error_sd: np.ndarray
    unit: np.ndarray

    @property
    def statistic(self) -> np.ndarray:
        """Near 1 for a piece cut from a unit, whatever its size."""
        return (self.gap_sd - self.error_sd) / self.cut_sd

    def gap_at(self, statistic: np.ndarray) -> np.ndarray:
        """The gap that would give each cluster this statistic."""
        return statistic * self.cut_sd + self.error_sd


def separation(x: np.ndarray, clusters: np.ndarray, units: np.ndarray, least: int) -> Separation:
    """For labels from 0 (-1: no unit). The gap of a cluster under ``least`` sites is NaN."""
    sizes, unit_sizes = np.bincount(clusters)[:, None], np.bincount(units[units >= 0])
    projections = Projections(x, clusters, units, (len(sizes), len(unit_sizes)))
    count, mean, variance = projections.rest_of_units()
    own_mean, own_variance = projections.cluster_curve
    gap = np.maximum(own_mean - mean, 0) / np.sqrt(np.maximum(variance, own_variance))
    gap, count = np.where(count >= MIN_REST, gap, 0), np.maximum(count, 1)
    # Cutting flat scatter leaves sqrt(3) over the share that remains. This grows without bound as
    # a cluster takes in a whole unit, and rightly so: then it is that unit.
    cut = np.maximum(GAUSSIAN_CUT_SD, np.sqrt(3) * unit_sizes / count)
    every = Separation(
        gap, cut, np.sqrt(1 / np.maximum(sizes, 1) + 1 / count), np.indices(gap.shape)[1]
    )
    least_clear = np.arange(len(sizes)), every.statistic.argmin(axis=1)
    gap, cut, error, unit = (values[least_clear] for values in vars(every).values())
    return Separation(np.where(sizes[:, 0] >= least, gap, np.nan), cut, error, unit)
