"""Sites grouped by cluster, with the quantities that several indexes share."""

from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from terrasift.clusters.validity.pairs import Pairs, pair_distances

MAX_EXACT_SITES = 20_000
MIN_SAMPLED_PER_CLUSTER = 200


class Grouping:
    """Rows sorted by cluster, with ``labels`` renumbered from 0."""

    def __init__(self, x: np.ndarray, labels: np.ndarray, seed: int = 0) -> None:
        order = np.argsort(labels, kind="stable")
        _, self.labels, self.sizes = np.unique(
            labels[order], return_inverse=True, return_counts=True
        )
        self.x, self.k, self._seed = x[order], len(self.sizes), seed
        self.starts = self.sizes.cumsum() - self.sizes

    def means(self, values: np.ndarray) -> np.ndarray:
        """The mean, over each cluster's rows, of an array with a row a site."""
        return (np.add.reduceat(values, self.starts).T / self.sizes).T

    @cached_property
    def centres(self) -> np.ndarray:
        """The clusters' centroids."""
        return self.means(self.x)

    @cached_property
    def radii(self) -> np.ndarray:
        """Each row's distance from its centroid."""
        return np.linalg.norm(self.x - self.centres[self.labels], axis=1)

    @cached_property
    def separations(self) -> np.ndarray:
        """Distances between centroids, with infinity on the diagonal."""
        return cdist(self.centres, self.centres) + np.diag(np.full(self.k, np.inf))

    @cached_property
    def sample(self) -> "Grouping":
        """The rows that pairwise indexes use: all, or a stratified sample of a large study."""
        if len(self.x) <= MAX_EXACT_SITES:
            return self
        rng = np.random.default_rng(self._seed)
        rows = stratified_sample(self.labels, MAX_EXACT_SITES, MIN_SAMPLED_PER_CLUSTER, rng)
        return Grouping(self.x[rows], self.labels[rows])

    @cached_property
    def pairs(self) -> Pairs:
        """Pairwise distances among the rows of ``sample``."""
        return pair_distances(self.sample.x, self.sample.sizes)

    @cached_property
    def extremes(self) -> tuple[np.ndarray, np.ndarray]:
        """From each row of ``sample`` to the nearest and the farthest site of each cluster."""
        sample = self.sample
        nearest, farthest = np.empty((2, len(sample.x), self.k))
        for part in in_chunks(len(sample.x)):
            distances = cdist(sample.x[part], sample.x)
            nearest[part] = np.minimum.reduceat(distances, sample.starts, axis=1)
            farthest[part] = np.maximum.reduceat(distances, sample.starts, axis=1)
        return nearest, farthest


def in_chunks(rows: int) -> list[slice]:
    """Runs of rows, few enough that their distances to all others fit in a little memory."""
    return [slice(start, start + 256) for start in range(0, rows, 256)]


def stratified_sample(
    labels: np.ndarray, size: int, least: int, rng: np.random.Generator
) -> np.ndarray:
    """About ``size`` rows, in proportion to the groups but with ``least`` of each that has them."""
    chosen = []
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        count = max(round(size * len(rows) / len(labels)), least)
        chosen.append(rng.choice(rows, min(count, len(rows)), replace=False))
    return np.sort(np.concatenate(chosen))
