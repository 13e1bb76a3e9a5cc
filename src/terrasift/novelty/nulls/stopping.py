"""When a test against chance may stop, and the exact p-value and interval of each way to stop.

A test counts the null planets that reach its statistic. At each look it passes if they are plainly
few, and fails if they are plainly many (after Besag and Clifford 1991), or too many for more
planets to be likely to make it pass. The ways to stop are put in order, from the earliest pass to
the earliest failure, and the chance of each is summed exactly (Jennison and Turnbull 1983). So the
p-value and its interval allow for all the looks.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import comb
from scipy.stats import binom, hypergeom

from terrasift.runtime.replicates import MOST_REPLICATES

LOOKS = (39, *range(59, MOST_REPLICATES - 30, 30), MOST_REPLICATES)
# Each end of a 95% interval is wrong at most this often.
TAIL = 0.025
# The risk of a wrong pass is spent as this power of the share of the planets that has been drawn.
SPENDING_POWER = 0.35
# A test is given up if it has less hope than this of passing in the end. That waits for so many
# planets, of which so many would reach a statistic that lay on the threshold. These leave the false
# alarms and the power of a test that always draws them all.
LEAST_HOPE, PATIENT_PLANETS, PATIENT_REACHED = 0.2, 179, 5


@dataclass(frozen=True)
class Stops:
    """Every way for a test to stop, from the least p-value up. The first ``passes`` of them pass.

    Each is after so many ``planets``, of which some ``reached`` the statistic, in one of so many
    ``orders`` that did not stop before.
    """

    planets: np.ndarray
    reached: np.ndarray
    orders: np.ndarray
    passes: int

    @cached_property
    def p_values(self) -> np.ndarray:
        """How often a statistic that is mere chance stops in each way, or in an earlier one."""
        shares = self.orders / comb(self.planets, self.reached) / (self.planets + 1)
        return shares.cumsum().round(12)

    def chances(self, p: float) -> np.ndarray:
        """Of each way, if null planets reach the statistic with the chance ``p``."""
        return _chances(self.orders, self.reached, self.planets, p)

    def span(self, reaches: np.ndarray) -> tuple[int, int]:
        """The first and last ways in which a test may yet stop, which are one if it has stopped.

        ``reaches`` says of each planet so far whether it reached the statistic.
        """
        is_past = self.planets <= len(reaches)
        so_far = reaches.cumsum()[np.minimum(self.planets, len(reaches)) - 1]
        met = np.flatnonzero(is_past & (self.reached == so_far))
        if met.size:
            way = int(met[self.planets[met].argmin()])
            return way, way
        to_come = np.flatnonzero(~is_past)
        return int(to_come[0]), int(to_come[-1])

    def interval(self, first: int, last: int) -> tuple[float, float]:
        """The 95% interval of p, which holds for whichever of these ways the test stops in."""

        def where_rare(ways: slice) -> float:
            return brentq(lambda p: self.chances(p)[ways].sum() - TAIL, 0, 1)

        low = where_rare(slice(first, None)) if first else 0.0
        high = where_rare(slice(last + 1)) if last < len(self.planets) - 1 else 1.0
        return low, high


@cache
def stops_at(level: float) -> Stops:
    """For a test with this threshold for p."""
    passing, failing = [], []
    risk_of_passing = risk_of_failing = 0.0
    orders = np.ones(1)
    for look, batch in zip(LOOKS, np.diff([0, *LOOKS]), strict=True):
        orders = np.convolve(orders, comb(batch, np.arange(batch + 1)))
        reached = np.arange(look + 1)
        chances = _chances(orders, reached, look, level)

        allowed = TAIL * (look / MOST_REPLICATES) ** SPENDING_POWER
        passes = risk_of_passing + chances.cumsum() <= allowed
        waited = min(look / PATIENT_PLANETS, look * level / PATIENT_REACHED, 1)
        fails = risk_of_failing + chances[::-1].cumsum()[::-1] <= TAIL * waited
        if waited == 1:
            fails |= _hope(reached, look, level) < LEAST_HOPE
        fails = ~passes & (fails | (look == MOST_REPLICATES))

        risk_of_passing += chances[passes].sum()
        risk_of_failing += chances[fails].sum()
        ways = np.column_stack([np.full(look + 1, look), reached, orders])
        passing.append(ways[passes & (orders > 0)])
        failing.append(ways[fails & (orders > 0)])
        orders = np.where(passes | fails, 0, orders)
    ways = np.concatenate([*passing, *reversed(failing)])
    return Stops(
        planets=ways[:, 0].astype(int),
        reached=ways[:, 1].astype(int),
        orders=ways[:, 2],
        passes=sum(map(len, passing)),
    )


def _chances(
    orders: np.ndarray, reached: np.ndarray, planets: np.ndarray | int, p: float
) -> np.ndarray:
    return orders * p**reached * (1 - p) ** (planets - reached)


def _hope(reached: np.ndarray, planets: int, level: float) -> np.ndarray:
    """The chance that the count over all the planets would be plainly few, if any p is as likely.

    That is a beta-binomial tail, which is quicker to sum in its hypergeometric form.
    """
    too_many = int(binom.ppf(TAIL, MOST_REPLICATES, level))
    return hypergeom.sf(reached, MOST_REPLICATES + 1, planets + 1, too_many)
