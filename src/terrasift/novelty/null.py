"""Planets on which the units explain all terrain.

Every site is redrawn from its own unit's mean and covariance. Clustering slices flat or skewed
scatter into pieces that lie farther from their unit than slices of a Gaussian do, so there are
two shapes of scatter, and a cluster has to stand out against each. The skewed one is as skewed as
the real sites, and so Gaussian if they are.

Where neighbouring sites are alike there is a third null, a uniform planet that the map has
nothing to do with. Taking out the units' means also takes out the broadest part of the spatial
correlation, which this one keeps.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from terrasift.novelty.field import Field
from terrasift.novelty.shapes import flattest_turn, matrix_power, most_skewed_turn, skewed, skews


@dataclass(frozen=True)
class Group:
    """The sites of a unit: their rows, moments, and the square root of their correlation."""

    rows: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    root: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, rows: np.ndarray) -> "Group":
        """From the group's rows of ``x``."""
        mean, spread = x[rows].mean(axis=0), x[rows].std(axis=0)
        z = (x[rows] - mean) / np.where(spread > 1e-12, spread, np.inf)
        correlation = z.T @ z / len(rows)
        np.fill_diagonal(correlation, 1)
        return cls(rows, mean, spread, matrix_power(correlation, 0.5))

    def standardise(self, x: np.ndarray) -> np.ndarray:
        """The group's rows as z-scores."""
        return (x[self.rows] - self.mean) / np.where(self.spread > 1e-12, self.spread, np.inf)


class NullModel:
    """``units`` count from 0. Sites with -1, which have no compared unit, are one more group.

    ``points`` are the sites' unit vectors, or None if neighbours are not alike.
    """

    def __init__(
        self, x: np.ndarray, units: np.ndarray, points: np.ndarray | None, rng: np.random.Generator
    ) -> None:
        self._groups = [Group.of(x, np.flatnonzero(units == unit)) for unit in np.unique(units)]
        scores, white = np.empty_like(x), np.empty_like(x)
        for group in self._groups:
            scores[group.rows] = group.standardise(x)
            white[group.rows] = np.linalg.solve(group.root, scores[group.rows].T).T
        # Whitening unit by unit would magnify each one's roughest directions, and hide correlation.
        pooled = matrix_power(scores.T @ scores / len(scores), -0.5)
        self.field = Field(points, scores @ pooled, rng)
        self._flat_turn, self._skew_turn = flattest_turn(white), most_skewed_turn(white)
        own, turned = skews(scores), skews(white @ self._skew_turn)
        # A search finds some skew in anything, so the features' own axes have the preference.
        self._turned = turned @ turned > 1.3 * own @ own + 0.2
        self._skews = turned if self._turned else own
        self.kinds, self._uniform = ["skewed", "flat"], self
        if points is not None and len(self._groups) > 1:
            self.kinds.append("uniform")
            self._uniform = NullModel(x, np.zeros_like(units), points, rng)

    def draw(self, kind: str, rng: np.random.Generator) -> np.ndarray:
        """The features of one planet, of one of the ``kinds``."""
        if kind == "uniform":
            return self._uniform.draw("skewed", rng)
        z = self.field.draw(rng)
        if kind == "flat":
            z = np.sqrt(12) * (ndtr(z @ self._flat_turn) - 0.5) @ self._flat_turn.T
        elif self._turned:
            z = skewed(z @ self._skew_turn, self._skews) @ self._skew_turn.T
        x = np.empty_like(z)
        for group in self._groups:
            z[group.rows] = z[group.rows] @ group.root
        if kind == "skewed" and not self._turned:
            z = skewed(z, self._skews)
        for group in self._groups:
            x[group.rows] = group.mean + group.spread * z[group.rows]
        return x


def residuals(x: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each row less the mean of its group."""
    left = x.copy()
    for group in np.unique(groups):
        left[groups == group] -= x[groups == group].mean(axis=0)
    return left
