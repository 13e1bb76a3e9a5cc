"""Random features that are as alike from place to place as a study's own are."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.optimize import nnls
from scipy.spatial.transform import Rotation

from terrasift.ground.space.neighbours import neighbours_at_ranks
from terrasift.runtime.compiled import kernel

SCALES, ANCHORS, LAGS = 7, 8000, 24
# Beyond this many sites from an anchor, pairs within one unit are few and tell little.
FARTHEST_RANK = 3000
LEAST_PAIRS = 30
# The lattice's nodes draw on a table of noise, which at this length stays in the processor's cache.
NOISE_VALUES = 2**17
# A loop over a whole number of the processor's vectors has no slow remainder.
LANES = 8


@dataclass(frozen=True)
class Lags:
    """Pairs of rows of one group, in classes of rising distance (chords of the unit sphere)."""

    pairs: list[np.ndarray]
    distances: list[np.ndarray]

    @classmethod
    def of(cls, points: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> "Lags":
        """The nearest four neighbours of some sites, and then ever farther ones."""
        anchors = rng.permutation(len(points))[:ANCHORS]
        farthest = min(max(len(points) // 4, 1), FARTHEST_RANK)
        ranks = np.unique(np.geomspace(1, farthest, 3 * LAGS).astype(int))
        distances, others = neighbours_at_ranks(points, anchors, ranks, rng)
        pairs = np.stack(np.broadcast_arrays(anchors[:, None], others), axis=-1)
        alike = groups[pairs[..., 0]] == groups[pairs[..., 1]]
        classes = [slice(start, start + 4) for start in range(0, len(ranks), 4)]
        classes = [each for each in classes if alike[:, each].sum() >= LEAST_PAIRS]
        return cls(*([v[:, each][alike[:, each]] for each in classes] for v in (pairs, distances)))

    @property
    def apart(self) -> np.ndarray:
        """Each class's mean distance."""
        return np.array([distances.mean() for distances in self.distances])

    def variogram(self, z: np.ndarray) -> np.ndarray:
        """For each class, half the mean product of the pairs' differences: (classes, d, d).

        Differences within a group do not depend on its mean, so taking that out hides nothing.
        """
        steps = (z[pairs[:, 0]] - z[pairs[:, 1]] for pairs in self.pairs)
        return np.array([step.T @ step / (2 * len(step)) for step in steps])

    def along(self, z: np.ndarray) -> np.ndarray:
        """The variogram of each column alone: (d, classes)."""
        return np.einsum("lii->il", self.variogram(z))


@dataclass(frozen=True)
class Field:
    """A Gaussian random field: white noise, and noise smoothed over each of ``lengths``.

    ``variances`` has a row for each of those, white noise last, and a column for each column of
    ``axes``, which mix those into the features.
    """

    points: np.ndarray
    axes: np.ndarray
    lengths: np.ndarray
    variances: np.ndarray

    @classmethod
    def white(cls, rows: int, features: int) -> "Field":
        """Independent rows."""
        return cls(np.zeros((rows, 3)), np.eye(features), np.empty(0), np.ones((1, features)))

    @classmethod
    def fitted(cls, points: np.ndarray, axes: np.ndarray, lags: Lags, along: np.ndarray) -> "Field":
        """The field whose variogram on each axis is nearest to that row of ``along``."""
        apart = lags.apart
        lengths = np.geomspace(0.6 * apart[apart > 0][0], 0.7 * apart[-1], SCALES)
        rises = [
            1 - np.exp(-0.5 * (d[:, None] / lengths) ** 2).mean(axis=0) for d in lags.distances
        ]
        system = np.column_stack([rises, np.ones(len(rises))])
        counts = np.sqrt([len(pairs) for pairs in lags.pairs])
        weights = counts / np.maximum(along, 0.05)
        # A slight ridge keeps the fit well posed, as neighbouring lengths give near twins.
        ridge, fits = 1e-3 * counts.mean() * np.eye(SCALES + 1), []
        for curve, w in zip(along, weights, strict=True):
            wanted = np.append(curve * w, np.zeros(SCALES + 1))
            fits.append(nnls(np.vstack([system * w[:, None], ridge]), wanted, maxiter=1000)[0])
        variances = np.array(fits).T
        variances[-1] += 1e-9
        return cls(points, axes, lengths, variances)

    def among(self, rows: np.ndarray) -> "Field":
        """The same field at only these points."""
        return replace(self, points=self.points[rows])

    def mixed(self, matrix: np.ndarray) -> "Field":
        """The field whose draws are this one's times ``matrix``."""
        return replace(self, axes=matrix.T @ self.axes)

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """A row for each point."""
        return self.draw_unmixed(rng) @ self.axes.T

    def draw_unmixed(self, rng: np.random.Generator) -> np.ndarray:
        """The same with a column for each of ``axes``, which are independent."""
        *smooth, white = np.sqrt(self.variances, order="C")
        turns = Rotation.from_quat(rng.normal(size=(SCALES, 4))).as_matrix()
        # A random corner of the endless lattice, so that each draw meets other noise.
        corners = rng.uniform(2**10, 2**20, size=(len(smooth), 3))
        z = rng.standard_normal((len(self.points), len(white)))
        z *= white
        for length, turn, corner, spread in zip(self.lengths, turns, corners, smooth, strict=False):
            if (used := np.flatnonzero(spread)).size:
                # A quadratic B-spline is nearly a Gaussian, here of this correlation length.
                places = (turn / (np.sqrt(2) * length)).T @ self.points.T
                places += corner[:, None]
                _add_smoothed(places, _noise(len(spread)), used, spread, z)
        return z


@cache
def _noise(features: int) -> np.ndarray:
    values = np.random.default_rng(0).standard_normal(NOISE_VALUES, dtype=np.float32)
    return np.append(values, values[: 3 * features + LANES])


@kernel(inline="always")
def _start_of(x: int, y: int, up: np.uint64) -> np.uint64:
    """Where in the table a column of the lattice has its noise, ``up`` values above its foot."""
    key = np.uint64((x << 32) + y)
    key = (key ^ key >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ key >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return ((key >> np.uint64(32)) + up) % np.uint64(NOISE_VALUES)


@kernel(fastmath=True)
def _add_smoothed(
    places: np.ndarray, noise: np.ndarray, used: np.ndarray, spread: np.ndarray, z: np.ndarray
) -> None:
    """Noise on a lattice, smoothed to each ``spread``. ``places`` has a row for each axis."""
    along, corner = np.empty((3, 3), np.float32), np.empty(3, np.int64)
    step, levels = np.uint64(len(used)), np.zeros(-(-3 * len(used) // LANES) * LANES, np.float32)
    for i in range(len(z)):
        squares = 1.0
        for axis in range(3):
            corner[axis] = np.floor(places[axis, i])
            t = places[axis, i] - corner[axis]
            a, b, c = (1 - t) ** 2 / 2, 0.5 + t * (1 - t), t**2 / 2
            along[axis, 0], along[axis, 1], along[axis, 2] = a, b, c
            squares *= a * a + b * b + c * c
        y, up = corner[1], np.uint64(corner[2]) * step
        for u in range(3):
            x, weight, kept = corner[0] + u, along[0, u], np.float32(u > 0)
            p, q, r = _start_of(x, y, up), _start_of(x, y + 1, up), _start_of(x, y + 2, up)
            wp, wq, wr = weight * along[1, 0], weight * along[1, 1], weight * along[1, 2]
            for at in range(np.uint64(len(levels))):
                added = wp * noise[p + at] + wq * noise[q + at] + wr * noise[r + at]
                levels[at] = kept * levels[at] + added
        gain = 1 / np.sqrt(squares)
        for f in range(step):
            low, middle, high = levels[f], levels[f + step], levels[f + step + step]
            total = along[2, 0] * low + along[2, 1] * middle + along[2, 2] * high
            z[i, np.uint64(used[f])] += gain * spread[np.uint64(used[f])] * total
