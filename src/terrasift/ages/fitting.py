"""Which diameters date a surface.

All the craters are fitted, unless small and large ones plainly disagree. Then there are three
cases. Old ground has lost small craters, so if the large ones put it in an epoch that the field
tells by their size, they date it. On younger ground the large ones are older craters that show
through, and the small ones date it. And small craters in excess are likely to be secondaries.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, bdtrc

from terrasift.ages.chronology import Chronology
from terrasift.ages.record import Fit

# Fewer craters than this give only a bound.
FEWEST_CRATERS = 4
# Two counts disagree if chance gives as much less often than this, and one is so many times the
# other. Real ground follows no production function more closely than that.
DISAGREE_P, DISAGREE_RATIO = 0.002, 1.5
# Diameters are also compared at this many times the least, if no mark is near.
OWN_SPLIT = 4


@dataclass(frozen=True)
class Count:
    """The diameters, in order, of all the craters of ``least_km`` and more on some ground."""

    diameters_km: np.ndarray
    area_km2: float
    least_km: float

    def between(self, from_km: float, to_km: float = np.inf) -> int:
        """How many are at least the first, and under the second."""
        first, stop = np.searchsorted(self.diameters_km, [from_km, to_km])
        return int(stop - first)


def fit_of(
    craters: int, area_km2: float, from_km: float, to_km: float, chronology: Chronology | None
) -> Fit:
    """With an age, a bound, or neither."""
    ages = np.nan, np.nan, np.nan
    if chronology:
        exposure_km2 = area_km2 * chronology.share_between(from_km, to_km)
        if craters >= FEWEST_CRATERS:
            ages = chronology.model_age(craters, exposure_km2)
        else:
            ages = np.nan, np.nan, chronology.oldest_age(craters, exposure_km2)
    return Fit(from_km, to_km, craters, area_km2, *ages)


def fit_count(
    count: Count, chronology: Chronology, largest_km: float = np.inf
) -> tuple[Fit, Fit | None, Fit | None]:
    """The fit, and those of any smaller and any larger craters that disagree with it."""
    least = max(count.least_km, chronology.diameters_km[0])
    top = min(largest_km, chronology.diameters_km[1])

    def fitted(from_km: float, to_km: float) -> Fit:
        return fit_of(count.between(from_km, to_km), count.area_km2, from_km, to_km, chronology)

    def excess(from_km: float, split_km: float) -> int:
        large_share = chronology.share_between(split_km, top)
        large_share /= chronology.share_between(from_km, top)
        small, large = count.between(from_km, split_km), count.between(split_km, top)
        return excess_of(large, small, large_share)

    marks = {km: epoch for km, epoch in chronology.marks if 1.2 * least < km < top}
    splits = list(marks)
    if OWN_SPLIT * least < min(splits, default=top) / 2:
        splits.insert(0, OWN_SPLIT * least)

    def is_old_by(split_km: float) -> bool:
        if excess(least, split_km) <= 0 or count.between(split_km, top) < FEWEST_CRATERS:
            return False
        epoch = chronology.epoch_at(fitted(split_km, top).age_ga)
        return epoch >= chronology.epochs.index(marks[split_km])

    start = next(filter(is_old_by, reversed(marks)), least)
    if start == least and splits and excess(least, splits[0]) < 0:
        start = splits[0] if count.between(splits[0], top) >= FEWEST_CRATERS else least
    stop = next((km for km in splits if km > start and excess(start, km) > 0), top)
    smaller = fitted(least, start) if start > least else None
    larger = fitted(stop, top) if stop < top else None
    return fitted(start, stop), smaller, larger


def excess_of(first: int, second: int, share: float, ratio: float = DISAGREE_RATIO) -> int:
    """1 if the first count is plainly more than its ``share`` of both, -1 if less, and else 0."""
    total = first + second
    own, other = first * (1 - share), second * share
    if own > ratio * other and bdtrc(first - 1, total, share) < DISAGREE_P / 2:
        return 1
    if other > ratio * own and bdtr(first, total, share) < DISAGREE_P / 2:
        return -1
    return 0
