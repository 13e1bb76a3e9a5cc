"""An even sample of each unit's sites, so that a large study's null planets cost little."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

# Twelve to each of the segments that are split, which more sites would not make more numerous.
MOST_SITES, FEWEST_IN_UNIT = 24_000, 8


@dataclass(frozen=True)
class Thinned:
    """The sampled ``rows``, and for every site the place among them of the one that stands for it.

    Two of the sample are among the neighbouring ``pairs`` if any sites that they stand for are.
    """

    rows: np.ndarray
    stand_in: np.ndarray
    pairs: np.ndarray

    @classmethod
    def of(cls, units: np.ndarray, points: np.ndarray, pairs: np.ndarray) -> "Thinned":
        """For ``units`` from 0. A site's stand-in is the nearest of its own unit."""
        every = np.arange(len(units))
        if len(units) <= MOST_SITES:
            return cls(every, every, pairs)
        own = (np.flatnonzero(units == unit) for unit in np.unique(units))
        rows = np.sort(np.concatenate([_evenly(each, MOST_SITES / len(units)) for each in own]))
        # No chord is longer than 2, so a further axis keeps the units apart.
        places = np.column_stack([points, 3 * units])
        stand_in = KDTree(places[rows]).query(places)[1]
        joined = np.unique(np.sort(stand_in[pairs], axis=1), axis=0)
        return cls(rows, stand_in, joined[joined[:, 0] != joined[:, 1]])


def _evenly(rows: np.ndarray, share: float) -> np.ndarray:
    count = min(max(round(share * len(rows)), FEWEST_IN_UNIT), len(rows))
    return rows[np.arange(count) * len(rows) // count]
