"""The Fisher KL distance between every two units, with its interval and its noise floor."""

from dataclasses import dataclass

import numpy as np

from terrasift.ground.space.covariance import matrix_power, residuals, shrunk
from terrasift.novelty.fisher import Projections, deal_folds
from terrasift.novelty.nulls.field import Field

DRAWS = 60


@dataclass(frozen=True)
class UnitDistances:
    """Symmetric matrices by unit: the distance, and the ends of its 95% interval.

    Patches of these shapes stay under ``noise_floor``, 19 times in 20, if the two units are alike.
    """

    distance: np.ndarray
    low: np.ndarray
    high: np.ndarray
    noise_floor: np.ndarray


def unit_distances(
    x: np.ndarray, units: np.ndarray, field: Field, rng: np.random.Generator
) -> UnitDistances:
    """For ``units`` from 0. ``field`` draws scatter that is as correlated as that within them.

    A small unit, or one in a single patch, has a mean that wanders far on such draws.
    """
    groups, left = [np.flatnonzero(units == u) for u in range(units.max() + 1)], residuals(x, units)
    pooled, means, folds = left.T @ left / len(x), x - left, deal_folds(units, units)
    roots = [matrix_power(shrunk(left[r].T @ left[r], len(r) - 1, pooled), 0.5) for r in groups]

    def measured(z: np.ndarray) -> np.ndarray:
        found = np.triu(Projections(z, units, units, (len(groups),) * 2, folds).distance, 1)
        return np.maximum(found + found.T, 0)

    distance, again, alike = measured(x), [], []
    for _ in range(DRAWS):
        z = field.draw(rng)
        z = z @ matrix_power((left := residuals(z, units)).T @ left / len(z), -0.5)
        for rows, root in zip(groups, roots, strict=True):
            z[rows] = z[rows] @ root
        again.append(measured(means + z))
        alike.append(measured(z))
    # The draws' spread, centred on the estimate on a square-root scale, as for clusters.
    low, middle, high = np.sqrt(np.quantile(again, [0.025, 0.5, 0.975], axis=0))
    low, high = np.maximum(np.sqrt(distance) + np.array([low, high]) - middle, 0) ** 2
    return UnitDistances(distance, low, high, np.quantile(alike, 0.95, axis=0))
