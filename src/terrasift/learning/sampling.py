"""The labels that are learnt from, where a map offers too many."""

import numpy as np
from scipy.optimize import brentq

from terrasift.learning.ridge import members_of

# The fit takes time as the cube of this. Points come on top, up to as many again.
MOST_LABELS = 2500
# A unit's share of the sample goes as this power of its size, so that small units are learnt too.
SIZE_POWER = 0.7


def sampled_labels(
    units: np.ndarray, is_point: np.ndarray, rng: np.random.Generator, most: int = MOST_LABELS
) -> tuple[np.ndarray, np.ndarray]:
    """Rising rows, and how many labelled rows each stands for. Points are sampled apart.

    Of the others there are about ``most``.
    """
    stands_for = np.zeros(len(units))
    for kind, limit in ((is_point, MOST_LABELS), (~is_point, most)):
        rows = np.flatnonzero(kind & (units >= 0))
        if not len(rows):
            continue
        members = [each for each in members_of(units[rows]) if len(each)]
        quotas = _quotas(np.array([*map(len, members)]), limit)
        for own, quota in zip(members, quotas, strict=True):
            # Rows run across the ground, so even steps spread the sample better than chance does.
            taken = ((np.arange(quota) + rng.random()) * len(own) / quota).astype(int)
            stands_for[rows[own[taken]]] = len(own) / quota
    return np.flatnonzero(stands_for), stands_for[stands_for > 0]


def _quotas(sizes: np.ndarray, most: int) -> np.ndarray:
    if sizes.sum() <= most:
        return sizes
    wishes = sizes**SIZE_POWER
    scale = brentq(lambda s: np.minimum(sizes, s * wishes).sum() - most, 0, sizes.max())
    return np.clip(np.rint(scale * wishes), 1, sizes).astype(int)
