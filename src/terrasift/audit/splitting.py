"""Where each unit would split into kinds, and how far apart those are."""

from itertools import combinations

import numpy as np
from scipy.sparse import csc_array

from terrasift.clusters.kmeans import k_means
from terrasift.clusters.segments import Segmenter, Segments

STARTS = 8
LEAST_SITES, LEAST_SHARE = 8, 0.03
SEGMENT_SITES, MOST_SEGMENTS = 6, 2000
# It keeps kinds that do not vary at a finite gap.
MOST_GAP_SD = 2000


def segmenter_within(units: np.ndarray, pairs: np.ndarray) -> Segmenter:
    """Its segments cross no contact."""
    within = pairs[units[pairs[:, 0]] == units[pairs[:, 1]]]
    return Segmenter(within, max(SEGMENT_SITES, len(units) / MOST_SEGMENTS))


def split_units(
    x: np.ndarray, units: np.ndarray, segments: Segments, k: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each site's kind, of ``k`` in its unit, and by unit the least gap between two kinds, or 0."""
    sites = np.bincount(units)
    unit_of = np.zeros(len(segments.sizes), dtype=int)
    unit_of[segments.labels] = units
    labels = np.zeros_like(unit_of)
    weights = segments.sizes.astype(float)
    for unit in np.flatnonzero((np.bincount(unit_of) >= k) & (sites >= k * LEAST_SITES)):
        own = np.flatnonzero(unit_of == unit)
        labels[own] = k_means(segments.means[own], k, STARTS, rng, weights[own])[1]
    labels = labels[segments.labels]
    sizes = np.bincount(units * k + labels, minlength=len(sites) * k).reshape(-1, k)
    are_large = sizes.min(axis=1) >= np.maximum(LEAST_SITES, LEAST_SHARE * sites)
    by_size = np.argsort(np.argsort(-sizes, axis=1, kind="stable"), axis=1) + 1
    gaps = np.where(are_large, _least_gaps(x, units * k + labels, np.maximum(sizes, 1)), 0)
    return np.where(are_large[units], by_size[units, labels], 1), gaps


def held_over_all(
    x: np.ndarray,
    stand_in: np.ndarray,
    units: np.ndarray,
    k: int,
    kinds: np.ndarray,
    gaps: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """A sample's split, whose gaps must hold over all sites: a crater stands for no ground."""
    cells = (units * k + kinds - 1)[stand_in]
    sizes = np.bincount(cells, minlength=len(gaps) * k).reshape(-1, k)
    return kinds, np.minimum(gaps, _least_gaps(x, cells, np.maximum(sizes, 1)))


def _least_gaps(x: np.ndarray, cells: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """In the kinds' own standard deviations, along the line that joins their means.

    ``sizes`` are by (unit, kind), and ``cells`` are each site's place among them.
    """
    k = sizes.shape[1]
    members = csc_array((np.ones(len(x)), cells, np.arange(len(x) + 1)), (sizes.size, len(x)))
    means = members @ x / sizes.reshape(-1, 1)
    left = x - means.take(cells, axis=0)
    gaps = []
    for a, b in combinations(range(k), 2):
        lines = means[a::k] - means[b::k]
        along = np.einsum("ij,ij->i", left, lines.take(cells // k, axis=0))
        variances = np.bincount(cells, along**2, sizes.size) / sizes.ravel()
        squares = (lines**2).sum(axis=1)
        spreads = np.sqrt((variances[a::k] + variances[b::k]) / 2)
        gaps.append(squares / np.maximum(spreads, squares / MOST_GAP_SD + 1e-300))
    return np.min(gaps, axis=0)
