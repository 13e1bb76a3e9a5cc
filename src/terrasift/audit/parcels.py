"""The audit of the map's units: what each parcel looks like, and where that is another unit."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from terrasift.audit.contacts.crossings import UnitsAt
from terrasift.audit.mismatch import largest_areas
from terrasift.audit.options import AuditOptions
from terrasift.audit.overlaps import share_of, unit_shares, whole_parcels
from terrasift.audit.prediction import mapped_units, overlaps_by_area, predict_units
from terrasift.audit.record import Audit, Mismatch
from terrasift.ground.features.record import Features
from terrasift.ground.parcels.descriptors import Column, Family, describe, standard_scores
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.parcels.runs import Runs
from terrasift.ground.parcels.surroundings import Scale
from terrasift.ground.sites.region_names import innermost
from terrasift.ground.space.record import Space
from terrasift.ground.units.record import Units
from terrasift.inputs.maps.geology import open_map
from terrasift.novelty.anomalies.likeness import MOST_UNITS
from terrasift.novelty.cautions import cautions
from terrasift.novelty.comparison import LEAST_UNIT_SITES, compared_units, renumber
from terrasift.novelty.verdicts.sites import independent_places

LEAST_UNIT_PARCELS = 8
# The ground withheld round each parcel covers what its descriptors see. Places see less.
WITHHELD_SITES, WITHHELD_PARCELS, WITHHELD_PLACES = 2, 4, 1.5


def audit_parcels(
    features: Features,
    space: Space,
    parcels: Parcels,
    units: Units,
    options: AuditOptions,
    units_at: UnitsAt | None = None,
) -> Audit:
    """What each parcel and site looks like, and the mismatches. The units are not yet compared.

    ``units_at`` stands in for the map that the options name.
    """
    audit = Audit.empty(len(features), len(parcels), len(units.legend))
    if not units.sites.any():
        return audit
    is_large = np.isin(np.arange(len(units.legend)), audited_units(features, units)[0])
    note = "Listed places lie apart, so no contact was tested, and no unit measured or split."
    audit = replace(
        audit,
        audited=is_large & bool(space.names),
        feature_names=space.names,
        notes=(note,) * features.dem.listed,
    )
    units_at = units_at or open_map(**asdict(options.geology)).units_at
    return _with_prediction(audit, features, parcels, units, options, units_at)


def audited_units(features: Features, units: Units) -> tuple[np.ndarray, np.ndarray]:
    """The units that are large enough, and each counted site's place among them, or -1."""
    counted = np.ones(len(features), dtype=bool)
    if features.dem.listed and features.points is not None:
        width = float(np.radians(features.dem.scale.grid.size_deg))
        counted = independent_places(features.points, width)
    kept = compared_units(units.codes[counted], len(units.legend), LEAST_UNIT_SITES, MOST_UNITS)
    return kept, np.where(counted, renumber(units.codes, kept), -1)


def _with_prediction(
    audit: Audit,
    features: Features,
    parcels: Parcels,
    units: Units,
    options: AuditOptions,
    units_at: UnitsAt,
) -> Audit:
    shares = shares_of_parcels(features, parcels, units, units_at)
    mapped, site_km = mapped_units(shares), features.dem.scale.size_km
    learnt, withhold_km = np.flatnonzero(audit.audited), WITHHELD_PLACES * site_km
    if not features.dem.listed:
        learnt = compared_units(mapped, len(units.legend), LEAST_UNIT_PARCELS, MOST_UNITS)
        withhold_km = max(
            WITHHELD_SITES * site_km, WITHHELD_PARCELS * parcels.size_km * parcels.is_cut
        )
    found, is_alone = predict_units(
        lambda: predictors(features, parcels, options.use),
        points=parcels.points,
        pairs=parcels.neighbours,
        areas=parcels.area_km2,
        shares=shares,
        learnt=learnt,
        withhold=1000 * withhold_km / parcels.radius_m,
        seed=options.seed,
    )
    cover = shares.tocoo()
    audit = replace(
        audit,
        cover=pd.DataFrame({"parcel": cover.row, "unit": cover.col, "share": cover.data}),
        mapped=mapped,
        mapped_share=share_of(shares, mapped),
        by_parcel=found,
        by_site=found.of_sites(parcels.overlap_km2, units.codes),
        overlaps=overlaps_by_area(found, shares, parcels.area_km2, learnt, is_alone),
    )
    if parcels.is_cut and isinstance(runs := parcels.ground, Runs):
        audit = replace(audit, looks_like=replace(runs, parcel=found.unit[runs.parcel]).joined())
    return _with_mismatches(audit, features, parcels, units)


def sites_near_contacts(features: Features, units: Units) -> np.ndarray:
    """Whether a contact or the map's edge may cross each site."""
    pairs, near = features.neighbours, (units.unit_share < 1) & (units.mapped_share > 0)
    differ = units.codes[pairs[:, 0]] != units.codes[pairs[:, 1]]
    near[pairs[near[pairs].any(axis=1) | differ]] = True
    return near


def shares_of_parcels(
    features: Features, parcels: Parcels, units: Units, units_at: UnitsAt
) -> csr_array:
    """How much of each parcel each unit covers."""
    if not parcels.is_cut or not isinstance(parcels.ground, Runs):
        return whole_parcels(units.codes, len(units.legend))
    is_open = (parcels.overlap_km2 @ sites_near_contacts(features, units) > 0) | (parcels.site < 0)
    known = np.where(is_open, -1, units.codes[parcels.site])
    return unit_shares(parcels.ground, known, len(units.legend), units_at)


def predictors(
    features: Features, parcels: Parcels, use: tuple[str, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Each parcel's descriptors and their weights: of the features in ``use``, or else of all.

    Height is left out, as it would stand in for position. Half precision suits a million parcels.
    """
    # A cut parcel gets only smoothed features of sites, so that their squares leave no mark on it.
    site_scales = (Scale.NEAR, Scale.FAR) if parcels.is_cut else (Scale.OWN, Scale.NEAR, Scale.MID)

    def is_wanted(column: Column) -> bool:
        if column.family is not Family.SITE:
            return parcels.is_cut and not use and not column.is_elevation
        is_used = column.measure in use if use else column.measure != "elevation_m"
        return is_used and column.scale in site_scales

    descriptors = describe(parcels).with_site_features(features).where(is_wanted)
    return descriptors.matrix(standard_scores, np.float16), descriptors.weights


def _with_mismatches(audit: Audit, features: Features, parcels: Parcels, units: Units) -> Audit:
    found = audit.by_parcel
    areas, of_site = largest_areas(found, audit.mapped, parcels.neighbours, parcels.overlap_km2)
    listed = []
    for number, keys in enumerate(cautions(of_site, features, units, audit.feature_names), 1):
        own, rows = np.flatnonzero(areas == number), np.flatnonzero(of_site == number)
        middle = innermost(parcels.points, own, parcels.neighbours)
        mismatch = Mismatch(
            rows=rows,
            lon=float(parcels.lon[middle]),
            lat=float(parcels.lat[middle]),
            mapped_as=int(audit.mapped[middle]),
            looks_like=int(found.unit[middle]),
            probability=float(np.average(found.probability[own], weights=parcels.area_km2[own])),
            warnings=" ".join(keys),
        )
        listed.append(mismatch)
    return replace(audit, areas=areas, mismatches=tuple(listed))
