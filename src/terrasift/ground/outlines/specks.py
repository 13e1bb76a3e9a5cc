"""A least size for the pieces of a map."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

GOLDEN = (5**0.5 - 1) / 2


def without_specks(
    labels: np.ndarray,
    areas: np.ndarray,
    neighbours: np.ndarray,
    least: float,
    fixed: np.ndarray | None = None,
) -> np.ndarray:
    """Each piece of parcels with an area under ``least`` takes the label that it touches most.

    A negative label is no ground: it is neither filled nor spread, so an island stays however
    small. So does a piece that holds a ``fixed`` parcel.
    """
    pairs, piece = neighbours[(labels[neighbours] >= 0).all(axis=1)].T, np.arange(len(labels))
    areas = areas if fixed is None else np.where(fixed, np.inf, areas)
    while True:
        alike = labels[pairs[0]] == labels[pairs[1]]
        links = coo_array((np.ones(alike.sum(), bool), tuple(pairs[:, alike])), (len(labels),) * 2)
        count, joined = connected_components(links, directed=False)
        piece, areas, pairs = joined[piece], np.bincount(joined, areas), joined[pairs[:, ~alike]]
        labels = labels[np.unique(joined, return_index=True)[1]]
        # Only the smallest of the pieces that touch gives way in one round, so none swap labels.
        # Ties are scattered, or a row of equal pieces would need a round for each.
        rank = np.argsort(np.lexsort((np.arange(count) * GOLDEN % 1, areas)))
        small, large = np.where(rank[pairs[0]] < rank[pairs[1]], pairs, pairs[::-1])
        gives_way = (areas < least) & (np.bincount(large, minlength=count) == 0)
        if not (offered := gives_way[small]).any():
            return labels[piece]
        offers = small[offered], labels[large[offered]]
        touches = coo_array((np.ones(offered.sum()), offers)).tocsr().tocoo()
        order = np.lexsort((-touches.data, touches.row))
        best = order[np.diff(touches.row[order], prepend=-1) != 0]
        labels[touches.row[best]] = touches.col[best]
