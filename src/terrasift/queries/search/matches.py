"""The best separate regions of a search, away from its examples."""

import numpy as np
from scipy.spatial import KDTree

from terrasift.findings.anomalies.unusualness import APART_SITES, TOP_SHARE, most_unusual
from terrasift.space.neighbours import connected_patches

LISTED = 12


def best_regions(
    ranks: np.ndarray, points: np.ndarray, pairs: np.ndarray, examples: np.ndarray, width: float
) -> list[np.ndarray]:
    """The rows of each, its best first. ``examples`` are unit vectors, and ``width`` a site's arc.

    A region is a site with those that it can reach through the best 2% of the ground.
    """
    away = np.ones(len(ranks), dtype=bool)
    if len(examples):
        # Listed places are each of interest, however near.
        reach = (APART_SITES if len(pairs) else 0.5) * width
        away = np.isinf(KDTree(examples).query(points, distance_upper_bound=reach)[0])
    if not len(pairs):
        return [np.array([row]) for row in np.argsort(ranks) if away[row]][:LISTED]
    if not away.any():
        return []
    is_top = away & (ranks <= np.quantile(ranks[away], TOP_SHARE))
    patches = connected_patches(pairs, np.where(is_top, -1, np.arange(len(ranks))))
    hearts = most_unusual(np.where(away, len(ranks) + 2 - ranks, 0), points, patches, width, LISTED)
    regions = (np.flatnonzero(patches == patches[heart]) for heart in hearts)
    return [rows[np.argsort(ranks[rows])] for rows in regions]


def separate_examples(rows: np.ndarray, pairs: np.ndarray, sites: int) -> list[np.ndarray]:
    """Sites that touch are one example. The largest come first."""
    labels = np.arange(sites)
    labels[rows] = -1
    patches = connected_patches(pairs, labels)[rows]
    order = np.argsort(patches, kind="stable")
    groups = np.split(rows[order], np.flatnonzero(np.diff(patches[order])) + 1)
    return sorted(groups, key=lambda group: -len(group))
