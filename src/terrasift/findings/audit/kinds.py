"""The kinds of terrain within a unit: where it would split, and whether that beats chance."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from terrasift.clusters.kmeans import k_means
from terrasift.clusters.segments import Segmenter
from terrasift.clusters.sweep import numbers_by_size
from terrasift.findings.novelty.null import NullPlanets
from terrasift.runtime.replicates import Drawn, Replicates

MOST_KINDS, STARTS = 4, 8
LEAST_SITES, LEAST_SHARE = 8, 0.03
SEGMENT_SITES, MOST_SEGMENTS = 6, 2000


@dataclass(frozen=True)
class Kinds:
    """By site, from 1 in each unit and largest first: its ``kind``, and its half of the best split.

    By unit: how many standard deviations apart those ``halves`` are, how often that unit splits as
    clearly on a null planet, and how often any unit does. All three are NaN for a unit with no two
    parts that are large enough.
    """

    kind: np.ndarray
    halves: np.ndarray
    gap_sd: np.ndarray
    p_value: np.ndarray
    p_among_all: np.ndarray


def kinds_of_units(
    x: np.ndarray,
    units: np.ndarray,
    pairs: np.ndarray,
    null: NullPlanets,
    replicates: int,
    level: float,
    seed: int,
    cores: int,
    drawn: Drawn | None = None,
) -> Kinds:
    """For ``units`` from 0. Any ground can be halved, so a unit is one kind unless p is low."""
    real = _splits(x, units, _within(units, pairs), MOST_KINDS, np.random.default_rng([seed, 10]))
    gaps = np.array([[gap for _, gap in each] for each in real])
    chance = null_splits(units, pairs, null, replicates, seed).every(cores, drawn)
    p_values = ((chance[:, :, None] >= gaps).sum(axis=0) + 1).T / (replicates + 1)
    # The real planet is one of the draws that set each unit's scale, so the test stays exact.
    every = np.sqrt([gaps[:, 0], *chance])
    every = (every - every.mean(axis=0)) / np.maximum(every.std(axis=0), 0.05)
    among_all = ((every[1:].max(axis=1)[:, None] >= every[0]).sum(axis=0) + 1) / (replicates + 1)
    kind, halves = np.ones((2, len(x)), dtype=int)
    for unit, splits in enumerate(real):
        halves[units == unit] = splits[0][0]
        # More kinds need every two of them to be as far apart as two halves would have to be.
        passed = np.flatnonzero((p_values[:, unit] <= level) & (gaps[unit] > 0))
        if passed.size and passed[0] == 0:
            kind[units == unit] = splits[passed[-1]][0]
    untried = np.where(gaps[:, 0] > 0, 0, np.nan)
    return Kinds(kind, halves, gaps[:, 0] + untried, p_values[0] + untried, among_all + untried)


def null_splits(
    units: np.ndarray, pairs: np.ndarray, null: NullPlanets, replicates: int, seed: int
) -> Replicates:
    """On each null planet, how far apart each unit's halves are."""
    return Replicates(_null_gaps, (null, units, _within(units, pairs)), replicates, [seed, 11])


def _within(units: np.ndarray, pairs: np.ndarray) -> Segmenter:
    within = pairs[units[pairs[:, 0]] == units[pairs[:, 1]]]
    return Segmenter(within, max(SEGMENT_SITES, len(units) / MOST_SEGMENTS))


def _null_gaps(
    null: NullPlanets, units: np.ndarray, segmenter: Segmenter, rng: np.random.Generator
) -> np.ndarray:
    return np.array([each[0][1] for each in _splits(null.draw(rng), units, segmenter, 2, rng)])


def _splits(
    x: np.ndarray, units: np.ndarray, segmenter: Segmenter, most: int, rng: np.random.Generator
) -> list[list[tuple[np.ndarray, float]]]:
    """For each unit and each k from 2: its sites' kinds, and the least gap between two, or 0."""
    segments, found = segmenter.cut(x), []
    for unit in range(units.max() + 1):
        own = x[units == unit]
        ids, of_site = np.unique(segments.labels[units == unit], return_inverse=True)
        splits = [(np.ones(len(own), dtype=int), 0.0)] * (most - 1)
        for k in range(2, min(most, len(ids), len(own) // LEAST_SITES) + 1):
            weights = segments.sizes[ids].astype(float)
            labels = k_means(segments.means[ids], k, STARTS, rng, weights)[1][of_site]
            sizes = np.bincount(labels, minlength=k)
            if sizes.min() >= max(LEAST_SITES, LEAST_SHARE * len(own)):
                splits[k - 2] = numbers_by_size(sizes)[labels], _least_gap(own, labels, k)
        found.append(splits)
    return found


def _least_gap(x: np.ndarray, labels: np.ndarray, k: int) -> float:
    """In the kinds' own standard deviations, along the line that joins their means."""
    means, gaps = np.array([x[labels == i].mean(axis=0) for i in range(k)]), []
    for a, b in combinations(range(k), 2):
        along = x @ (means[a] - means[b])
        spread = np.sqrt((along[labels == a].var() + along[labels == b].var()) / 2)
        gaps.append(((means[a] - means[b]) ** 2).sum() / max(spread, 1e-3 * along.std(), 1e-300))
    return float(min(gaps))
