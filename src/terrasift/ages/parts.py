"""Parts of a region that differ in age: the extremes of a cluster, and the outcrops of a unit."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, xlogy

from terrasift.ages.chronology import Chronology
from terrasift.ages.fitting import excess_of, fit_of
from terrasift.ages.record import Fit

# A region is cut into blocks that would hold about so many craters each.
CRATERS_PER_BLOCK, FEWEST_BLOCKS = 20, 4
# Of several ages: its oldest quarter has so many times the craters of its youngest.
SPREAD_RATIO = 2.5
# An outcrop must have so many times the craters of the rest of its unit, or as many times fewer.
OUTCROP_RATIO = 2.0
# It is tested if it would hold so many at the unit's density. Then none at all would be telling.
FEWEST_EXPECTED = 8


def extremes_of(
    sample_block: np.ndarray, crater_block: np.ndarray, fit: Fit, chronology: Chronology | None
) -> tuple[Fit, ...]:
    """A region's youngest and oldest quarters, or nothing if they do not plainly differ.

    Half of the craters choose the blocks and the other half date them, and then the halves change
    places. So a block that is sparse by luck does not look young.
    """
    blocks, samples = np.unique(sample_block, return_counts=True)
    if len(blocks) < FEWEST_BLOCKS:
        return ()
    place = np.searchsorted(blocks, crater_block).clip(max=len(blocks) - 1)
    place = place[blocks[place] == crater_block]
    halves = [np.bincount(place[start::2], minlength=len(blocks)) for start in (0, 1)]
    shares = samples / samples.sum()
    craters, ground = np.zeros(2, int), np.zeros(2)
    for choosing, dating in (halves, halves[::-1]):
        # Slivers at the region's edge have few craters, and are drawn toward the mean.
        order = np.argsort((choosing + 2) / (shares * choosing.sum() + 2), kind="stable")
        middles = shares[order].cumsum() - shares[order] / 2
        quarters = order[middles <= 0.25], order[middles >= 0.75]
        craters += [dating[quarter].sum() for quarter in quarters]
        ground += [shares[quarter].sum() / 2 for quarter in quarters]
    young, old = craters.tolist()
    if not ground.all() or excess_of(old, young, ground[1] / ground.sum(), SPREAD_RATIO) <= 0:
        return ()
    return tuple(
        fit_of(count, share * fit.area_km2, fit.from_km, fit.to_km, chronology)
        for count, share in zip((young, old), ground.tolist(), strict=True)
    )


@dataclass(frozen=True)
class OutcropCounts:
    """For each outcrop of a unit. ``p_values`` are NaN for those too small to test."""

    craters: np.ndarray
    area_km2: np.ndarray
    p_values: np.ndarray


def outcrop_counts(outcrop: np.ndarray, craters: np.ndarray, area_km2: np.ndarray) -> OutcropCounts:
    """From each parcel of one unit: its outcrop, counted from 0, its craters and its area.

    Each is tested against the rest by the deviance of their counts. Craters cluster, so that is
    divided by how much more than Poisson's the counts vary between the parcels of one outcrop.
    """
    own, own_km2 = np.bincount(outcrop, craters), np.bincount(outcrop, area_km2)
    total = own.sum()
    expected = total * own_km2 / own_km2.sum()
    within = (own / own_km2)[outcrop] * area_km2
    has_craters = within > 0
    freedom = has_craters.sum() - np.count_nonzero(own)
    scatter = ((craters - within)[has_craters] ** 2 / within[has_craters]).sum()
    dispersion = max(scatter / max(freedom, 1), 1)
    # The largest outcrop is the unit, if the rest is less than it.
    is_tested = (expected >= FEWEST_EXPECTED) & (own_km2 <= own_km2.sum() / 2)
    p_values = np.full(len(own), np.nan)
    found, due = own[is_tested], expected[is_tested]
    deviance = xlogy(found, found / due) + xlogy(total - found, (total - found) / (total - due))
    p_values[is_tested] = 2 * ndtr(-np.sqrt(np.maximum(2 * deviance, 0) / dispersion))
    return OutcropCounts(own.astype(int), own_km2, p_values)


def differs_clearly(fit: Fit, rest: Fit, chronology: Chronology | None) -> bool:
    """Whether a significant difference is also large, and puts the two in different epochs."""
    low, high = sorted([fit.density, rest.density])
    if high < OUTCROP_RATIO * low:
        return False
    if chronology is None:
        return True
    ages = [each.high_ga if np.isnan(each.age_ga) else each.age_ga for each in (fit, rest)]
    return chronology.epoch_at(ages[0]) != chronology.epoch_at(ages[1])
