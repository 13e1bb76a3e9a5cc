"""The Fisher KL distance between every two units, with its interval and its noise floor."""

from dataclasses import dataclass

import numpy as np

from terrasift.findings.anomalies.likeness import borrowed_gaussian, fisher_distances
from terrasift.findings.novelty.field import Field
from terrasift.findings.novelty.null import residuals
from terrasift.findings.novelty.shapes import matrix_power

DRAWS = 100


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
    pooled, (a, b) = left.T @ left / len(x), np.triu_indices(len(groups), 1)

    def models(parts: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        means, scatters = zip(*(borrowed_gaussian(part, pooled) for part in parts), strict=True)
        return np.array(means), np.array(scatters)

    means, scatters = models([x[rows] for rows in groups])
    roots, gaps = [matrix_power(scatter, 0.5) for scatter in scatters], means[a] - means[b]
    again, alike = np.empty((2, DRAWS, len(a)))
    for draw in range(DRAWS):
        z = field.draw(rng)
        z = z @ matrix_power((left := residuals(z, units)).T @ left / len(z), -0.5)
        wanders, drawn = models([z[rows] @ root for rows, root in zip(groups, roots, strict=True)])
        chance = wanders[a] - wanders[b]
        again[draw], alike[draw] = fisher_distances(
            np.array([gaps + chance, chance]), drawn[a], drawn[b]
        )
    distance, found = (
        fisher_distances(gaps, scatters[a], scatters[b]),
        np.zeros((4, len(groups), len(groups))),
    )
    # The draws' spread, centred on the estimate on a square-root scale, as for clusters.
    low, middle, high = np.sqrt(np.quantile(again, [0.025, 0.5, 0.975], axis=0))
    ends = np.maximum(np.sqrt(distance) + np.array([low, high]) - middle, 0) ** 2
    found[:, a, b] = found[:, b, a] = [distance, *ends, np.quantile(alike, 0.95, axis=0)]
    return UnitDistances(*found)
