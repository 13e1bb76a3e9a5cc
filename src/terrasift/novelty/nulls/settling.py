"""Drawing null planets until each test against chance has its answer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import betaincinv

from terrasift.novelty.nulls.stopping import LOOKS, TAIL, stops_at
from terrasift.runtime.replicates import MOST_REPLICATES, Drawn, Replicates

# Every test draws from this stream of the seed, so that the same fields serve them all.
PLANETS_STREAM = 3


@dataclass(frozen=True)
class PValues:
    """How often so many ``null_planets`` did as well, with a 95% interval.

    NaN is for what was not tested. Those that are ``borderline`` could lie on either side of the
    threshold.
    """

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    null_planets: np.ndarray
    borderline: np.ndarray


@dataclass(frozen=True)
class Drawing:
    """The threshold for p, and the ``count`` of null planets if the user has fixed it.

    Its methods take ``reaches``, by (planet, statistic): 1 where the planet did as well, and else
    0. A statistic that is not tested has NaN.
    """

    level: float
    count: int | None = None

    @property
    def most(self) -> int:
        """The most null planets that may be drawn."""
        return self.count or MOST_REPLICATES

    @property
    def passing_p(self) -> float:
        """The largest p-value that can turn out significant, or 0 if none can."""
        if self.count:
            return self.level if self.level >= 1 / (self.count + 1) else 0
        stops = stops_at(self.level)
        return float(stops.p_values[: stops.passes].max(initial=0))

    def looks(self) -> list[int]:
        """How many have been drawn at each. The first is enough to show where the threshold is."""
        if self.count:
            return [self.count]
        least = 1 / self.passing_p - 1 if self.passing_p else 1
        return [look for look in LOOKS if look >= round(least)]

    def p_values(self, reaches: np.ndarray) -> PValues:
        """Each statistic counts the planets up to its own stop, whatever the others needed."""
        is_tested = ~np.isnan(reaches[0])
        measure = _of_fixed_count if self.count else self._of_own_stop
        found = np.full((len(is_tested), 4), np.nan)
        for column in np.flatnonzero(is_tested):
            found[column] = measure(reaches[:, column])
        value, low, high, null_planets = found.T
        straddles = (low <= self.level) & (high > self.level)
        return PValues(value, low, high, null_planets, straddles & (self.count is None))

    def until_settled(
        self,
        nulls: Replicates,
        reaches_of: Callable[[np.ndarray], np.ndarray],
        cores: int,
        drawn: Drawn | None = None,
        matters: np.ndarray | bool = True,
    ) -> np.ndarray:
        """A row for each null planet, up to the look at which all that ``matters`` has stopped.

        More may have been ``drawn`` by other jobs, and those beyond that look play no part.
        """
        known = dict(drawn or {})
        for look in self.looks():
            results = nulls.first(look, cores, known)
            known |= enumerate(results)
            reaches = reaches_of(results)
            awaited = reaches[:, matters & ~np.isnan(reaches[0])]
            if self.count or all(map(self._has_stopped, awaited.T)):
                break
        return results

    def _has_stopped(self, reaches: np.ndarray) -> bool:
        first, last = stops_at(self.level).span(reaches)
        return first == last

    def _of_own_stop(self, reaches: np.ndarray) -> tuple[float, float, float, int]:
        stops = stops_at(self.level)
        first, last = stops.span(reaches)
        low, high = _interval(self.level, first, last)
        if first == last:
            return stops.p_values[first], low, high, stops.planets[first]
        return float(plain_p_value(reaches)), low, high, len(reaches)


def plain_p_value(reaches: np.ndarray) -> np.ndarray:
    """From all the planets, with the real one counted among them."""
    return (reaches.sum(axis=0) + 1) / (len(reaches) + 1)


@cache
def _interval(level: float, first: int, last: int) -> tuple[float, float]:
    """Most of a study's statistics stop in one of a few ways."""
    return stops_at(level).interval(first, last)


def _of_fixed_count(reaches: np.ndarray) -> tuple[float, float, float, int]:
    """With the exact binomial interval (Clopper and Pearson 1934)."""
    count = len(reaches)
    reached = reaches.sum()
    low = betaincinv(reached, count - reached + 1, TAIL) if reached else 0
    high = betaincinv(reached + 1, count - reached, 1 - TAIL) if reached < count else 1
    return float(plain_p_value(reaches)), low, high, count
