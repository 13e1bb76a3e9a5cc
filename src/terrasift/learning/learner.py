"""Every row's unit and the chance that it is right, learnt from the rows that are labelled."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from terrasift.learning.axes import terrain_axes
from terrasift.learning.calibration import Calibration
from terrasift.learning.evidence import UNTAUGHT, Evidence
from terrasift.learning.ridge import Gaps, Places, Ridge, members_of
from terrasift.learning.sampling import sampled_labels
from terrasift.learning.validation import (
    Labelled,
    Trials,
    as_hard_as,
    compact_blocks,
    held_out_rounds,
    matching_weights,
)

# Without nearness, like ground in different units is noise, and many labels hold more of it.
LEAST_NOISE, NOISE_PER_LABEL = 0.3, 1 / 2500
# Ground is unlike every label if it is so many times as far from them, in squared terrain distance,
# as they are from each other, within this range. Two rows drawn at random are 2 apart on average.
UNLIKE_TIMES, UNLIKE_RANGE, FEW_LABELS = 3, (0.6, 1.0), 20
LEAST_TRIED, TRIAL_BLOCKS = 8, 60
BLOCKS, LEAST_BLOCK_ROWS, LEAST_ELSEWHERE = 120, 6, 8
# Scores are rough probabilities. This much is added to each before one is divided by another.
SCORE_FLOOR = 0.02
# A label is contradicted by a plain case for another unit, if there is none for its own.
PLAIN = 0.7
# Few enough for the kernel to stay in the processor's cache.
PAIRS_PER_PASS = 200_000


@dataclass(frozen=True)
class Doubts:
    """What the other labels make of the labelled ``rows``, each without its own group."""

    rows: np.ndarray
    unit: np.ndarray
    probability: np.ndarray
    is_contradicted: np.ndarray


@dataclass(frozen=True)
class Learnt:
    """By row: the likeliest ``unit`` and its ``probability``.

    Where it is wrong, the ``runner_up`` has its share of the chance. ``is_taught`` is by unit.
    ``against_label`` is how many times better that unit explains the terrain than the row's own
    label does, when the label is withheld; it is NaN if its unit has too little ground elsewhere.
    ``doubt`` is the standard error of the log odds of all the probabilities together.
    """

    unit: np.ndarray
    probability: np.ndarray
    runner_up: np.ndarray
    runner_up_share: np.ndarray
    is_taught: np.ndarray
    margin: np.ndarray
    is_unlike: np.ndarray
    label_distance: np.ndarray
    against_label: np.ndarray
    doubt: float
    trials: Trials
    doubts: Doubts | None

    def chance_of(self, units: np.ndarray, rows: np.ndarray | slice = np.s_[:]) -> np.ndarray:
        """The probability of one unit for each row. Those of all the units add up to 1."""
        best = self.probability[rows]
        others = int(self.is_taught.sum()) - 2
        second = np.minimum(self.runner_up_share[rows] * (1 - best), best if others else 1)
        rest = np.where(self.is_taught[units], (1 - best - second) / max(others, 1), 0)
        is_second = units == self.runner_up[rows]
        return np.select([units == self.unit[rows], is_second], [best, second], rest)


def learn(
    values: np.ndarray,
    points: np.ndarray,
    units: np.ndarray,
    *,
    weights: np.ndarray | None = None,
    areas: np.ndarray | None = None,
    is_point: np.ndarray | None = None,
    groups: np.ndarray | None = None,
    withhold: float | None = None,
    least_gap: float = 0.0,
    seed: int = 0,
) -> Learnt:
    """By terrain alone, from descriptors, unit vectors, and ``units`` that count from 0 or are -1.

    The ``weights`` say how much each descriptor counts at first. Labels that are points are
    not crowded out by the others. Rows that one shape labelled share a number in ``groups``.

    Distances are chords of the unit sphere. With ``withhold``, each row is judged without the
    labels of its own block or within that distance of it. Validation counts only held-out labels
    that are ``least_gap`` from the rest.
    """
    areas = np.ones(len(units)) if areas is None else areas
    is_point = np.zeros(len(units), dtype=bool) if is_point is None else is_point
    rows, stands_for = sampled_labels(units, is_point, np.random.default_rng([seed, 21]))
    taught = units[rows]
    places = Places(terrain_axes(values, weights, rows, taught), points)
    del values
    labelled = places[rows]
    is_wanted = (units < 0) | (withhold is not None) | (units >= 0).all()
    gaps = Gaps.to(labelled)(labelled)
    noise = max(LEAST_NOISE, NOISE_PER_LABEL * len(rows))
    ridge = Ridge.fit(gaps.kernel(), taught, int(units.max()) + 1, noise)

    against_label = np.full(len(units), np.nan)
    if withhold is None:
        found = _evidence(places, units, labelled, taught, ridge.weights)
    else:
        found, against_label = _withheld(places, units, rows, ridge, withhold)
    del places

    labels = Labelled(
        rows=rows,
        units=taught,
        points=labelled.points,
        areas=np.where(is_point[rows], areas[rows].mean(), areas[rows]) * stands_for,
        shapes=None if groups is None else _pieces(groups[rows], labelled.points, 2 * least_gap),
    )
    learnt = judged(
        found, ridge, gaps, labels, is_wanted=is_wanted, areas=areas, least_gap=least_gap
    )
    return replace(learnt, against_label=against_label)


def _pieces(shapes: np.ndarray, points: np.ndarray, widest: float) -> np.ndarray:
    """A shape is one piece of evidence, unless it spreads far beyond the ``widest`` landform."""
    pieces = np.zeros(len(shapes), int)
    for own in members_of(np.unique(shapes, return_inverse=True)[1]):
        count = int(points[own].var(axis=0).sum() / (widest + 1e-12) ** 2)
        pieces[own] = pieces.max() + 1 + compact_blocks(points[own], min(count, len(own)))
    return pieces


def judged(
    found: Evidence,
    ridge: Ridge,
    gaps: Gaps,
    labels: Labelled,
    *,
    is_wanted: np.ndarray,
    areas: np.ndarray,
    least_gap: float = 0.0,
    by_unit: bool = False,
) -> Learnt:
    """What a fit has found, with the probabilities that its held-out labels bear out."""
    is_taught = ridge.targets.sum(axis=0) > 0
    rounds = held_out_rounds(ridge, gaps, labels)
    calibration, trials = _validated(
        rounds=rounds,
        labels=labels,
        wanted=found[is_wanted],
        areas=areas[is_wanted],
        least_gap=least_gap,
        unit_count=len(is_taught) if by_unit else None,
    )
    doubts = None
    if labels.shapes is not None:
        others = rounds[0]
        chance = calibration(others)
        is_ruled_out = (chance >= PLAIN) & (others.own_score < SCORE_FLOOR)
        # The only label of a unit has nothing to speak for it.
        is_ruled_out &= (others.own_score > UNTAUGHT) & (others.unit != labels.units)
        is_ruled_out &= trials.weight.any() & ~np.asarray(labels.is_settled)
        doubts = Doubts(labels.rows, others.unit, chance, is_contradicted=is_ruled_out)
    count = int(is_taught.sum())
    second = np.maximum(found.score - found.margin, 0)
    rest = np.maximum(found.score, 0) * (1 / np.maximum(found.share, 1e-9) - 1)
    runner_up_share = (second + SCORE_FLOOR) / (rest + SCORE_FLOOR * max(count - 1, 1))
    return Learnt(
        unit=found.unit,
        probability=calibration(found),
        runner_up=found.runner_up,
        runner_up_share=np.minimum(runner_up_share, 1) if count > 2 else np.ones(len(rest)),
        is_taught=is_taught,
        margin=found.margin,
        is_unlike=found.unlikeness > _most_unlikeness(gaps),
        label_distance=found.distance,
        against_label=np.full(len(rest), np.nan),
        doubt=calibration.doubt,
        trials=trials,
        doubts=doubts,
    )


def _validated(
    *,
    rounds: list[Evidence],
    labels: Labelled,
    wanted: Evidence,
    areas: np.ndarray,
    least_gap: float,
    unit_count: int | None,
) -> tuple[Calibration, Trials]:
    """The calibration for the ``wanted`` ground of these ``areas``, and the trials behind it."""
    tried, label = Evidence.joined(rounds), np.tile(np.arange(len(labels.rows)), len(rounds))
    is_counted = np.isfinite(tried.distance) & (tried.distance >= least_gap)
    is_counted &= ~np.broadcast_to(labels.is_settled, len(labels.rows))[label]
    tried, label = tried[is_counted], label[is_counted]
    shape = labels.shape[label]
    calibration, weights = Calibration.assumed(labels.points), np.zeros(len(label))
    if _is_testable(labels.units[label], shape):
        weights = matching_weights(
            tried.distance, shape, labels.areas[label], wanted.distance, areas
        )
        seeming, on_ground = calibration(tried), np.average(calibration(wanted), weights=areas)
        effective = 1 / (np.bincount(shape, weights) ** 2).sum()
        is_right = tried.unit == labels.units[label]
        calibration = calibration.fitted(tried, is_right, weights, effective, on_ground, unit_count)
        weights = as_hard_as(weights, seeming, on_ground)
    return calibration, Trials(
        rows=labels.rows[label],
        truth=labels.units[label],
        unit=tried.unit,
        nearest_unit=tried.nearest_unit,
        probability=calibration(tried),
        distance=tried.distance,
        weight=weights,
        block=labels.blocks(TRIAL_BLOCKS)[label],
        shape=shape,
    )


def _is_testable(units: np.ndarray, shapes: np.ndarray) -> bool:
    """A unit's only shape always fails when it is held out, and with one unit none can."""
    by_unit = np.bincount(units[np.unique(shapes, return_index=True)[1]])
    repeated = by_unit[by_unit > 1].sum()
    return bool(repeated >= max(LEAST_TRIED, by_unit.sum() / 2) and (by_unit > 0).sum() > 1)


def _most_unlikeness(gaps: Gaps) -> float:
    """The squared distance in terrain beyond which ground is unlike every label."""
    to_most_alike = np.where(np.eye(len(gaps.terrain), dtype=bool), np.inf, gaps.terrain).min(
        axis=1
    )
    # A few labels are mostly typical ground, and understate how much each unit varies.
    least = np.interp(FEW_LABELS / len(to_most_alike), (0, 1), UNLIKE_RANGE)
    return float(np.clip(UNLIKE_TIMES * np.median(to_most_alike), least, UNLIKE_RANGE[1]))


def _evidence(
    places: Places,
    own: np.ndarray,
    labelled: Places,
    taught: np.ndarray,
    weights: np.ndarray,
) -> Evidence:
    step, parts = max(PAIRS_PER_PASS // len(labelled), 64), []
    weights, is_untaught = weights.astype(np.float32), ~np.isin(range(weights.shape[1]), taught)
    chords, nearest = KDTree(labelled.points).query(places.points)
    gaps_from = Gaps.to(labelled, on_ground=False)
    for part in (slice(start, start + step) for start in range(0, len(places), step)):
        gaps = gaps_from(places[part])
        scores = gaps.kernel() @ weights
        scores[:, is_untaught] = UNTAUGHT
        found = Evidence.of(
            scores,
            own[part],
            nearest_unit=taught[nearest[part]],
            distance=chords[part].astype(np.float32),
            unlikeness=gaps.terrain.min(axis=1),
        )
        parts.append(found)
    return Evidence.joined(parts)


def _withheld(
    places: Places,
    units: np.ndarray,
    rows: np.ndarray,
    ridge: Ridge,
    buffer: float,
) -> tuple[Evidence, np.ndarray]:
    """Each block's evidence from the labels clear of it, and the odds against each row's label."""
    count = min(int(np.clip(len(units) // LEAST_BLOCK_ROWS, 2, BLOCKS)), len(units))
    blocks, labelled = members_of(compact_blocks(places.points, count)), places[rows]
    sizes, parts = np.bincount(units[units >= 0]), []
    row_size = sizes / np.maximum(np.bincount(units[rows]), 1)
    odds = np.full(len(units), np.nan)
    for own in blocks:
        chords = KDTree(places.points[own]).query(
            labelled.points, distance_upper_bound=buffer + 1e-12
        )
        is_kept = np.isinf(chords[0])
        if not is_kept.any():
            # With nothing left to learn from, the commonest unit is as good a guess as any.
            parts.append(Evidence.of_nothing(len(own), int(sizes.argmax())))
            continue
        weights, taught = ridge.weights_without(np.flatnonzero(~is_kept)), units[rows[is_kept]]
        found = _evidence(places[own], units[own], labelled[is_kept], taught, weights[is_kept])
        parts.append(found)
        kept = np.bincount(taught, minlength=len(sizes))
        is_testable = (units[own] >= 0) & ((kept * row_size)[units[own]] >= LEAST_ELSEWHERE)
        best, mapped = (np.maximum(s, 0) + SCORE_FLOOR for s in (found.score, found.own_score))
        odds[own] = np.where(
            is_testable, best / mapped * kept[units[own]] / kept[found.unit], np.nan
        )
    return Evidence.joined(parts)[np.argsort(np.concatenate(blocks))], odds
