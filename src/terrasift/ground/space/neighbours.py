"""Which sites share an edge, and which lie at rising distances from each other."""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from terrasift.ground.sites.grid import SiteGrid

# Sites that meet over less than this share of the narrower one's width only touch at a corner.
LEAST_OVERLAP = 1e-6
EXACT_RANKS = 12


def distinct(ids: np.ndarray) -> np.ndarray:
    """Each once, in order. ``np.unique`` hashes, which is several times slower for millions."""
    ids = np.sort(ids)
    return ids[np.diff(ids, prepend=-1) > 0]


def adjacency(pairs: np.ndarray, count: int) -> csr_array:
    """1 for each two of ``count`` rows that are neighbours, both ways round."""
    ends = pairs.ravel(), pairs[:, ::-1].ravel()
    return coo_array((np.ones(pairs.size, np.float32), ends), (count, count)).tocsr()


def neighbour_pairs(grid: SiteGrid, sites: np.ndarray) -> np.ndarray:
    """Rows of ``sites`` (ids, in order) that share an edge: an array of (pairs, 2), each once.

    Pairs cross the seam, and a polar cap touches all of the next band. None crosses a gap.
    """
    band = grid.band_of(sites)
    place, count = sites - grid.starts[band], grid.counts[band]
    rows, east = np.arange(len(sites)), grid.starts[band] + (place + 1) % count
    above = rows[band < len(grid.counts) - 1]
    below = grid.counts[band[above] + 1]
    first = np.floor(place[above] * below / count[above] + LEAST_OVERLAP).astype(np.int64)
    spans = np.ceil((place[above] + 1) * below / count[above] - LEAST_OVERLAP).astype(int) - first
    south = np.arange(spans.sum()) + np.repeat(
        grid.starts[band[above] + 1] + first - spans.cumsum() + spans, spans
    )
    own, ids = np.concatenate([rows, np.repeat(above, spans)]), np.concatenate([east, south])
    other = np.minimum(np.searchsorted(sites, ids), len(sites) - 1)
    kept = (sites[other] == ids) & (other != own)
    keys = distinct(np.minimum(own, other)[kept] * len(sites) + np.maximum(own, other)[kept])
    return np.column_stack(np.divmod(keys, len(sites)))


def pairs_among(pairs: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The neighbours among ``rows``, which are in order, by their places there."""
    place = np.full(max(pairs.max(initial=0), rows.max(initial=0)) + 1, -1)
    place[rows] = np.arange(len(rows))
    found = place[pairs]
    return found[(found[:, 0] >= 0) & (found[:, 1] >= 0)]


def connected_patches(pairs: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each site's patch, from 0: the sites of its own label that it can reach by neighbours."""
    alike = pairs[labels[pairs[:, 0]] == labels[pairs[:, 1]]]
    links = coo_array((np.ones(len(alike), bool), tuple(alike.T)), (len(labels),) * 2)
    return connected_components(links, directed=False)[1]


def neighbours_at_ranks(
    points: np.ndarray, anchors: np.ndarray, ranks: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """By (anchor, rank): the distance and the row of about its ``ranks``-th nearest other point.

    A search costs as much as its rank, so the far ones are made among a sample of the points.
    """
    distances = np.empty((len(anchors), len(ranks)))
    rows = np.empty(distances.shape, dtype=int)
    order = rng.permutation(len(points))
    strides = 2 ** np.log2(np.maximum(ranks // EXACT_RANKS, 1)).astype(int)
    for stride in np.unique(strides):
        sample, own = order[::stride], strides == stride
        among = np.minimum(ranks[own] // stride + 1, len(sample))
        distances[:, own], found = KDTree(points[sample]).query(points[anchors], among.tolist())
        rows[:, own] = sample[found]
    return distances, rows
