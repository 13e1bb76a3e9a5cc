"""Audit the map: what each site looks like, how units differ and split, and what contacts show."""

from collections.abc import Callable
from dataclasses import asdict, replace

import numpy as np

from terrasift.findings.anomalies.likeness import LEAST_UNIT_SITES
from terrasift.findings.anomalies.search import FACTORS
from terrasift.findings.audit import contacts
from terrasift.findings.audit.contact_lines import trace_contacts
from terrasift.findings.audit.descriptors import descriptors
from terrasift.findings.audit.kinds import Kinds, kinds_of_units, null_splits
from terrasift.findings.audit.mismatch import is_mismatch, largest_areas
from terrasift.findings.audit.prediction import places_that_overlap, predict_units
from terrasift.findings.audit.unit_distances import UnitDistances, unit_distances
from terrasift.findings.novelty.comparison import compared_units, renumber
from terrasift.findings.novelty.judged_sites import independent_places, sampled_rows
from terrasift.findings.novelty.null import NullPlanets
from terrasift.ground.sites.footprints import Cells
from terrasift.ground.sites.place_names import innermost, region_name
from terrasift.inputs.maps.geology import open_map
from terrasift.runtime.replicates import Drawn, Replicates
from terrasift.runtime.workers import run_seeded
from terrasift.space.factors import persistent_factors
from terrasift.stages.cautions import cautions
from terrasift.stages.named_places import names_for
from terrasift.stages.options import AuditOptions
from terrasift.stages.scaled_features import filled_by_unit, scaled_features
from terrasift.stores.audit import Audit, Contact, Mismatch
from terrasift.stores.features import Features
from terrasift.stores.units import Units

MOST_UNITS, LISTED_AREAS = 200, 25
UnitsAt = Callable[[np.ndarray, np.ndarray], np.ndarray]


def audit_map(
    features: Features,
    units: Units,
    options: AuditOptions,
    cores: int,
    units_at: UnitsAt | None = None,
    drawn: Drawn | None = None,
) -> Audit:
    """For the sites of a DEM. ``units_at`` stands in for the map that the options name.

    Other jobs may have ``drawn`` its null planets.
    """
    audit, is_grid = Audit.empty(len(features), len(units.legend)), not features.dem.listed
    if not units.sites.any():
        return audit
    (names, x), (kept, groups) = _factors(features, units, options), _audited(features, units)
    audited = np.isin(np.arange(len(units.legend)), kept) & bool(x.size)
    audit = replace(audit, audited=audited, feature_names=names)
    audit = _with_prediction(audit, features, units, options)
    if audited.any():
        audit = _with_units(audit, x, groups, features, units, options, cores, drawn)
    if not is_grid:
        note = "Listed places do not touch, so the audit has no contacts, areas or kinds."
        return replace(audit, notes=(note,))
    units_at = units_at or open_map(**asdict(options.geology)).units_at
    return replace(audit, contacts=_contacts(x, features, units, units_at, options.seed, cores))


def audit_nulls(features: Features, units: Units, options: AuditOptions) -> Replicates | None:
    """The null planets that ``audit_map`` needs, if any."""
    if not (units.sites.any() and len(features.neighbours)):
        return None
    x, groups = _factors(features, units, options)[1], _audited(features, units)[1]
    if not (x.size and len(every := np.flatnonzero(groups >= 0))):
        return None
    null = _null(x, groups, features, every, np.random.default_rng([options.seed, 12]))
    return null_splits(
        groups[every], _pairs(features, every), null, options.replicates, options.seed
    )


def predictors(features: Features, use: tuple[str, ...]) -> np.ndarray:
    """The descriptors of the chosen features, or else of all but elevation."""
    names = use or [name for name in features.values if name != "elevation_m"]
    return descriptors(np.column_stack([features.values[n] for n in names]), features.neighbours)


def _factors(
    features: Features, units: Units, options: AuditOptions
) -> tuple[tuple[str, ...], np.ndarray]:
    """The features that are used, and each site's persistent factors of them."""
    scaling, x, _ = scaled_features(features, options.scaling, for_regions=not features.dem.listed)
    x = filled_by_unit(x, scaling.names, features, units.codes)
    if len(features.neighbours) and x.size:
        x = x @ persistent_factors(x, features.neighbours, FACTORS)
    return tuple(scaling.names), x


def _audited(features: Features, units: Units) -> tuple[np.ndarray, np.ndarray]:
    """The units that are large enough, and each counted site's place among them, or -1."""
    counted = np.ones(len(features), dtype=bool)
    if features.dem.listed:
        counted = independent_places(*_places(features))
    kept = compared_units(units.codes[counted], len(units.legend), LEAST_UNIT_SITES, MOST_UNITS)
    return kept, np.where(counted, renumber(units.codes, kept), -1)


def _null(
    x: np.ndarray,
    groups: np.ndarray,
    features: Features,
    rows: np.ndarray,
    rng: np.random.Generator,
) -> NullPlanets:
    return NullPlanets(x[rows], groups[rows], _places(features)[0][rows], rng, long_tailed=True)


def _pairs(features: Features, rows: np.ndarray) -> np.ndarray:
    """The neighbours among these rows, by their places there."""
    pairs = features.neighbours
    return np.searchsorted(rows, pairs[np.isin(pairs, rows).all(axis=1)])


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
        predictors(features, options.scaling.use), renumber(units.codes, learnt), points, near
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
        listed.append(
            Mismatch(
                len(rows), heart, int(units.codes[heart]), like, probability, " ".join(keys), place
            )
        )
    return replace(audit, prediction=found, flagged=flagged, areas=labels, mismatches=tuple(listed))


def _with_units(
    audit: Audit,
    x: np.ndarray,
    groups: np.ndarray,
    features: Features,
    units: Units,
    options: AuditOptions,
    cores: int,
    drawn: Drawn | None,
) -> Audit:
    """``groups`` number the audited units from 0."""
    rng, kept = np.random.default_rng([options.seed, 12]), np.flatnonzero(audit.audited)
    rows, every = sampled_rows(groups, None, 0, rng), np.flatnonzero(groups >= 0)
    null = _null(x, groups, features, rows, rng)
    matrices = np.array(list(vars(audit.distances).values()))
    matrices[:, kept[:, None], kept] = list(
        vars(unit_distances(x[rows], groups[rows], null.surrogate.field, rng)).values()
    )
    kind, halves = np.repeat([np.isin(units.codes, kept)], 2, axis=0).astype(int)
    by_unit = np.full((3, len(audit.audited)), np.nan)
    if len(features.neighbours):
        if len(rows) < len(every):
            null = _null(x, groups, features, every, np.random.default_rng([options.seed, 12]))
        sites = x[every], groups[every], _pairs(features, every)
        test = options.replicates, options.p_value, options.seed
        found = kinds_of_units(*sites, null, *test, cores, drawn)
        kind[every], halves[every] = found.kind, found.halves
        by_unit[:, kept] = found.gap_sd, found.p_value, found.p_among_all
    return replace(audit, distances=UnitDistances(*matrices), kinds=Kinds(kind, halves, *by_unit))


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
