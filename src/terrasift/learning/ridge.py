"""Kernel ridge regression on one-hot labels, from which any labels can be taken out cheaply.

Validation leaves out thousands of groups of labels. With the inverse of the kernel matrix at hand
each is one small solve, where scikit-learn's ``KernelRidge`` would start afresh.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import inv

# The kernel of terrain alone is alike + TERRAIN_SHARE * alike^2.
TERRAIN_SHARE, TERRAIN_WIDTH = 0.4, 1.2


@dataclass(frozen=True)
class Places:
    """Rows of terrain axes, and their unit vectors."""

    terrain: np.ndarray
    points: np.ndarray

    def __getitem__(self, rows: np.ndarray | slice) -> "Places":
        return Places(self.terrain[rows], self.points[rows])

    def __len__(self) -> int:
        return len(self.points)


@dataclass(frozen=True)
class Gaps:
    """By (place, label): the squared distance in terrain, and the chord on the ground."""

    terrain: np.ndarray
    ground: np.ndarray

    @classmethod
    def to(cls, labelled: Places, on_ground: bool = True) -> Callable[[Places], "Gaps"]:
        """What measures them from any places: in single precision, which is twice as fast."""
        # On a small DEM the unit vectors agree in most of their digits.
        origin = labelled.points.mean(axis=0)
        points = labelled.points if on_ground else labelled.points[:0]
        terrain, ground = as_columns(labelled.terrain), as_columns(points - origin)

        def measured(places: Places) -> Gaps:
            chords = squared_distances(places.points - origin, ground)
            return cls(squared_distances(places.terrain, terrain), np.sqrt(chords, out=chords))

        return measured

    def kernel(self) -> np.ndarray:
        """Of terrain alone."""
        alike = np.exp(self.terrain * np.float32(-1 / TERRAIN_WIDTH))
        return alike * (1 + np.float32(TERRAIN_SHARE) * alike)


@dataclass(frozen=True)
class Ridge:
    """A place's score for each unit is its row of the kernel times ``weights``."""

    targets: np.ndarray
    inverse: np.ndarray
    weights: np.ndarray

    @classmethod
    def fit(cls, kernel: np.ndarray, units: np.ndarray, unit_count: int, noise: float) -> "Ridge":
        """From the kernel between the labels, and their units from 0. ``noise`` smooths the fit."""
        # In Fortran's order it is inverted in place.
        matrix = kernel.astype(float, order="F")
        matrix[np.diag_indices_from(matrix)] += noise
        inverse = inv(matrix, overwrite_a=True, assume_a="pos").T
        targets = np.eye(unit_count)[units]
        return cls(targets, inverse, inverse @ targets)

    def held_out_scores(self, hidden: np.ndarray) -> np.ndarray:
        """The scores that these labels get from all the others. Each row may be a group."""
        return self.targets[hidden] - self._residuals(hidden)

    def held_out_by(self, groups: np.ndarray) -> np.ndarray:
        """The scores that each label gets when all of its group, from 0, is held out."""
        scores = self.targets - self.weights / self.inverse.diagonal()[:, None]
        sizes, order = np.bincount(groups), np.argsort(groups, kind="stable")
        starts = sizes.cumsum() - sizes
        for size in np.unique(sizes[sizes > 1]):
            hidden = order[starts[sizes == size, None] + np.arange(size)]
            scores[hidden] = self.held_out_scores(hidden)
        return scores

    def weights_without(self, hidden: np.ndarray) -> np.ndarray:
        """The weights of a fit that never saw these labels."""
        return self.weights - self.inverse[hidden].T @ self._residuals(hidden)

    def _residuals(self, hidden: np.ndarray) -> np.ndarray:
        return np.linalg.solve(
            self.inverse[hidden[..., None], hidden[..., None, :]], self.weights[hidden]
        )


def members_of(groups: np.ndarray) -> list[np.ndarray]:
    """The rows of each group, from 0."""
    return np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum()[:-1])


def as_columns(rows: np.ndarray) -> np.ndarray:
    """With the squared lengths carried in two more rows, so that distances are one product."""
    return np.vstack([-2 * rows.T, np.ones(len(rows)), (rows**2).sum(axis=1)]).astype(np.float32)


def as_rows(rows: np.ndarray) -> np.ndarray:
    """The other factor of that product."""
    return np.column_stack([rows, (rows**2).sum(axis=1), np.ones(len(rows))]).astype(np.float32)


def squared_distances(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """From each row to each of those that ``as_columns`` was given."""
    squares = as_rows(rows) @ columns
    return np.maximum(squares, 0, out=squares)
