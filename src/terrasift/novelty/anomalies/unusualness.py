"""How few sites are like each site, wherever they lie and whatever the map says."""

import numpy as np
from scipy.spatial import KDTree

NEIGHBOUR, MOST_COMPARED = 20, 5000
APART_SITES, TOP_SHARE = 3, 0.02


def unusualness(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The distance to the 20th most similar site, over the median site's. So 1 is ordinary.

    A large study is set against a sample of its sites, and a small one uses a nearer neighbour.
    """
    from sklearn.neighbors import NearestNeighbors

    if len(x) < 2 or not x.size:
        return np.ones(len(x))
    x, compared = x - x.mean(axis=0), rng.permutation(len(x))[:MOST_COMPARED]
    rank = int(np.clip(len(compared) // 10, 1, NEIGHBOUR))
    apart = NearestNeighbors(algorithm="brute").fit(x[compared]).kneighbors(x, rank + 1)[0]
    # A site of the sample is its own nearest.
    found = np.where(np.isin(np.arange(len(x)), compared), apart[:, -1], apart[:, -2])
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
