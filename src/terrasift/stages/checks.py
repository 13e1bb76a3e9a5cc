"""Refusing bad input before anything is written or any long job starts."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from terrasift.errors import InputError
from terrasift.sites.plan import Plan
from terrasift.stages.options import MapOptions, PlanOptions, ReportOptions
from terrasift.stages.plan_sites import plan_sites


def check_feature_names(options: ReportOptions) -> None:
    """Refuse a list of features to cluster that the chosen families do not give."""
    if not options.scaling.use:
        return
    from terrasift.terrain.families import features_of

    names = [feature.name for feature in features_of(options.features.families)]
    if unknown := [name for name in options.scaling.use if name not in names]:
        raise InputError(
            f"features.use: '{unknown[0]}' is not a feature of the chosen families. "
            f"Choose from: {', '.join(names)}."
        )


def check_files(sites: PlanOptions, options: ReportOptions) -> None:
    """Open the DEM, and the mask, the map and the names that go with it."""
    plan = plan_sites(sites)
    body = plan.layout.body
    if options.features.mask:
        from terrasift.inputs.maps.mask import Mask

        extents = [tile.placement.extent() for tile in plan.tiles]
        Mask(Path(options.features.mask), body).check_overlap(extents)
    if options.units.geology.path:
        _check_map(options.units.geology, plan)
    if options.names:
        from terrasift.inputs.tables.names import read_names

        read_names(Path(options.names), body.name if body.iau_code else "")


def _check_map(options: MapOptions, plan: Plan) -> None:
    """Refuse a map that cannot be read, is of another body, or covers none of the sites."""
    from terrasift.inputs.maps.geology import open_map

    geology = open_map(**asdict(options))
    geology.check_body(plan.layout.body)
    sites = plan.sites
    for part in np.array_split(sites, len(sites) // 4096 + 1):
        if (geology.units_at(*plan.sample_points(part, 5)) >= 0).any():
            return
    raise geology.no_overlap()
