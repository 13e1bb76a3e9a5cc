"""The kinds of terrain within a unit, if it splits more clearly than chance would have it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from terrasift.audit.splitting import (
    held_over_all,
    segmenter_within,
    split_units,
)
from terrasift.clusters.segments import Segmenter
from terrasift.novelty.nulls.planets import NullPlanets
from terrasift.novelty.nulls.settling import PLANETS_STREAM, Drawing, plain_p_value
from terrasift.runtime.replicates import Drawn, Replicates

MOST_KINDS = 4
# Units are compared by how far each lies out among its own null gaps, whose spread is measured
# beforehand on so many planets. A large study needs fewer, as its gaps vary little.
SCALE_PLANETS, SCALE_SITES = (19, 119), 2_000_000
# Evenly graded ground, cut in two, gives halves 3.5 standard deviations apart. Scattered craters
# do as much, and null planets have none. So any planet counts as reaching a gap below this.
LEAST_GAP_SD = 4


@dataclass(frozen=True)
class Kinds:
    """By site, from 1 in each unit and largest first: its ``kind``, and its half of the best split.

    By unit: how many standard deviations apart those ``halves`` are, how often that unit splits as
    clearly on ``null_planets``, and how often any unit does, with its interval. These are NaN for a
    unit with no two parts that are large enough. ``flaws`` are the warnings, if any, for which a
    split that beats chance was set aside.
    """

    kind: np.ndarray
    halves: np.ndarray
    gap_sd: np.ndarray
    p_value: np.ndarray
    p_among_all: np.ndarray
    p_low: np.ndarray
    p_high: np.ndarray
    null_planets: np.ndarray
    borderline: np.ndarray
    flaws: np.ndarray

    @classmethod
    def untried(cls, kind: np.ndarray, units: int) -> "Kinds":
        """With each site's ``kind`` as given, and no unit tested."""
        unknown = np.full((6, units), np.nan)
        return cls(kind, kind, *[*unknown, np.zeros(units, dtype=bool), np.full(units, "", object)])

    def filled(self, found: "Kinds", sites: np.ndarray, units: np.ndarray) -> "Kinds":
        """With what was ``found`` for only these sites and units."""
        every = {name: values.copy() for name, values in vars(self).items()}
        for name, values in vars(found).items():
            every[name][sites if name in ("kind", "halves") else units] = values
        return Kinds(**every)


@dataclass(frozen=True)
class GapScale:
    """By unit, the ``middle`` and ``spread`` of the square roots of its gaps on null planets."""

    middle: np.ndarray | float = 0.0
    spread: np.ndarray | float = 1.0

    @classmethod
    def of(cls, nulls: Replicates, sites: int, cores: int) -> "GapScale":
        """From planets of its own, which are the same for every seed."""
        count = int(np.clip(min(nulls.count, SCALE_SITES / sites), *SCALE_PLANETS))
        usual = np.sqrt(replace(nulls, seed=[0, 10]).first(count, cores))
        middle = np.median(usual, axis=0)
        # Only the upper side counts, as a unit that now and then has no split gives a gap of 0.
        above = np.maximum(usual - middle, 0)
        return cls(middle, np.maximum(np.sqrt(2 * (above**2).mean(axis=0)), 0.05))

    def reaches(self, gaps: np.ndarray, null_gaps: np.ndarray) -> np.ndarray:
        """By (planet, unit): whether any unit of that planet lies as far out. NaN is no split."""
        best = self._scores(null_gaps).max(axis=1)
        is_reached = (best[:, None] >= self._scores(gaps)) | (gaps < LEAST_GAP_SD)
        return np.where(gaps > 0, is_reached, np.nan)

    def _scores(self, gaps: np.ndarray) -> np.ndarray:
        return (np.sqrt(gaps) - self.middle) / self.spread


def kinds_of_units(
    x: np.ndarray,
    units: np.ndarray,
    pairs: np.ndarray,
    null: NullPlanets,
    drawing: Drawing,
    seed: int,
    cores: int,
    drawn: Drawn | None = None,
    whole: tuple[np.ndarray, np.ndarray] | None = None,
) -> Kinds:
    """For ``units`` from 0. A sample has the ``whole`` study's factors, and their stand-ins in it.

    Any ground can be halved, and among many units one will halve well. So a unit is one kind unless
    it splits more clearly than any does on a null planet.
    """
    # The seed draws only the planets that are counted, so every seed estimates the same p-value.
    rng = np.random.default_rng(0)
    segments = segmenter_within(units, pairs).cut(x)
    splits = [split_units(x, units, segments, k, rng) for k in range(2, MOST_KINDS + 1)]
    if whole:
        splits = [held_over_all(*whole, units, k, *split) for k, split in enumerate(splits, 2)]
    halves, gaps = splits[0]
    nulls = null_splits(units, pairs, null, drawing, seed)
    scale = GapScale.of(nulls, len(x), cores) if gaps.max() >= LEAST_GAP_SD else GapScale()

    chance = drawing.until_settled(nulls, partial(scale.reaches, gaps), cores, drawn)
    among_all = drawing.p_values(scale.reaches(gaps, chance))
    is_split = (among_all.value <= drawing.level) & ~among_all.borderline
    kind = np.where(is_split[units], halves, 1)
    # More kinds need every two of them to be as far apart as two halves would have to be.
    for labels, least_gaps in splits[1:]:
        p = drawing.p_values(scale.reaches(np.where(is_split, least_gaps, 0), chance))
        passes = (p.value <= drawing.level) & ~p.borderline
        kind = np.where(passes[units], labels, kind)

    is_tried = gaps > 0
    return Kinds(
        kind=kind,
        halves=halves,
        gap_sd=np.where(is_tried, gaps, np.nan),
        p_value=np.where(is_tried, plain_p_value(chance >= gaps), np.nan),
        p_among_all=among_all.value,
        p_low=among_all.low,
        p_high=among_all.high,
        null_planets=np.where(is_tried, len(chance), np.nan),
        borderline=among_all.borderline,
        flaws=np.full(len(gaps), "", object),
    )


def null_splits(
    units: np.ndarray, pairs: np.ndarray, null: NullPlanets, drawing: Drawing, seed: int
) -> Replicates:
    """On each null planet, how far apart each unit's halves are."""
    arguments = null, units, segmenter_within(units, pairs)
    return Replicates(_null_gaps, arguments, drawing.most, [seed, PLANETS_STREAM])


def _null_gaps(
    null: NullPlanets, units: np.ndarray, segmenter: Segmenter, rng: np.random.Generator
) -> np.ndarray:
    x = null.draw(rng)
    return split_units(x, units, segmenter.cut(x), 2, rng)[1]
