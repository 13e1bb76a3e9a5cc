"""Drawing null planets until it is settled on which side of its threshold each p-value lies.

Each look has an exact binomial interval (Clopper and Pearson 1934), and the looks share the 5% risk
equally. So the interval holds at whichever look the drawing stops.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from terrasift.runtime.replicates import MOST_REPLICATES, Drawn, Replicates

# The second is the first at which a result that no null planet reaches can pass at 0.05.
LOOKS = (39, 119, 249, 499, MOST_REPLICATES)
RISK = 0.05
# Every test draws from this stream of the seed, so that the same fields serve them all.
PLANETS_STREAM = 3


@dataclass(frozen=True)
class PValues:
    """How often null planets did as well, with a 95% interval. NaN is for what was not tested.

    Those that are ``borderline`` could lie on either side of the threshold.
    """

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    borderline: np.ndarray


@dataclass(frozen=True)
class Drawing:
    """The threshold for p, and the ``count`` of null planets if the user has fixed it."""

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
        reached = np.arange(MOST_REPLICATES + 1)
        return float((self._interval(reached, MOST_REPLICATES)[1] <= self.level).mean())

    def looks(self) -> list[int]:
        """How many have been drawn at each. The first is enough to show where the threshold is."""
        if self.count:
            return [self.count]
        least = 1 / self.passing_p - 1 if self.passing_p else 1
        return [look for look in LOOKS if look >= round(least)]

    def p_values(self, reached: np.ndarray, null_planets: int) -> PValues:
        """From how many of them ``reached`` each statistic."""
        low, high = self._interval(reached, null_planets)
        straddles = (low <= self.level) & (high > self.level)
        return PValues(
            value=(reached + 1) / (null_planets + 1),
            low=low,
            high=high,
            borderline=straddles & (self.count is None),
        )

    def until_settled(
        self,
        nulls: Replicates,
        count_reached: Callable[[np.ndarray], np.ndarray],
        cores: int,
        drawn: Drawn | None = None,
        matters: np.ndarray | bool = True,
    ) -> tuple[np.ndarray, PValues]:
        """A row for each null planet up to the look that settles all that ``matters``, and the p.

        More may have been ``drawn`` by other jobs, and those beyond that look play no part.
        """
        for look in self.looks():
            results = nulls.first(look, cores, drawn)
            drawn = {**(drawn or {}), **dict(enumerate(results))}
            found = self.p_values(count_reached(results), look)
            if not (found.borderline & matters).any():
                break
        return results, found

    def _interval(self, reached: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        tail = RISK / 2 / (1 if self.count else len(LOOKS))
        low = betaincinv(reached, count - reached + 1, tail)
        high = betaincinv(reached + 1, count - reached, 1 - tail)
        return np.where(reached == 0, 0, low), np.where(reached == count, 1, high)
