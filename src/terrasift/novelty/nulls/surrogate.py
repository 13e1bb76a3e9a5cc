"""Surrogate scatter: as shaped and as spatially correlated as the real, and otherwise random.

It is the null of verdicts, anomalies and kinds. A Gaussian field with the real variogram
(after Burt et al. 2020) is given the real marginals along the least Gaussian axes.
"""

from collections.abc import Callable

import numpy as np

from terrasift.ground.space.covariance import Groups, matrix_power
from terrasift.novelty.nulls.field import Field, Lags
from terrasift.novelty.nulls.shapes import SCORES, least_gaussian_turn

CORRECTIONS, MOST_TRIALS, TRIAL_SITES, MOST_SHAPE_ROWS = 2, 16, 70_000, 20_000


class Surrogate:
    """Like the rows of ``z``, which scatter about the means of their ``groups``.

    ``points`` are unit vectors, or None for rows that are independent. ``marginal`` gives the
    quantiles at ``SCORES`` that are to stand for some values. A ``field`` that is given is
    not fitted again.
    """

    def __init__(
        self,
        z: np.ndarray,
        groups: np.ndarray,
        points: np.ndarray | None,
        marginal: Callable[[np.ndarray], np.ndarray],
        field: Field | None = None,
    ) -> None:
        # The fit is an estimate, which the study's seed should not move.
        self._groups, rng = Groups(groups), np.random.default_rng(0)
        white, self._root = self._whitened(z)
        sample = white[rng.permutation(len(z))[:MOST_SHAPE_ROWS]]
        self._turn = least_gaussian_turn(sample)
        self._quantiles = np.array([marginal(values) for values in (sample @ self._turn).T])
        self.field = field or Field.white(*z.shape)
        if field or points is None or not (lags := Lags.of(points, groups, rng)).apart.any():
            return
        axes = np.linalg.eigh(lags.variogram(white)[:2].mean(axis=0))[1]
        real = aim = lags.along(white @ axes)
        # Taking out the means, whitening and reshaping each weaken the correlation, as the first
        # two did the real rows'. So the field is aimed off, until what comes out matches.
        for _ in range(CORRECTIONS):
            self.field = Field.fitted(points, axes, lags, aim)
            trials = (
                self._whitened(self._shaped(rng))[0]
                for _ in range(min(TRIAL_SITES // len(z) + 1, MOST_TRIALS))
            )
            drawn = np.mean([lags.along(trial @ axes) for trial in trials], axis=0)
            aim = aim * np.clip((real + 1e-6) / (drawn + 1e-6), 0.5, 2)
        self.field = Field.fitted(points, axes, lags, aim)

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """Rows with the covariance of the real ones, and no mean."""
        return self._whitened(self._shaped(rng))[0] @ self._root

    def _shaped(self, rng: np.random.Generator) -> np.ndarray:
        normal = self._whitened(self.field.draw(rng))[0] @ self._turn
        # The scores are evenly spaced, so no search is needed to interpolate between them.
        place = np.clip((normal - SCORES[0]) / (SCORES[1] - SCORES[0]), 0, len(SCORES) - 1.000001)
        below = place.astype(int)
        place -= below
        below += len(SCORES) * np.arange(len(self._turn))
        table = self._quantiles.ravel()
        return (table[below] + place * np.diff(table)[below]) @ self._turn.T

    def _whitened(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Less the groups' means and of unit covariance, and the root that restores theirs."""
        left = self._groups.residuals(z)
        covariance = left.T @ left / len(left)
        return left @ matrix_power(covariance, -0.5), matrix_power(covariance, 0.5)
