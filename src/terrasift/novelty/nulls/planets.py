"""Planets on which the units explain all terrain: within each unit, the sites are one lump."""

import numpy as np

from terrasift.ground.space.covariance import matrix_power, residuals
from terrasift.novelty.nulls.field import Field
from terrasift.novelty.nulls.shapes import long_tailed_marginal, one_peaked_marginal
from terrasift.novelty.nulls.surrogate import Surrogate


class NullPlanets:
    """Every site is redrawn about its own unit's mean, with that unit's covariance.

    ``units`` count from 0. Sites with -1, which have no compared unit, are one more group.
    ``points`` are the sites' unit vectors, or None if neighbours are not alike. The features
    of a DEM are ``long_tailed``: a few craters on a plain are far from it, and are no new terrain.
    A ``field`` that is given is not fitted again.
    """

    def __init__(
        self,
        x: np.ndarray,
        units: np.ndarray,
        points: np.ndarray | None,
        long_tailed: bool = False,
        field: Field | None = None,
    ) -> None:
        left = residuals(x, units)
        scores = np.empty_like(x)
        self._groups = []
        for rows in (np.flatnonzero(units == unit) for unit in np.unique(units)):
            spread = left[rows].std(axis=0)
            scores[rows] = left[rows] / np.where(spread > 1e-12, spread, np.inf)
            self._groups.append((rows, _root(scores[rows]) * spread, x[rows].mean(axis=0)))
        self._places = np.argsort(np.concatenate([rows for rows, _, _ in self._groups]))
        # Whitening unit by unit would magnify each one's roughest directions, and hide correlation.
        self._root = _root(scores)
        white = scores @ np.linalg.inv(self._root)
        marginal = long_tailed_marginal if long_tailed else one_peaked_marginal
        self._surrogate = Surrogate(white, units, points, marginal, field)

    @property
    def field(self) -> Field:
        """The Gaussian field beneath the planets, with the features' correlations."""
        return self._surrogate.field.mixed(self._root)

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """The features of one planet."""
        z = self._surrogate.draw(rng)
        parts = [z.take(rows, axis=0) @ root + mean for rows, root, mean in self._groups]
        return np.concatenate(parts).take(self._places, axis=0)


def _root(scores: np.ndarray) -> np.ndarray:
    correlation = scores.T @ scores / len(scores)
    np.fill_diagonal(correlation, 1)
    return matrix_power(correlation, 0.5)
