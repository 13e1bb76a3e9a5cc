"""A site with the ground round it, for the steps that learn from labels or examples."""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.special import ndtri
from scipy.stats import rankdata

WIDE_STEPS = 3


def adjacency(pairs: np.ndarray, sites: int) -> csr_array:
    """1 for each two sites that are neighbours, both ways round."""
    ends = pairs.ravel(), pairs[:, ::-1].ravel()
    return coo_array((np.ones(pairs.size, np.float32), ends), (sites, sites)).tocsr()


def descriptors(values: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Each feature's normal scores, their mean over the neighbours, and over three steps out.

    Ranks keep one wild value from deciding a site. Where a feature is NaN, all three are.
    """
    known = ~np.isnan(values)
    own = np.empty(values.shape, np.float32)
    for i, column in enumerate(values.T):
        own[:, i] = ndtri((rankdata(column, nan_policy="omit") - 0.5) / max(known[:, i].sum(), 1))
    if not len(pairs):
        return own
    touching, means = adjacency(pairs, len(own)), [own]
    counts = touching @ known.astype(np.float32)
    for _ in range(WIDE_STEPS):
        around = touching @ np.where(known, means[-1], 0) / np.maximum(counts, 1)
        means.append(np.where(known & (counts > 0), around, own))
    return np.hstack([own, means[1], means[-1]])
