"""The audit of the map's units: how each two differ, and whether each splits into kinds."""

from dataclasses import astuple, replace

import numpy as np

from terrasift.audit.kinds import Kinds, kinds_of_units, null_splits
from terrasift.audit.options import KindOptions
from terrasift.audit.parcels import audited_units
from terrasift.audit.record import Audit
from terrasift.audit.thinning import Thinned
from terrasift.audit.unit_distances import UnitDistances, unit_distances
from terrasift.ground.features.record import Features
from terrasift.ground.space.neighbours import pairs_among
from terrasift.ground.space.record import Space
from terrasift.ground.units.record import Units
from terrasift.novelty.cautions import cautions
from terrasift.novelty.nulls.field_record import NullField
from terrasift.novelty.nulls.planets import NullPlanets
from terrasift.novelty.nulls.settling import Drawing
from terrasift.novelty.standing import DISQUALIFYING
from terrasift.novelty.verdicts.sites import sampled_rows
from terrasift.runtime.replicates import Drawn, Replicates


def audit_map(
    audit: Audit,
    features: Features,
    space: Space,
    units: Units,
    options: KindOptions,
    cores: int,
    null_field: NullField,
    drawn: Drawn | None = None,
) -> Audit:
    """An ``audit`` of the parcels, with its units' distances and kinds.

    Other jobs may have ``drawn`` its null planets.
    """
    if not audit.audited.any():
        return audit
    space, groups = space.filled_by_unit(units.codes), audited_units(features, units)[1]
    audit = _with_distances(audit, space, groups, features, null_field, options.seed)
    kinds = find_kinds(features, space, units, options, cores, null_field, drawn)
    # A unit with no two parts to compare is not known to be of one kind.
    is_tried = np.append(~np.isnan(kinds.gap_sd), False)[units.codes]
    return replace(audit, kinds=replace(kinds, kind=kinds.kind * is_tried))


def audit_nulls(
    features: Features, space: Space, units: Units, options: KindOptions, null_field: NullField
) -> Replicates | None:
    """The null planets that ``audit_map`` may need, if any."""
    groups = audited_units(features, units)[1]
    if space.factors is None or groups.max() < 0:
        return None
    sites, _ = _to_split(features, space.filled_by_unit(units.codes), groups, null_field)
    return null_splits(*sites[1:], Drawing(options.p_value, options.replicates), options.seed)


def _to_split(
    features: Features, space: Space, groups: np.ndarray, null_field: NullField
) -> tuple[tuple[np.ndarray, np.ndarray, np.ndarray, NullPlanets], np.ndarray]:
    """A sample of the audited sites: factors, units, neighbours and null planets. And stand-ins."""
    assert features.points is not None
    x, rows = space.persistent, np.flatnonzero(groups >= 0)
    sample = Thinned.of(groups[rows], features.points[rows], pairs_among(space.neighbours, rows))
    rows = rows[sample.rows]
    null = NullPlanets(x[rows], groups[rows], None, long_tailed=True, field=null_field.at(rows))
    return (x[rows], groups[rows], sample.pairs, null), sample.stand_in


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
    assert features.points is not None
    field = field or NullPlanets(x[rows], groups[rows], features.points[rows], True).field
    matrices = np.array(astuple(audit.distances))
    matrices[:, kept[:, None], kept] = astuple(unit_distances(x[rows], groups[rows], field, rng))
    return replace(audit, distances=UnitDistances(*matrices))


def find_kinds(
    features: Features,
    space: Space,
    units: Units,
    options: KindOptions,
    cores: int,
    null_field: NullField,
    drawn: Drawn | None = None,
) -> Kinds:
    """The kinds of terrain in each unit that is large enough."""
    kept, groups = audited_units(features, units)
    kinds = Kinds.untried((groups >= 0).astype(int), len(units.legend))
    if not len(space.neighbours):
        return kinds
    sites, stand_in = _to_split(features, space, groups, null_field)
    drawing = Drawing(options.p_value, options.replicates)
    whole = (space.persistent[groups >= 0], stand_in) if len(stand_in) > len(sites[0]) else None
    found = kinds_of_units(*sites, drawing, options.seed, cores, drawn, whole)
    found = replace(found, kind=found.kind[stand_in], halves=found.halves[stand_in])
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
