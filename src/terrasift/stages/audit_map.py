"""Audit the map: what each site looks like, how units differ and split, and what contacts show."""

from collections.abc import Callable
from dataclasses import asdict, astuple, replace

import numpy as np

from terrasift.findings.anomalies.likeness import MOST_UNITS
from terrasift.findings.audit import contacts
from terrasift.findings.audit.contact_lines import trace_contacts
from terrasift.findings.audit.kinds import Kinds, kinds_of_units, null_splits
from terrasift.findings.audit.mismatch import is_mismatch, largest_areas
from terrasift.findings.audit.prediction import places_that_overlap, predict_units
from terrasift.findings.audit.unit_distances import UnitDistances, unit_distances
from terrasift.findings.novelty.comparison import LEAST_UNIT_SITES, compared_units, renumber
from terrasift.findings.novelty.judged_sites import independent_places, sampled_rows
from terrasift.findings.novelty.null import NullPlanets
from terrasift.findings.settling import Drawing
from terrasift.ground.sites.footprints import Cells
from terrasift.ground.sites.place_names import innermost, region_name
from terrasift.inputs.maps.geology import open_map
from terrasift.runtime.replicates import Drawn, Replicates
from terrasift.runtime.workers import run_seeded
from terrasift.space.descriptors import descriptors
from terrasift.space.neighbours import pairs_among
from terrasift.stages.cautions import cautions
from terrasift.stages.fit_nulls import fit_nulls
from terrasift.stages.options import AuditOptions
from terrasift.stores.audit import Audit, Contact, Mismatch
from terrasift.stores.features import Features
from terrasift.stores.named_places import names_for
from terrasift.stores.null_field import NullField
from terrasift.stores.space import Space
from terrasift.stores.units import Units

LISTED_AREAS = 25
UnitsAt = Callable[[np.ndarray, np.ndarray], np.ndarray]


def audit_map(
    features: Features,
    space: Space,
    units: Units,
    options: AuditOptions,
    cores: int,
    units_at: UnitsAt | None = None,
    null_field: NullField | None = None,
    drawn: Drawn | None = None,
) -> Audit:
    """For the sites of a DEM. ``units_at`` stands in for the map that the options name.

    Other jobs may have ``drawn`` its null planets.
    """
    audit, is_grid = Audit.empty(len(features), len(units.legend)), not features.dem.listed
    if not units.sites.any():
        return audit
    space, (kept, groups) = space.filled_by_unit(units.codes), _audited(features, units)
    audited = np.isin(np.arange(len(units.legend)), kept) & bool(space.names)
    audit = replace(audit, audited=audited, feature_names=space.names)
    audit = _with_prediction(audit, features, units, options)
    if audited.any():
        null_field = null_field or fit_nulls(features, space, units)
        audit = _with_distances(audit, space, groups, features, null_field, options.seed)
        kinds = find_kinds(features, space, units, options, cores, null_field, drawn)
        audit = replace(audit, kinds=kinds)
    if not is_grid:
        note = "Listed places do not touch, so the audit has no contacts, areas or kinds."
        return replace(audit, notes=(note,))
    units_at = units_at or open_map(**asdict(options.geology)).units_at
    return replace(
        audit, contacts=_contacts(space.persistent, features, units, units_at, options.seed, cores)
    )


def audit_nulls(
    features: Features, space: Space, units: Units, options: AuditOptions, null_field: NullField
) -> Replicates | None:
    """The null planets that ``audit_map`` may need, if any."""
    groups = _audited(features, units)[1]
    if space.factors is None or groups.max() < 0:
        return None
    sites = _to_split(space.filled_by_unit(units.codes), groups, null_field)
    return null_splits(*sites[1:], Drawing(options.p_value, options.replicates), options.seed)


def predictors(features: Features, use: tuple[str, ...]) -> np.ndarray:
    """The descriptors of the chosen features, or else of all but elevation."""
    names = use or [name for name in features.values if name != "elevation_m"]
    return descriptors(np.column_stack([features.values[n] for n in names]), features.neighbours)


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


def _with_prediction(
    audit: Audit, features: Features, units: Units, options: AuditOptions
) -> Audit:
    learnt = np.flatnonzero(audit.audited if audit.audited.any() else units.sites)
    (points, width), pairs = _places(features), features.neighbours
    near = places_that_overlap(points, width) if features.dem.listed else pairs
    found = predict_units(
        predictors(features, options.use), renumber(units.codes, learnt), points, near
    )
    found = replace(found, unit=learnt[found.unit])
    flagged, labels, cells = is_mismatch(found), audit.areas.copy(), features.footprints()
    areas, names = (
        largest_areas(flagged, units.codes, pairs, LISTED_AREAS),
        names_for(features, options.names),
    )
    for number, rows in enumerate(areas, 1):
        labels[rows] = number
    listed = []
    for rows, keys in zip(
        areas, cautions(labels, features, units, audit.feature_names), strict=True
    ):
        assert isinstance(cells, Cells)
        like, heart = int(np.bincount(found.unit[rows]).argmax()), innermost(points, rows, pairs)
        probability = float(found.probability[rows][found.unit[rows] == like].mean())
        place = region_name(names, cells, rows, heart) if names else ""
        mismatch = Mismatch(
            sites=len(rows),
            heart=heart,
            mapped_as=int(units.codes[heart]),
            looks_like=like,
            probability=probability,
            warnings=" ".join(keys),
            place=place,
        )
        listed.append(mismatch)
    return replace(audit, prediction=found, flagged=flagged, areas=labels, mismatches=tuple(listed))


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
    return kinds.filled(found, groups >= 0, kept)


def _contacts(
    x: np.ndarray, features: Features, units: Units, units_at: UnitsAt, seed: int, cores: int
) -> tuple[Contact, ...]:
    """The longest first."""
    ground, pairs = features.footprints(), features.neighbours
    assert isinstance(ground, Cells)
    near = (units.unit_share < 1) & (units.mapped_share > 0)
    near[
        pairs[near[pairs].any(axis=1) | (units.codes[pairs[:, 0]] != units.codes[pairs[:, 1]])]
    ] = True
    traces = sorted(
        trace_contacts(ground, np.flatnonzero(near), units_at), key=lambda t: -t.length_km
    )
    by_units = {(c.first, c.second): c.pairs for c in contacts.crossings_of(pairs, units.codes)}
    across = [by_units.get((trace.first, trace.second), pairs[:0]) for trace in traces]
    contrasts, p_values = np.full((2, len(traces)), np.nan)
    if tested := [i for i, own in enumerate(across) if len(own) >= contacts.LEAST_PAIRS and x.size]:
        steps = contacts.in_steps(x, pairs)
        contrasts[tested] = [contacts.step_size(steps, across[i]) for i in tested]
        tasks = [(x, ground, across[i]) for i in tested]
        p_values[tested] = run_seeded(contacts.p_value, tasks, [seed, 13], cores)
    return tuple(map(Contact, traces, across, contrasts, p_values, contacts.q_values(p_values)))
