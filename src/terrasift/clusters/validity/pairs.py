"""One pass over all pairs of sites, which never holds the matrix of their distances."""

from dataclasses import dataclass

import numpy as np

from terrasift.runtime.compiled import kernel

MAX_CELLS = 250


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


def sharing_a_pass(labelings: list[np.ndarray]) -> list[list[int]]:
    """Runs of partitions that together cut the rows into few enough cells to share one pass."""
    runs: list[list[int]] = []
    for i in range(len(labelings)):
        if runs and _cells([labelings[j] for j in [*runs[-1], i]]).max() < MAX_CELLS:
            runs[-1].append(i)
        else:
            runs.append([i])
    return runs


def shared_pairs(x: np.ndarray, labelings: list[np.ndarray]) -> list[Pairs]:
    """``pair_distances`` for several partitions, from one pass over the cells that they cut."""
    cells = _cells(labelings)
    order, sizes = np.argsort(cells, kind="stable"), np.bincount(cells)
    fine, place, found = pair_distances(x[order], sizes), np.argsort(order), []
    for labels in labelings:
        of_cell = labels[order[sizes.cumsum() - 1]]
        members = [np.flatnonzero(of_cell == label) for label in np.unique(labels)]
        sums = np.array([fine.sums[own].sum(axis=0) for own in members])
        nearest, farthest = (
            np.array([[pick(values[np.ix_(a, b)]) for b in members] for a in members])
            for pick, values in ((np.min, fine.nearest), (np.max, fine.farthest))
        )
        found.append(Pairs(sums[:, place[np.argsort(labels, kind="stable")]], nearest, farthest))
    return found


def _cells(labelings: list[np.ndarray]) -> np.ndarray:
    cells = np.zeros(len(labelings[0]), dtype=np.int64)
    for labels in labelings:
        cells = np.unique(cells * (int(labels.max()) + 1) + labels, return_inverse=True)[1]
    return cells


@kernel(fastmath={"contract", "reassoc", "nnan"})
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
                        least[j] = min(least[j], distance) + 0.0
                        most[j] = max(most[j], distance) + 0.0
                    sums[b, i] += total
                for j in range(block):
                    nearest[a, b] = min(nearest[a, b], least[j])
                    farthest[a, b] = max(farthest[a, b], most[j])
