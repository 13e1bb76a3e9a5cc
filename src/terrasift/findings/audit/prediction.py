"""The unit that each site looks like, learnt from all the map but the site's own neighbourhood."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from terrasift.findings.audit.calibration import success_rates, tempered
from terrasift.findings.audit.discriminant import Sums
from terrasift.space.descriptors import adjacency

BLOCKS, LEAST_BLOCK_SITES, BUFFER_RINGS = 120, 6, 2
# A unit can be recognised at a site only if it has this many sites outside that neighbourhood.
LEAST_ELSEWHERE = 8
NEAREST_PLACES = 8


@dataclass(frozen=True)
class Prediction:
    """By site. ``unit`` is the likeliest, with its calibrated ``probability``.

    ``against_mapped`` is how many times better it explains the features than the mapped unit does.
    That is NaN where the mapped unit has too little ground elsewhere to be learnt.
    """

    unit: np.ndarray
    probability: np.ndarray
    against_mapped: np.ndarray


def places_that_overlap(points: np.ndarray, width: float) -> np.ndarray:
    """Pairs of listed places that share some surroundings, and so stand in for neighbours."""
    ranks = list(range(2, min(NEAREST_PLACES + 1, len(points)) + 1))
    chords, others = KDTree(points).query(points, ranks, distance_upper_bound=1.5 * width)
    return np.column_stack([np.nonzero(np.isfinite(chords))[0], others[np.isfinite(chords)]])


def compact_blocks(points: np.ndarray, count: int) -> np.ndarray:
    """Each site's block, from 0: the widest direction is halved until there are ``count``."""
    labels, pending, made = np.zeros(len(points), dtype=int), [(np.arange(len(points)), count)], 0
    while pending:
        rows, parts = pending.pop()
        if parts <= 1:
            labels[rows], made = made, made + 1
            continue
        offsets = points[rows] - points[rows].mean(axis=0)
        along = offsets @ np.linalg.eigh(offsets.T @ offsets)[1][:, -1]
        halves = np.split(
            rows[np.argsort(along.round(12), kind="stable")], [len(rows) * (parts // 2) // parts]
        )
        pending += zip(halves, (parts // 2, parts - parts // 2), strict=True)
    return labels


def predict_units(
    x: np.ndarray, units: np.ndarray, points: np.ndarray, pairs: np.ndarray
) -> Prediction:
    """From descriptors, and ``units`` that count from 0 or are -1. Each site gets a unit."""
    count, sites = int(units.max()) + 1, np.arange(len(x))
    blocks = compact_blocks(points, int(np.clip(len(x) // LEAST_BLOCK_SITES, 2, BLOCKS)))
    hidden, touching = csr_array((np.ones(len(x)), (blocks, sites))), adjacency(pairs, len(x))
    for _ in range(BUFFER_RINGS):
        hidden = hidden + hidden @ touching
    whole, evidence = Sums.about_means(x, units, count), np.empty((len(x), count), np.float32)
    sizes = np.empty((blocks.max() + 1, count), np.float32)
    for block in range(len(sizes)):
        rows, own = hidden.indices[hidden.indptr[block] : hidden.indptr[block + 1]], blocks == block
        rest = whole.without(x[rows], units[rows])
        evidence[own], sizes[block] = rest.log_likelihoods(x[own]), rest.sites
    logs, weight = tempered(evidence, sizes[blocks], units)
    best = logs.argmax(axis=1)
    top = success_rates(logs, touching, blocks, units)
    with np.errstate(invalid="ignore"):
        odds = np.exp(np.minimum(weight * (evidence[sites, best] - evidence[sites, units]), 30))
    is_testable = (units >= 0) & (sizes[blocks, units] >= LEAST_ELSEWHERE)
    return Prediction(best, top, np.where(is_testable, odds, np.nan))
