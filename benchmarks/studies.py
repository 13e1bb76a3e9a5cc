"""A study's early stages in this process, for benchmarks and tests that need many of them."""

from pathlib import Path
from typing import Any, TypeVar

from terrasift.inputs.files import find_tiles
from terrasift.runtime.options import options_from
from terrasift.settings import load
from terrasift.sites.plan import Plan
from terrasift.stages.compute_features import compute_features
from terrasift.stages.merge_features import merge_features
from terrasift.stages.options import FeatureOptions, PlanOptions
from terrasift.stages.plan_sites import plan_sites
from terrasift.stores.features import Features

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
    return merge_features(batches, plan), plan
