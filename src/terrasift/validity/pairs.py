"""One pass over all pairs of sites, which never holds the matrix of their distances."""

from dataclasses import dataclass

import numpy as np
from numba import njit


@dataclass(frozen=True)
class Pairs:
    """``sums`` is an array of (clusters, rows); the other two are (clusters, clusters)."""

    sums: np.ndarray
    nearest: np.ndarray
    farthest: np.ndarray


def pair_distances(x: np.ndarray, sizes: np.ndarray) -> Pairs:
    """For rows sorted by cluster: each row's summed distance to each cluster, and the extremes."""
    k = len(sizes)
    sums, nearest, farthest = np.zeros((k, len(x))), np.full((k, k), np.inf), np.zeros((k, k))
    columns = np.zeros((-(-x.shape[1] // 4) * 4, len(x)))
    columns[: x.shape[1]] = x.T
    _visit(columns, np.append(0, sizes.cumsum()), sums, nearest, farthest)
    return Pairs(sums, np.minimum(nearest, nearest.T), np.maximum(farthest, farthest.T))


@njit(cache=True, fastmath={"contract", "reassoc", "nsz", "nnan"})
def _visit(
    columns: np.ndarray,
    starts: np.ndarray,
    sums: np.ndarray,
    nearest: np.ndarray,
    farthest: np.ndarray,
) -> None:
    """Take each pair once, a block of one cluster's rows at a time, which stays in the cache."""
    block = 256
    squares, least, most = np.empty(block), np.empty(block), np.empty(block)
    for b in range(len(starts) - 1):
        for first in range(starts[b], starts[b + 1], block):
            last = min(first + block, starts[b + 1])
            tile = columns[:, first:last].copy()
            for a in range(b + 1):
                least[:], most[:] = np.inf, 0
                for i in range(starts[a], min(starts[a + 1], last - 1)):
                    skip = max(i + 1 - first, 0)
                    count = last - first - skip
                    squares[:count] = 0
                    for f in range(0, len(columns), 4):
                        p, q, r, s = (
                            columns[f, i],
                            columns[f + 1, i],
                            columns[f + 2, i],
                            columns[f + 3, i],
                        )
                        ps, qs, rs, ss = (
                            tile[f, skip:],
                            tile[f + 1, skip:],
                            tile[f + 2, skip:],
                            tile[f + 3, skip:],
                        )
                        for j in range(count):
                            squares[j] += (
                                (ps[j] - p) ** 2
                                + (qs[j] - q) ** 2
                                + (rs[j] - r) ** 2
                                + (ss[j] - s) ** 2
                            )
                    total, theirs = 0.0, sums[a, first + skip :]
                    for j in range(count):
                        distance = np.sqrt(squares[j])
                        total += distance
                        theirs[j] += distance
                        least[j] = distance if distance < least[j] else least[j]
                        most[j] = distance if distance > most[j] else most[j]
                    sums[b, i] += total
                for j in range(block):
                    nearest[a, b] = min(nearest[a, b], least[j])
                    farthest[a, b] = max(farthest[a, b], most[j])
