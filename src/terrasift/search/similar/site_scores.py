"""Each site's features, and its neighbours', on the scale on which a search compares them."""

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from terrasift.ground.space.neighbours import adjacency


def site_scores(values: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Each feature's normal scores, and then their means over the neighbours, if there are any.

    Ranks keep one wild value from deciding a site. Where a feature is NaN, both are 0.
    """
    is_known = ~np.isnan(values)
    own = np.empty(values.shape, np.float32)
    for i, column in enumerate(values.T):
        ranks = rankdata(column, nan_policy="omit")
        own[:, i] = ndtri((ranks - 0.5) / max(is_known[:, i].sum(), 1))
    own[~is_known] = 0
    if not len(pairs):
        return own
    touching = adjacency(pairs, len(own))
    counts = touching @ is_known.astype(np.float32)
    around = touching @ own / np.maximum(counts, 1)
    return np.hstack([own, np.where(is_known & (counts > 0), around, own)])
