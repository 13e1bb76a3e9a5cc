"""How often held-out labels were got right: in all, by unit, and by stated probability."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import expit, logit, stdtrit

from terrasift.learning.validation import Trials

LEAST_BLOCKS, LEAST_LABELS, RESAMPLES = 5, 8, 1000
PERCENT_BANDS = ((0, 49), (50, 69), (70, 89), (90, 100))


@dataclass(frozen=True)
class Accuracy:
    """``overall`` is the share right with its 95% interval, beside that of the ``nearest_label``.

    ``is_plainly_different`` if the gap between the two is more than chance is likely to give.

    ``confusion`` has shares by label and then by prediction. ``bands`` has each range of stated
    probability in percent, its share of the ground, and its accuracy.
    """

    overall: tuple[float, float, float]
    nearest_label: float
    is_plainly_different: bool
    by_unit: pd.DataFrame
    confusion: np.ndarray
    bands: list[tuple[int, int, float, float]]


def held_out_accuracy(trials: Trials, unit_count: int, rng: np.random.Generator) -> Accuracy | None:
    """None if the labels lie in too few blocks. So is a unit's accuracy NaN."""
    if len(np.unique(trials.block[trials.weight > 0])) < LEAST_BLOCKS:
        return None
    weights, is_right = trials.weight, trials.unit == trials.truth
    tried, hits = np.zeros((2, trials.block.max() + 1, unit_count))
    np.add.at(tried, (trials.block, trials.truth), weights)
    np.add.at(hits, (trials.block, trials.truth), weights * is_right)
    confusion = np.zeros((unit_count, unit_count))
    np.add.at(confusion, (trials.truth, trials.unit), weights)
    blocks, called = (tried > 0).sum(axis=0), confusion.sum(axis=0)
    is_scored = blocks >= LEAST_BLOCKS
    by_shape = np.zeros((trials.shape.max() + 1, unit_count))
    np.add.at(by_shape, (trials.shape, trials.truth), weights)
    by_unit = pd.DataFrame(
        [
            _share(hits[:, unit], tried[:, unit], by_shape[:, unit], rng)
            if is_scored[unit]
            else [np.nan] * 3
            for unit in range(unit_count)
        ],
        columns=["accuracy", "accuracy_low", "accuracy_high"],
    )
    by_unit["precision"] = confusion.diagonal() / np.where(is_scored & (called > 0), called, np.nan)
    by_nearest = np.bincount(
        trials.truth, weights * (trials.nearest_unit == trials.truth), unit_count
    )
    by_unit["nearest_label_accuracy"] = by_nearest / np.where(is_scored, tried.sum(axis=0), np.nan)
    by_unit.insert(0, "blocks", blocks)
    percent, bands = np.rint(100 * trials.probability), []
    for least, most in PERCENT_BANDS:
        band = weights * ((percent >= least) & (percent <= most))
        if total := float(band.sum()):
            bands.append((least, most, total, float(band[is_right].sum()) / total))
    return Accuracy(
        overall=_share(hits.sum(axis=1), tried.sum(axis=1), by_shape.sum(axis=1), rng),
        nearest_label=float(weights[trials.nearest_unit == trials.truth].sum()),
        is_plainly_different=_differs_from_nearest(trials),
        by_unit=by_unit,
        confusion=confusion,
        bands=bands,
    )


def expected_accuracy(
    probability: np.ndarray, areas: np.ndarray, doubt: float
) -> tuple[float, float, float]:
    """The share of some ground that should be right, and its 95% interval."""
    moves = 1.96 * doubt * np.array([[0], [-1], [1]])
    middle, low, high = (expit(logit(probability) + moves) @ areas / areas.sum()).tolist()
    return middle, low, high


def accuracy_by_distance(
    trials: Trials, chords: np.ndarray, probability: np.ndarray, areas: np.ndarray, radius_km: float
) -> pd.DataFrame:
    """For ground at these ``chords`` from the labels, in bands of about a quarter of it each.

    A band has its ``share`` of the ground and the ``expected`` accuracy there. Where enough
    ``labels`` were held out at its distances, it has their ``accuracy``, and the baseline's.
    """
    names = ["from_km", "to_km", "share", "expected", "labels", "accuracy", "nearest_label"]
    if not len(chords):
        return pd.DataFrame(columns=names)
    used, tried = (
        2 * radius_km * np.arcsin(np.minimum(c / 2, 1)) for c in (chords, trials.distance)
    )
    quartiles = np.quantile(used, [0.25, 0.5, 0.75], weights=areas, method="inverted_cdf")
    edges, rows = np.unique([0, *(float(f"{km:.2g}") for km in quartiles), np.inf]), []
    for near, far in pairwise(edges):
        if (ground := areas * ((used >= near) & (used < far))).any():
            weights = trials.weight * ((tried >= near) & (tried < far))
            labels = len(np.unique(trials.rows[weights > 0]))
            right = [
                weights @ (told == trials.truth) / weights.sum()
                if labels >= LEAST_LABELS
                else np.nan
                for told in (trials.unit, trials.nearest_unit)
            ]
            expected = ground @ probability / ground.sum()
            rows.append([near, far, ground.sum() / areas.sum(), expected, labels, *right])
    return pd.DataFrame(rows, columns=names)


def _differs_from_nearest(trials: Trials) -> bool:
    """By a paired test in which each block of labels counts once.

    It is at 1%, as a learner's constants may be the best of several on these same labels.
    """
    gains = (trials.unit == trials.truth).astype(float) - (trials.nearest_unit == trials.truth)
    gain = trials.weight @ gains
    strays = np.bincount(trials.block, trials.weight * (gains - gain))
    blocks = len(np.unique(trials.block[trials.weight > 0]))
    error = np.sqrt(strays @ strays * blocks / (blocks - 1))
    return bool(abs(gain) > stdtrit(blocks - 1, 0.995) * error)


def _share(
    hits: np.ndarray, tried: np.ndarray, by_shape: np.ndarray, rng: np.random.Generator
) -> tuple[float, float, float]:
    """The share right over all blocks, and its 95% interval from resampling them.

    A few blocks that all agree would give it no width, so it is at least Wilson's for the shapes.
    """
    hits, tried = hits[tried > 0], tried[tried > 0]
    draws = rng.integers(len(tried), size=(RESAMPLES, len(tried)))
    low, high = np.quantile(hits[draws].sum(axis=1) / tried[draws].sum(axis=1), [0.025, 0.975])
    share = float(hits.sum() / tried.sum())
    spread = 1.96**2 * (by_shape**2).sum() / by_shape.sum() ** 2
    middle = (share + spread / 2) / (1 + spread)
    half = np.sqrt(spread * max(share * (1 - share), 0) + spread**2 / 4) / (1 + spread)
    return share, float(min(low, middle - half)), float(max(high, middle + half))
