"""How few sites are like each site, wherever they lie and whatever the map says."""

import numpy as np
from scipy.spatial import KDTree

NEIGHBOUR, MOST_COMPARED, ROWS_PER_PASS = 20, 5000, 1000
APART_SITES, TOP_SHARE = 3, 0.02


def unusualness(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The distance to the 20th most similar site, over the median site's. So 1 is ordinary.

    A large study is set against a sample of its sites, and a small one uses a nearer neighbour.
    """
    x = (x - x.mean(axis=0)).astype(np.float32)
    compared = np.sort(rng.permutation(len(x))[:MOST_COMPARED])
    others, place = x[compared], np.full(len(x), -1)
    place[compared] = np.arange(len(compared))
    rank, squares = int(np.clip(len(others) // 10, 1, NEIGHBOUR)) - 1, (others**2).sum(axis=1)
    found = np.empty(len(x))
    for start in range(0, len(x), ROWS_PER_PASS):
        rows = slice(start, start + ROWS_PER_PASS)
        apart = x[rows] @ (-2 * others.T) + squares
        own = np.flatnonzero(place[rows] >= 0)
        apart[own, place[rows][own]] = np.inf
        apart.partition(rank, axis=1)
        found[rows] = np.sqrt(np.maximum(apart[:, rank] + (x[rows] ** 2).sum(axis=1), 0))
    # Where most sites are identical, as on flat ground, the mean has to serve.
    usual = np.median(found) if np.median(found) > 0.01 * found.mean() else found.mean()
    return found / usual if usual else np.ones(len(x))


def most_unusual(
    values: np.ndarray, points: np.ndarray, patches: np.ndarray, width: float, count: int
) -> list[int]:
    """The rows of the highest values, one a place: no two in a patch, or within three sites."""
    tree, free = KDTree(points), values > 1
    found: list[int] = []
    while len(found) < count and free.any():
        found.append(best := int(np.where(free, values, 0).argmax()))
        free[patches == patches[best]] = False
        free[tree.query_ball_point(points[best], APART_SITES * width)] = False
    return found
