"""Planets on which the units explain all terrain.

Every site is redrawn from its own unit's mean and covariance. Clustering slices flat or skewed
scatter into pieces that lie farther from their unit than slices of a Gaussian do, so there are
three shapes of scatter, and a cluster has to stand out against each.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from terrasift.novelty.shapes import flattest_turn, matrix_power, tukey, tukey_parameters
from terrasift.validity.blocks import Blocks

SHAPES = ("gaussian", "flat", "skewed")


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
    """``units`` count from 0. Sites with -1, which have no compared unit, are one more group."""

    def __init__(self, x: np.ndarray, units: np.ndarray, blocks: Blocks) -> None:
        self._groups = [Group.of(x, np.flatnonzero(units == unit)) for unit in np.unique(units)]
        self._blocks, self._shape = blocks, x.shape
        scores, white = np.empty_like(x), np.empty_like(x)
        for group in self._groups:
            scores[group.rows] = group.standardise(x)
            white[group.rows] = np.linalg.solve(group.root, scores[group.rows].T).T
        self._tukey, self._turn = tukey_parameters(scores), flattest_turn(white)
        self._shared, self._own = _block_roots(white, blocks)

    def noise(self, rng: np.random.Generator) -> np.ndarray:
        """Standard normal rows, as alike within a block as the real sites are."""
        of_blocks = rng.standard_normal((self._blocks.count, self._shape[1])) @ self._shared
        return of_blocks[self._blocks.labels] + rng.standard_normal(self._shape) @ self._own

    def draw(self, shape: str, rng: np.random.Generator) -> np.ndarray:
        """The features of one such planet."""
        z = self.noise(rng)
        if shape == "flat":
            z = np.sqrt(12) * (ndtr(z @ self._turn) - 0.5) @ self._turn.T
        for group in self._groups:
            scores = z[group.rows] @ group.root
            if shape == "skewed":
                scores = tukey(scores, *self._tukey)
            z[group.rows] = group.mean + group.spread * scores
        return z


def residuals(x: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each row less the mean of its group."""
    left = x.copy()
    for group in np.unique(groups):
        left[groups == group] -= x[groups == group].mean(axis=0)
    return left


def _block_roots(white: np.ndarray, blocks: Blocks) -> tuple[np.ndarray, np.ndarray]:
    """Square roots of the covariance that sites of one block share, and of the rest."""
    sums = np.zeros((blocks.count, white.shape[1]))
    np.add.at(sums, blocks.labels, white)
    sizes = np.bincount(blocks.labels).astype(float)
    between = (sums.T @ sums - white.T @ white) / max(sizes @ (sizes - 1), 1)
    shares, axes = np.linalg.eigh(between)
    shares = np.clip(shares, 0, 0.95)
    return (axes * np.sqrt(shares)) @ axes.T, (axes * np.sqrt(1 - shares)) @ axes.T
