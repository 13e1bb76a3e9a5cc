"""A study's stages in this process, for benchmarks and tests that need many of them."""

from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from terrasift.audit.contacts.crossings import UnitsAt
from terrasift.audit.contacts.testing import tested_contacts
from terrasift.audit.options import AuditOptions, KindOptions
from terrasift.audit.parcels import audit_parcels
from terrasift.audit.record import Audit
from terrasift.audit.units import audit_map
from terrasift.ground.features.compute_features import compute_features
from terrasift.ground.features.merge_features import merge_features
from terrasift.ground.features.record import Features
from terrasift.ground.layers.measure_layers import measure_layers
from terrasift.ground.options import (
    FeatureOptions,
    LayerOptions,
    ParcelOptions,
    PlanOptions,
    SpaceOptions,
)
from terrasift.ground.parcels.cut_parcels import cut_block
from terrasift.ground.parcels.files import read_parcels, write_parcels
from terrasift.ground.parcels.merge_parcels import merge_parcels
from terrasift.ground.parcels.plan_parcels import plan_parcels
from terrasift.ground.parcels.record import Parcels, parcels_of_sites
from terrasift.ground.sites.plan import Plan
from terrasift.ground.sites.plan_sites import plan_sites
from terrasift.ground.space.build_space import build_space
from terrasift.ground.space.record import Space
from terrasift.ground.units.record import Units
from terrasift.inputs.files import find_tiles
from terrasift.inputs.maps.geology import open_map
from terrasift.novelty.nulls.fitting import fit_nulls
from terrasift.runtime.options import options_from
from terrasift.settings import load

Options = TypeVar("Options")


def options(kind: type[Options], study: Path | None = None, **given: Any) -> Options:
    """A stage's options. ``a__b`` is the setting ``a.b``."""
    settings = load(study, [(key.replace("__", "."), value) for key, value in given.items()])
    resolved = {"tiles": list(map(str, find_tiles(settings["dem"]))), "default_size_km": None}
    return options_from(kind, settings | {"resolved": resolved})


def measured(dem: Any, **given: Any) -> tuple[Features, Plan]:
    """The features of a DEM as a run would compute them, and its plan."""
    plan, measuring = (
        plan_sites(options(PlanOptions, dem=dem, **given)),
        options(FeatureOptions, **given),
    )
    batches = [compute_features(plan, batch, measuring) for batch in plan.batches.values()]
    layers = options(LayerOptions, **given)
    return merge_features(
        batches, plan, measure_layers(plan, layers) if layers.layers else None
    ), plan


def parcels_for(features: Features, plan: Plan, **given: Any) -> Parcels:
    """The parcels that a run would cut, as its later steps read them."""
    cutting = options(ParcelOptions, **given)
    blocks = [cut_block(plan, block, cutting) for block in plan_parcels(plan, cutting)]
    with TemporaryDirectory() as folder:
        write_parcels(merge_parcels(blocks, plan, cutting), path := Path(folder, "parcels.nc"))
        return read_parcels(path, features)


def space_for(features: Features, **given: Any) -> Space:
    """The space that a run would build of these features."""
    return build_space(features, options(SpaceOptions, **given))


def audit_for(
    features: Features,
    units: Units,
    units_at: UnitsAt | None = None,
    parcels: Parcels | None = None,
    **given: Any,
) -> Audit:
    """The audit that a run's three steps would make. Without ``parcels``, the sites serve."""
    space, parcels = space_for(features, **given), parcels or parcels_of_sites(features)
    auditing = options(AuditOptions, **given)
    units_at = units_at or open_map(**asdict(auditing.geology)).units_at
    audit = audit_parcels(features, space, parcels, units, auditing, units_at)
    splitting = options(KindOptions, **given)
    testing = splitting.p_value, splitting.seed, 1
    contacts = tested_contacts(features, parcels, units, units_at, *testing)
    audit, field = replace(audit, contacts=contacts), fit_nulls(features, space, units)
    return audit_map(audit, features, space, units, splitting, 1, field)


def mars_layers(data: Path) -> list[dict[str, Any]]:
    """The setting ``layers`` for thermal inertia, albedo and craters."""
    folder = data / "mars_layers"
    return [
        {"name": "inertia", "path": folder / "tes_thermal_inertia_2ppd.tif"},
        {"name": "albedo", "path": folder / "tes_albedo_2ppd.tif"},
        {"name": "craters", "path": folder / "robbins2012_craters.csv.gz"}
        | {"size_field": "diam_km", "bins": [1, 2, 5, 16]},
    ]
