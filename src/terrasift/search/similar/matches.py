"""From scores to an inventory: the cut-off, the regions above it, and the ground round them."""

from collections.abc import Collection

import numpy as np
from scipy.sparse import csr_array

from terrasift.ground.space.neighbours import adjacency, connected_patches

# Shares of the ground other than the examples.
USUAL_SHARE, LEAST_SHARE, MOST_SHARE = 0.02, 0.005, 0.1
STEPS_AROUND = 2


def share_that_recovers_most(outranks: np.ndarray) -> float:
    """The least share of other ground that holds over half of the left-out examples, in reason."""
    if not len(outranks):
        return USUAL_SHARE
    needed = np.sort(1 - outranks)[len(outranks) // 2]
    return float(np.clip(needed, LEAST_SHARE, MOST_SHARE))


def cut_off(scores: np.ndarray, area_km2: np.ndarray, share: float) -> float:
    """The lowest score in the best ``share`` of the area."""
    order = np.argsort(-scores, kind="stable")
    within = np.searchsorted(np.cumsum(area_km2[order]), share * area_km2.sum() * (1 - 1e-9))
    return float(scores[order[min(within, len(order) - 1)]])


def regions_of(
    is_match: np.ndarray, strength: np.ndarray, pairs: np.ndarray, taken: Collection[int] = ()
) -> np.ndarray:
    """Each parcel's region, or 0. They are numbered by their total ``strength``, from the most.

    The numbers that are ``taken`` are passed over.
    """
    rows, numbers = np.flatnonzero(is_match), np.zeros(len(is_match), int)
    patch = np.unique(connected_patches(pairs, is_match)[rows], return_inverse=True)[1]
    order = np.argsort(-np.bincount(patch, strength[rows]), kind="stable")
    free = np.setdiff1d(np.arange(1, len(order) + len(taken) + 1), list(taken))
    numbers[rows] = free[np.argsort(order)][patch]
    return numbers


def inside_and_around(region: np.ndarray, pairs: np.ndarray) -> tuple[csr_array, csr_array]:
    """Which parcels are in each region, and which of those in none are near it: by its number."""
    rows = np.flatnonzero(region)
    inside = csr_array((np.ones(len(rows)), (region[rows], rows)), (region.max() + 1, len(region)))
    around, touching = inside, adjacency(pairs, len(region))
    for _ in range(STEPS_AROUND):
        around = around + around @ touching
    return inside, csr_array(around * (region == 0) > 0, dtype=float)


def separate_examples(rows: np.ndarray, pairs: np.ndarray, parcels: int) -> list[np.ndarray]:
    """Parcels that touch are one example."""
    patches = connected_patches(pairs, np.isin(np.arange(parcels), rows))[rows]
    order = np.argsort(patches, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(patches[order])) + 1)
