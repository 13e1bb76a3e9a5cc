"""The outcrops of a map's units that are clearly older or younger than the rest of their unit."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from terrasift.ages.counting import Regions
from terrasift.ages.dating import Dating
from terrasift.ages.fitting import fit_of
from terrasift.ages.parts import OutcropCounts, differs_clearly, outcrop_counts
from terrasift.ages.record import Dated, Fit, Outcrop
from terrasift.ground.parcels.carrying import largest_in_rows
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.sites.region_names import Place, RegionGround, innermost, place_of_region
from terrasift.ground.space.neighbours import connected_patches
from terrasift.inputs.tables.names import Names
from terrasift.novelty.nulls.moved_copies import q_values

NAMING_POINTS = 200


@dataclass(frozen=True)
class _Tested:
    """One outcrop: the parcels in which its unit is the main one, and its place in ``counts``."""

    unit: int
    fit: Fit
    rows: np.ndarray
    counts: OutcropCounts
    place: int


def odd_outcrops(
    dating: Dating,
    units: Regions,
    dated: list[Dated],
    level: float,
    names: Names | None,
) -> tuple[tuple[Outcrop, ...], int]:
    """The largest first, and how many were tested. ``level`` is the false discovery rate.

    Each is judged by the diameters that date its unit.
    """
    ground, parcels = dating.ground, dating.ground.parcels
    is_counted = ground.is_covered & (units.of_sample >= 0)
    pairs = ground.sample_parcel[is_counted], units.of_sample[is_counted]
    shape = len(parcels), units.of_sample.max() + 2
    main_unit = largest_in_rows(coo_array((np.ones(len(pairs[0])), pairs), shape).tocsr())
    is_main = is_counted & (units.of_sample == main_unit[ground.sample_parcel])
    area_km2 = (
        np.bincount(ground.sample_parcel[is_main], minlength=len(parcels)) * ground.sample_km2
    )
    patch = connected_patches(parcels.neighbours, main_unit)

    tested = []
    for each in dated:
        rows = np.flatnonzero(main_unit == each.number)
        if each.fit is None or each.fit.is_inflated or not len(rows):
            continue
        own = np.flatnonzero(units.of_crater == each.number)
        first, stop = np.searchsorted(each.diameters_km, [each.fit.from_km, each.fit.to_km])
        craters = np.bincount(ground.crater_parcel[own[first:stop]], minlength=len(parcels))
        outcrop = np.unique(patch[rows], return_inverse=True)[1]
        counts = outcrop_counts(outcrop, craters[rows], area_km2[rows])
        for i in np.flatnonzero(np.isfinite(counts.p_values)).tolist():
            tested.append(_Tested(each.number, each.fit, rows[outcrop == i], counts, i))

    found = []
    p_values = np.array([each.counts.p_values[each.place] for each in tested])
    for one, q_value in zip(tested, q_values(p_values).tolist(), strict=True):
        if q_value > level:
            continue
        fit, rest = _fits(one, dating)
        if not differs_clearly(fit, rest, dating.chronology):
            continue
        at = _place(parcels, one.rows, names)
        samples = np.flatnonzero(is_main & np.isin(ground.sample_parcel, one.rows))
        cautions = " ".join(dating.cautions(samples))
        found.append(Outcrop(one.unit, at.lon, at.lat, at.name, fit, rest, q_value, cautions))
    return tuple(sorted(found, key=lambda each: -each.fit.area_km2)), len(tested)


def _place(parcels: Parcels, rows: np.ndarray, names: Names | None) -> Place:
    region = RegionGround(
        holds=lambda lon, lat: np.isin(parcels.rows_at(lon, lat), rows),
        area_km2=float(parcels.area_km2[rows].sum()),
        radius_km=parcels.radius_m / 1000,
        size_km=np.radians(parcels.sites.size_deg) * parcels.radius_m / 1000,
    )
    heart = innermost(parcels.points, rows, parcels.neighbours)
    spread = rows[:: len(rows) // NAMING_POINTS + 1]
    middle = parcels.lon[heart], parcels.lat[heart]
    return place_of_region(names, region, middle, parcels.lon[spread], parcels.lat[spread])


def _fits(tested: _Tested, dating: Dating) -> tuple[Fit, Fit]:
    """Of the outcrop, and of the rest of its unit."""
    counts = tested.counts
    craters, area_km2 = int(counts.craters[tested.place]), float(counts.area_km2[tested.place])
    rest, rest_km2 = int(counts.craters.sum()) - craters, float(counts.area_km2.sum()) - area_km2
    how = tested.fit.from_km, tested.fit.to_km, dating.chronology
    return fit_of(craters, area_km2, *how), fit_of(rest, rest_km2, *how)
