"""Surrogate scatter: as shaped and as spatially correlated as the real, and otherwise random.

It is the null of verdicts, anomalies and kinds. A Gaussian field with the real variogram
(after Burt et al. 2020) is given the real marginals along the least Gaussian axes.
"""

from collections.abc import Callable

import numpy as np

from terrasift.ground.space.covariance import Groups, matrix_power
from terrasift.novelty.nulls.field import Field, Lags
from terrasift.novelty.nulls.shapes import SCORES, least_gaussian_turn
from terrasift.runtime.compiled import kernel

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
        rng = np.random.default_rng(0)
        self._groups = Groups(groups)
        left = self._groups.residuals(z)
        covariance = left.T @ left / len(left)
        white = left @ matrix_power(covariance, -0.5)
        self._root = matrix_power(covariance, 0.5)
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
            trials = range(min(TRIAL_SITES // len(z) + 1, MOST_TRIALS))
            drawn = np.mean([lags.along(self._white_times(axes, rng)) for _ in trials], axis=0)
            aim = aim * np.clip((real + 1e-6) / (drawn + 1e-6), 0.5, 2)
        self.field = Field.fitted(points, axes, lags, aim)

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """Rows with the covariance of the real ones, and no mean."""
        return self._white_times(self._root, rng)

    def _white_times(self, matrix: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A shaped draw of unit covariance within the groups, times a ``matrix``.

        Matrices are multiplied together first, as each pass over the rows is what costs time.
        """
        z = self.field.draw_unmixed(rng)
        means, whitening = self._whitening(z, self.field.axes.T)
        to_scores = whitening @ self._turn
        z = z @ to_scores
        _give_marginals(z, means @ to_scores, self._groups.place, self._quantiles)
        means, whitening = self._whitening(z, self._turn.T)
        z -= means.take(self._groups.place, axis=0)
        return z @ (whitening @ matrix)

    def _whitening(self, z: np.ndarray, mixing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The groups' means, and the matrix that mixes the offsets from them and whitens those."""
        means = self._groups.means(z)
        scatter = z.T @ z - (means.T * self._groups.sizes) @ means
        covariance = mixing.T @ scatter @ mixing / len(z)
        return means, mixing @ matrix_power(covariance, -0.5)


@kernel(error_model="numpy")
def _give_marginals(
    z: np.ndarray, means: np.ndarray, groups: np.ndarray, quantiles: np.ndarray
) -> None:
    """Replace each offset from its group's mean, a normal score, by its column's quantile there."""
    # The scores are evenly spaced, so no search is needed to interpolate between them.
    per_score = 1 / (SCORES[1] - SCORES[0])
    for i in range(len(z)):
        group = np.uint64(groups[i])
        for f in range(z.shape[1]):
            place = (z[i, f] - means[group, f] - SCORES[0]) * per_score
            place = min(place, len(SCORES) - 1.000001) if place > 0 else 0.0
            below = np.uint32(place)
            low, high = quantiles[f, below], quantiles[f, below + np.uint32(1)]
            z[i, f] = low + (place - below) * (high - low)
