"""Spatial blocks: patches of sites wide enough to be treated as independent of each other."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from terrasift.ground.space.neighbours import neighbours_at_ranks

MIN_BLOCKS = 12
UNCORRELATED = 0.1
CORRELOGRAM_SITES, MOST_CENTRES = 1500, 25_000


@dataclass(frozen=True)
class Blocks:
    """Each site's block, from 0. Widths are chords of the unit sphere; 0 without positions."""

    labels: np.ndarray
    width: float = 0.0
    correlation_length: float = 0.0

    @property
    def count(self) -> int:
        """The number of blocks."""
        return int(self.labels.max()) + 1

    def resample(self, rng: np.random.Generator) -> np.ndarray:
        """The rows of as many blocks as there are, drawn with replacement."""
        draws = np.bincount(rng.integers(self.count, size=self.count), minlength=self.count)
        return np.repeat(np.arange(len(self.labels)), draws[self.labels])


def make_blocks(
    points: np.ndarray | None, residuals: np.ndarray, rng: np.random.Generator
) -> Blocks:
    """Blocks as wide as the residuals' correlation length, but never fewer than ``MIN_BLOCKS``.

    ``points`` are unit vectors. Without them, or without correlation, each row is a block.
    """
    length = 0.0 if points is None else correlation_length(points, residuals, rng)
    if points is None or not length:
        return Blocks(np.arange(len(residuals)))
    if len(points) <= MOST_CENTRES:
        return Blocks(*_spread_out(points, length), length)
    # Spreading centres takes time as their number times the sites', so a sample stands in.
    sample = points[rng.permutation(len(points))[:MOST_CENTRES]]
    labels, width = _spread_out(sample, length)
    return Blocks(labels[KDTree(sample).query(points)[1]], width, length)


def _spread_out(points: np.ndarray, length: float) -> tuple[np.ndarray, float]:
    # Each new centre is the site farthest from all others, so centres stay a width apart.
    labels = np.zeros(len(points), dtype=np.int64)
    gaps = np.linalg.norm(points - points[0], axis=1)
    tree, count, width = KDTree(points), 1, length
    while gaps.max() >= length or (count < MIN_BLOCKS and gaps.max() > 0):
        centre = points[gaps.argmax()]
        width = min(length, float(gaps.max()))
        near = np.array(tree.query_ball_point(centre, gaps.max()))
        to_centre = np.linalg.norm(points[near] - centre, axis=1)
        closer = to_centre < gaps[near]
        labels[near[closer]], gaps[near[closer]] = count, to_centre[closer]
        count += 1
    return labels, width


def correlation_length(
    points: np.ndarray, residuals: np.ndarray, rng: np.random.Generator
) -> float:
    """The distance at which the features' mean correlation between sites first falls below 0.1.

    It is 0 if even nearest neighbours are not correlated.
    """
    spread = residuals.std(axis=0)
    z = (residuals - residuals.mean(axis=0))[:, spread > 1e-9] / spread[spread > 1e-9]
    if not z.size:
        return 0.0
    lengths, products = correlogram(points, z, rng)
    products = np.einsum("lii->l", products) / z.shape[1]
    if products[:4].mean() < 3 / np.sqrt(min(len(z), CORRELOGRAM_SITES) * z.shape[1]):
        return 0.0
    below = np.flatnonzero(products < UNCORRELATED)
    # Neighbours must be able to share a block for what correlation they have to be seen.
    return float(max(lengths[below[0] if below.size else -1], 2 * lengths[0]))


def correlogram(
    points: np.ndarray, z: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rising distances, and at each the matrix of mean products of two sites' features."""
    anchors = rng.permutation(len(points))[:CORRELOGRAM_SITES]
    ranks = np.unique(np.geomspace(1, min(len(points) - 1, 3000), 60).astype(int))
    distances, others = neighbours_at_ranks(points, anchors, ranks, rng)
    products = np.array([z[anchors].T @ z[column] for column in others.T]) / len(anchors)
    return np.median(distances, axis=0), (products + products.transpose(0, 2, 1)) / 2
