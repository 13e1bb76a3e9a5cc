"""Random features that are as alike from place to place as a study's own are."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from terrasift.runtime.compiled import kernel

SCALES, ANCHORS, LAGS = 7, 3000, 24
# Beyond this many sites from an anchor, pairs within one unit are few and tell little.
FARTHEST_RANK = 3000
LEAST_PAIRS = 30
# The lattice's nodes draw on a table of noise, which at this length stays in the processor's cache.
MOST_NODES = 2**15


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
        ranks = np.unique(np.geomspace(1, farthest, 3 * LAGS).astype(int)) + 1
        distances, others = KDTree(points).query(points[anchors], ranks.tolist())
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

    ``variances`` has a row for each of those, white noise last, and a column for each of ``axes``.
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
        return cls(points, axes, lengths, np.array(fits).T + 1e-9)

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """A row for each point."""
        shape, spreads = (len(self.points), len(self.axes)), np.sqrt(self.variances)
        z = rng.standard_normal(shape) * spreads[-1]
        for length, spread in zip(self.lengths, spreads[:-1], strict=True):
            # A quadratic B-spline is nearly a Gaussian, here of this correlation length.
            turn = Rotation.random(rng=rng).as_matrix() / (np.sqrt(2) * length)
            places = self.points @ turn + rng.uniform(size=3)
            nodes = min(3 * len(z), MOST_NODES, int(8 * (np.ptp(places, axis=0) + 4).prod()))
            noise = rng.standard_normal((nodes, shape[1]), dtype=np.float32)
            _add_smoothed(places, noise * spread.astype(np.float32), z)
        return z @ self.axes.T


@kernel(fastmath=True)
def _add_smoothed(places: np.ndarray, noise: np.ndarray, z: np.ndarray) -> None:
    """Noise on an endless lattice, whose nodes are hashed to rows, smoothed to unit variance."""
    weights, corner = np.empty((3, 3)), np.empty(3, np.int64)
    total = np.empty(z.shape[1], np.float32)
    for i in range(len(places)):
        squares = 1.0
        for axis in range(3):
            corner[axis] = np.floor(places[i, axis])
            t = places[i, axis] - corner[axis]
            a, b, c = (1 - t) ** 2 / 2, 0.5 + t * (1 - t), t**2 / 2
            weights[axis, 0], weights[axis, 1], weights[axis, 2] = a, b, c
            squares *= a * a + b * b + c * c
        total[:] = 0
        for u in range(3):
            for v in range(3):
                for w in range(3):
                    key = np.uint64((corner[0] + u << 42) + (corner[1] + v << 21) + corner[2] + w)
                    key = (key ^ key >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
                    key = (key ^ key >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
                    row = noise[(key >> np.uint64(32)) * np.uint64(len(noise)) >> np.uint64(32)]
                    weight = np.float32(weights[0, u] * weights[1, v] * weights[2, w])
                    for f in range(len(total)):
                        total[f] += weight * row[f]
        gain = 1 / np.sqrt(squares)
        for f in range(len(total)):
            z[i, f] += gain * total[f]
