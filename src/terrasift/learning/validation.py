"""Spatial cross-validation, at the distances from the labels at which the answers are used.

Labels are held out singly and in ever larger blocks, so each is tried at several distances from
the rest. The trials are then weighted until their distances match those of the ground.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize_scalar

from terrasift.learning.evidence import UNTAUGHT, Evidence
from terrasift.learning.ridge import Gaps, Ridge

BLOCK_GROWTH, DISTANCE_BANDS, LEAST_BAND_LABELS, MOST_TILT = 3, 8, 8, 6


@dataclass(frozen=True)
class Labelled:
    """The rows that are learnt from: their units, unit vectors, and the areas they stand for.

    Those that one stroke or polygon labelled share a number in ``shapes``. One that ``is_settled``
    lies in ground that is not predicted, and is no test of the rest.
    """

    rows: np.ndarray
    units: np.ndarray
    points: np.ndarray
    areas: np.ndarray
    shapes: np.ndarray | None = None
    is_settled: np.ndarray | bool = False

    @cached_property
    def shape(self) -> np.ndarray:
        """Of each, from 0. Without ``shapes``, each is one of its own."""
        if self.shapes is None:
            return np.arange(len(self.rows))
        return np.unique(self.shapes, return_inverse=True)[1]

    def blocks(self, count: int) -> np.ndarray:
        """Of each, from 0: up to ``count`` compact groups of whole shapes."""
        sizes = np.bincount(self.shape)
        middles = np.column_stack([np.bincount(self.shape, axis) / sizes for axis in self.points.T])
        return compact_blocks(middles, min(count, len(sizes)))[self.shape]


@dataclass(frozen=True)
class Trials:
    """Held-out labels: each one's row, its unit in ``truth``, and what the others made of it.

    The weights add up to 1, or are 0 if labels are too few. Trials of one ``block`` are too close
    to count as independent, and those of one ``shape`` are a single piece of evidence.
    """

    rows: np.ndarray
    truth: np.ndarray
    unit: np.ndarray
    nearest_unit: np.ndarray
    probability: np.ndarray
    distance: np.ndarray
    weight: np.ndarray
    block: np.ndarray
    shape: np.ndarray


def compact_blocks(points: np.ndarray, count: int) -> np.ndarray:
    """Each point's block, from 0: the widest direction is halved until there are ``count``."""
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


def held_out_rounds(ridge: Ridge, gaps: Gaps, labels: Labelled) -> list[Evidence]:
    """Rounds in which every shape is held out once: alone, then in blocks, last in halves."""
    rounds = [held_out_groups(ridge, gaps, labels.shape, labels.units)]
    count = int(labels.shape.max()) + 1
    while count > 2:
        count = max(count // BLOCK_GROWTH, 2)
        rounds.append(held_out_groups(ridge, gaps, labels.blocks(count), labels.units))
    return rounds


def matching_weights(
    tried: np.ndarray, labels: np.ndarray, priors: np.ndarray, used: np.ndarray, areas: np.ndarray
) -> np.ndarray:
    """Weights that give the distances ``tried`` the spread of those ``used``, by area.

    Ground farther than any trial is stood for by the farthest trials. A band of distance with too
    few ``labels`` to speak for its ground joins the next nearer one.
    """
    farthest = np.zeros(labels.max() + 1)
    np.maximum.at(farthest, labels, tried)
    farthest = np.sort(farthest[np.unique(labels)])
    least = min(max(LEAST_BAND_LABELS, len(farthest) // 20), len(farthest))
    shares = [0.01, *np.arange(1, DISTANCE_BANDS) / DISTANCE_BANDS]
    wanted = np.quantile(used, shares, weights=areas, method="inverted_cdf")
    # Trials that are farther or nearer than any ground get bands of their own, which hold none.
    edges, upper = [], np.inf
    for edge in np.minimum([*wanted, used.max() * 1.01], farthest[-least])[::-1]:
        if len(np.unique(labels[(tried >= edge) & (tried < upper)])) >= least:
            edges.append(upper := edge)
    edges = edges[::-1]
    band = np.searchsorted(edges, tried, "right")
    ground = np.bincount(np.searchsorted(edges, used, "right"), areas, len(edges) + 1)
    if band.min() > 0:
        ground[1] += ground[0]
    weights = priors * ground[band] / np.bincount(band, priors)[band]
    return weights / weights.sum()


def as_hard_as(weights: np.ndarray, seeming: np.ndarray, on_ground: float) -> np.ndarray:
    """The weights, tilted until the trials seem as easy as the ground does, or as near as is safe.

    Labels that were asked for are harder than most ground, and textbook examples are easier.
    """

    def tilted(tilt: float) -> np.ndarray:
        found = weights * np.exp(tilt * seeming)
        return found / found.sum()

    def misfit(tilt: float) -> float:
        return float(tilted(tilt) @ seeming - on_ground) ** 2

    return tilted(minimize_scalar(misfit, bounds=(-MOST_TILT, MOST_TILT), method="bounded").x)


def held_out_groups(ridge: Ridge, gaps: Gaps, groups: np.ndarray, units: np.ndarray) -> Evidence:
    """What the other labels make of each, when all of its group, from 0, is held out."""
    return _without_own_block(ridge.held_out_by(groups), groups, gaps, units)


def _without_own_block(
    scores: np.ndarray, blocks: np.ndarray, gaps: Gaps, units: np.ndarray
) -> Evidence:
    together, far = blocks[:, None] == blocks, np.float32(np.inf)
    nearest = (ground := np.where(together, far, gaps.ground)).argmin(axis=1)
    # A unit whose labels are all held out has no score, though rounding may leave it a trace.
    own = np.zeros((blocks.max() + 1, scores.shape[1]), dtype=int)
    np.add.at(own, (blocks, units), 1)
    is_taught = (own < own.sum(axis=0))[blocks]
    return Evidence.of(
        np.where(is_taught, scores, UNTAUGHT),
        units,
        nearest_unit=units[nearest],
        distance=ground[np.arange(len(units)), nearest],
        unlikeness=np.where(together, far, gaps.terrain).min(axis=1),
    )
