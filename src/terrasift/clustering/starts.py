"""The partitions from which mixtures start."""

import numpy as np

from terrasift.clustering.kmeans import k_means

PLAIN_STARTS, TAIL_STARTS = 4, 2
TAIL_SHARE = 0.08


def mixture_starts(x: np.ndarray, k: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Labels from 0: of k-means, and of k-means with one cluster fewer plus a cluster's tail.

    K-means would rather halve a large group than set apart a small one, which is the kind that
    matters here. A small group shows as the most lopsided tail of the cluster that absorbed it.
    """
    if k == 1:
        return [np.zeros(len(x), dtype=int)]
    plain = [k_means(x, k, 1, rng)[1] for _ in range(PLAIN_STARTS)]
    return plain + [_with_tail(x, k_means(x, k - 1, 1, rng)[1], k) for _ in range(TAIL_STARTS)]


def _with_tail(x: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    offsets = [x[rows] - x[rows].mean(axis=0) for rows in groups]
    spread = np.maximum(np.concatenate(offsets).std(axis=0), 1e-6 * x.std(axis=0) + 1e-300)
    tails = []
    for rows, offset in zip(groups, offsets, strict=True):
        z = offset / spread
        along = z @ ((z**2).sum(axis=1) @ z)
        for _ in range(3):
            tail = np.argsort(along)[-max(round(TAIL_SHARE * len(rows)), 1) :]
            along = z @ z[tail].mean(axis=0)
        skewness = (along**3).mean() / max(along.std() ** 3, 1e-300)
        tails.append((skewness * np.sqrt(len(rows)), rows[tail]))
    labels = labels.copy()
    labels[max(tails, key=lambda found: found[0])[1]] = k - 1
    return labels
