"""The partitions from which mixtures start."""

import numpy as np
from scipy.special import entr

from terrasift.clusters.kmeans import k_means

K_MEANS_STARTS = 3
TAIL_SHARE = 0.08


def mixture_starts(x: np.ndarray, k: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Labels from 0: of k-means, of cuts along single features, and of each plus a tail.

    K-means can miss a grouping that only one of many z-scored features shows, and would rather
    halve a large group than set apart a small one, which is the kind that matters here. A small
    group shows as the most lopsided tail of the cluster that absorbed it.
    """
    if k == 1:
        return [np.zeros(len(x), dtype=int)]
    plain = [k_means(x, k, 1, rng)[1] for _ in range(K_MEANS_STARTS)]
    fewer, cut = _cuts(x, k)
    bases = (fewer, k_means(x, k - 1, 2, rng)[1])
    return [*plain, cut, *(_with_tail(x, base, k) for base in bases)]


def _cuts(x: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Labels of k - 1 and of k groups, by cutting where a single feature is most two-peaked."""
    labels = np.zeros(len(x), dtype=int)
    best = {0: _best_cut(x)}
    for new in range(1, k):
        fewer, parent = labels.copy(), max(best, key=lambda label: best[label][0])
        labels[np.flatnonzero(labels == parent)[best[parent][1]]] = new
        best |= {label: _best_cut(x[labels == label]) for label in (parent, new) if new < k - 1}
    return fewer, labels


def _best_cut(x: np.ndarray) -> tuple[float, np.ndarray]:
    """How clearly two equally wide curves fit some feature better than one, and one side's rows."""
    n = len(x)
    if n < 2:
        return -np.inf, np.zeros(n, dtype=bool)
    ordered, below = np.sort(x.T, axis=1), np.arange(1, n)
    offsets = ordered - ordered.mean(axis=1, keepdims=True)
    between = offsets.cumsum(axis=1)[:, :-1] ** 2 * (n / below / (n - below))
    feature, place = np.arange(len(ordered)), between.argmax(axis=1)
    explained = between[feature, place] / np.maximum((offsets**2).sum(axis=1), 1e-300)
    share = (place + 1) / n
    gains = -0.5 * np.log(np.maximum(1 - explained, 1e-3)) - entr(share) - entr(1 - share)
    best = gains.argmax()
    return float(gains[best] * np.sqrt(n)), x[:, best] > ordered[best, place[best]]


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
