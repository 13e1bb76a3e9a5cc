"""Planets on which the units explain all terrain.

Every site is redrawn from its own unit's mean and covariance. Clustering slices flat or skewed
scatter into pieces that lie farther from their unit than slices of a Gaussian do, so there are
two shapes of scatter, and a cluster has to stand out against each. The skewed one is as skewed as
the real sites, and so Gaussian if they are.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from terrasift.novelty.field import Field
from terrasift.novelty.shapes import flattest_turn, matrix_power, most_skewed_turn, skewed, skews

SHAPES = ("skewed", "flat")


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
        self.field = Field(points, white, rng)
        self._flat_turn, self._skew_turn = flattest_turn(white), most_skewed_turn(white)
        own, turned = skews(scores), skews(white @ self._skew_turn)
        # A search finds some skew in anything, so the features' own axes have the preference.
        self._turned = turned @ turned > 1.3 * own @ own + 0.2
        self._skews = turned if self._turned else own

    def draw(self, shape: str, rng: np.random.Generator) -> np.ndarray:
        """The features of one such planet."""
        z = self.field.draw(rng)
        if shape == "flat":
            z = np.sqrt(12) * (ndtr(z @ self._flat_turn) - 0.5) @ self._flat_turn.T
        elif self._turned:
            z = skewed(z @ self._skew_turn, self._skews) @ self._skew_turn.T
        x = np.empty_like(z)
        for group in self._groups:
            z[group.rows] = z[group.rows] @ group.root
        if shape == "skewed" and not self._turned:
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
