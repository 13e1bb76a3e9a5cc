"""Audit the map: what each parcel looks like, how units differ and split, and its contacts."""

from dataclasses import asdict, astuple, replace

import numpy as np

from terrasift.findings.anomalies.likeness import MOST_UNITS
from terrasift.findings.audit.crossings import UnitsAt
from terrasift.findings.audit.kinds import Kinds, kinds_of_units, null_splits
from terrasift.findings.audit.unit_distances import UnitDistances, unit_distances
from terrasift.findings.novelty.comparison import LEAST_UNIT_SITES, compared_units, renumber
from terrasift.findings.novelty.judged_sites import independent_places, sampled_rows
from terrasift.findings.novelty.null import NullPlanets
from terrasift.findings.settling import Drawing
from terrasift.findings.standing import DISQUALIFYING
from terrasift.inputs.maps.geology import open_map
from terrasift.runtime.replicates import Drawn, Replicates
from terrasift.space.neighbours import pairs_among
from terrasift.stages.audit_contacts import tested_contacts
from terrasift.stages.audit_parcels import with_prediction
from terrasift.stages.cautions import cautions
from terrasift.stages.fit_nulls import fit_nulls
from terrasift.stages.options import AuditOptions
from terrasift.stores.audit import Audit
from terrasift.stores.features import Features
from terrasift.stores.null_field import NullField
from terrasift.stores.parcels import Parcels, parcels_of_sites
from terrasift.stores.space import Space
from terrasift.stores.units import Units


def audit_map(
    features: Features,
    space: Space,
    units: Units,
    options: AuditOptions,
    cores: int,
    units_at: UnitsAt | None = None,
    null_field: NullField | None = None,
    drawn: Drawn | None = None,
    parcels: Parcels | None = None,
) -> Audit:
    """For the sites of a DEM. ``units_at`` stands in for the map that the options name.

    Other jobs may have ``drawn`` its null planets. Without ``parcels``, the sites serve as them.
    """
    parcels = parcels or parcels_of_sites(features)
    audit = Audit.empty(len(features), len(parcels), len(units.legend))
    if not units.sites.any():
        return audit
    space, (kept, groups) = space.filled_by_unit(units.codes), _audited(features, units)
    audited = np.isin(np.arange(len(units.legend)), kept) & bool(space.names)
    audit = replace(audit, audited=audited, feature_names=space.names)
    units_at = units_at or open_map(**asdict(options.geology)).units_at
    audit = with_prediction(audit, features, parcels, units, options, units_at)
    if audited.any():
        null_field = null_field or fit_nulls(features, space, units)
        audit = _with_distances(audit, space, groups, features, null_field, options.seed)
        kinds = find_kinds(features, space, units, options, cores, null_field, drawn)
        # A unit with no two parts to compare is not known to be of one kind.
        is_tried = np.append(~np.isnan(kinds.gap_sd), False)[units.codes]
        audit = replace(audit, kinds=replace(kinds, kind=kinds.kind * is_tried))
    if features.dem.listed:
        note = "Listed places do not touch, so the audit has no contacts, areas or kinds."
        return replace(audit, notes=(note,))
    contacts = tested_contacts(features, parcels, units, units_at, options.seed, cores)
    return replace(audit, contacts=contacts)


def audit_nulls(
    features: Features, space: Space, units: Units, options: AuditOptions, null_field: NullField
) -> Replicates | None:
    """The null planets that ``audit_map`` may need, if any."""
    groups = _audited(features, units)[1]
    if space.factors is None or groups.max() < 0:
        return None
    sites = _to_split(space.filled_by_unit(units.codes), groups, null_field)
    return null_splits(*sites[1:], Drawing(options.p_value, options.replicates), options.seed)


def _audited(features: Features, units: Units) -> tuple[np.ndarray, np.ndarray]:
    """The units that are large enough, and each counted site's place among them, or -1."""
    counted = np.ones(len(features), dtype=bool)
    if features.dem.listed:
        counted = independent_places(*_places(features))
    kept = compared_units(units.codes[counted], len(units.legend), LEAST_UNIT_SITES, MOST_UNITS)
    return kept, np.where(counted, renumber(units.codes, kept), -1)


def _to_split(
    space: Space, groups: np.ndarray, null_field: NullField
) -> tuple[np.ndarray, np.ndarray, np.ndarray, NullPlanets]:
    """The audited units' sites: their factors, units, neighbours and null planets."""
    x, rows = space.persistent, np.flatnonzero(groups >= 0)
    null = NullPlanets(x[rows], groups[rows], None, long_tailed=True, field=null_field.at(rows))
    return x[rows], groups[rows], pairs_among(space.neighbours, rows), null


def _places(features: Features) -> tuple[np.ndarray, float]:
    assert features.points is not None
    return features.points, float(np.radians(features.dem.scale.grid.size_deg))


def _with_distances(
    audit: Audit,
    space: Space,
    groups: np.ndarray,
    features: Features,
    null_field: NullField,
    seed: int,
) -> Audit:
    """``groups`` number the audited units from 0."""
    rng, kept = np.random.default_rng([seed, 12]), np.flatnonzero(audit.audited)
    rows = sampled_rows(groups, None, 0, rng)
    x, field = space.x, null_field.at(rows, space.leading) if space.leading else None
    # Single sites are compared in other features than the field's.
    field = field or NullPlanets(x[rows], groups[rows], _places(features)[0][rows], True).field
    matrices = np.array(astuple(audit.distances))
    matrices[:, kept[:, None], kept] = astuple(unit_distances(x[rows], groups[rows], field, rng))
    return replace(audit, distances=UnitDistances(*matrices))


def find_kinds(
    features: Features,
    space: Space,
    units: Units,
    options: AuditOptions,
    cores: int,
    null_field: NullField,
    drawn: Drawn | None = None,
) -> Kinds:
    """The kinds of terrain in each unit that is large enough."""
    kept, groups = _audited(features, units)
    kinds = Kinds.untried((groups >= 0).astype(int), len(units.legend))
    if not len(space.neighbours):
        return kinds
    drawing, sites = (
        Drawing(options.p_value, options.replicates),
        _to_split(space, groups, null_field),
    )
    found = kinds_of_units(*sites, drawing, options.seed, cores, drawn)
    return without_flawed_splits(kinds.filled(found, groups >= 0, kept), features, units, space)


def without_flawed_splits(kinds: Kinds, features: Features, units: Units, space: Space) -> Kinds:
    """A unit is one kind if any of its kinds follows a flaw of the DEM."""
    kind, flaws = kinds.kind.copy(), kinds.flaws.copy()
    for code in np.unique(units.codes[kind > 1]):
        own = units.codes == code
        warned = cautions(kind * own, features, units, space.names)
        if said := [key for key in DISQUALIFYING if any(key in keys for keys in warned)]:
            kind[own], flaws[code] = kind[own].clip(max=1), " ".join(said)
    return replace(kinds, kind=kind, flaws=flaws)
