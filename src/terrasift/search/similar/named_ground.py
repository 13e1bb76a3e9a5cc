"""The ground of a named feature, from the box that a gazetteer draws round it."""

import numpy as np
from scipy.spatial import KDTree

from terrasift.search.similar.matches import separate_examples

NEIGHBOURS, LEAST_TO_SORT = 12, 8
# A parcel is the feature's if this share of the parcels most like it are in the box, not round it.
OWN_SHARE = 0.6
FARTHER_THAN, LEAST_PIECE = 0.75, 0.25
# With less of the box than this set apart, the feature does not differ from its surroundings.
LEAST_SET_APART, PLAINLY_OWN = 0.15, 0.8


def set_apart(
    values: np.ndarray, inside: np.ndarray, beyond: np.ndarray, pairs: np.ndarray
) -> np.ndarray | None:
    """Those of the rows ``inside`` a box whose ``values`` are rare in the ground just beyond it.

    They differ from it the way that the box as a whole does, and lie in large pieces. ``beyond``
    are rows in order of distance. It is None if the box holds nothing distinct.
    """
    if len(inside) < LEAST_TO_SORT or len(beyond) < len(inside) / 2:
        return None
    own, around = values[inside], values[beyond[: len(inside)]]
    count = min(NEIGHBOURS, len(own) // 2)
    is_inside = KDTree(np.vstack([own, around])).query(own, count + 1)[1][:, 1:] < len(own)
    votes = is_inside.sum(axis=1) / len(own)
    share = votes / (votes + (~is_inside).sum(axis=1) / len(around))
    way = own.mean(axis=0) - around.mean(axis=0)
    is_apart = (share >= OWN_SHARE) & (own @ way > np.quantile(around @ way, FARTHER_THAN))
    if (is_apart & (share >= PLAINLY_OWN)).mean() < LEAST_SET_APART:
        return None
    pieces = separate_examples(inside[is_apart], pairs, len(values))
    least = LEAST_PIECE * max(map(len, pieces))
    return np.sort(np.concatenate([rows for rows in pieces if len(rows) >= least]))
