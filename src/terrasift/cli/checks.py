"""Refusing bad input before anything is written or any long job starts."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from terrasift.clusters.model_sites import plan_for_model
from terrasift.errors import InputError
from terrasift.ground.options import MapOptions, ParcelOptions, PlanOptions
from terrasift.ground.parcels.plan_parcels import plan_parcels
from terrasift.ground.sites.plan import Plan
from terrasift.inputs.rasters.dem import Tile
from terrasift.report.options import ReportOptions


def check_feature_names(options: ReportOptions, of_layers: list[str] | None = None) -> None:
    """Refuse a list of features to cluster that the chosen families and layers do not give.

    Until the layers' features are known, any name that starts with a layer's passes.
    """
    if not options.space.use:
        return
    from terrasift.ground.terrain.families import features_of

    names = [feature.name for feature in features_of(options.features.families)] + (of_layers or [])
    starts = tuple(f"{layer.name}_" for layer in options.layers.layers if of_layers is None)
    if unknown := [n for n in options.space.use if n not in names and not n.startswith(starts)]:
        raise InputError(
            f"features.use: '{unknown[0]}' is not a feature of the chosen families or layers. "
            f"Choose from: {', '.join(names)}."
        )


def check_files(
    sites: PlanOptions,
    parcels: ParcelOptions,
    options: ReportOptions,
    tiles: list[Tile] | None = None,
) -> None:
    """Open the DEM, and the mask, the map, the layers, the images and the names that go with it."""
    plan = plan_for_model(sites, tiles)
    body = plan.layout.body
    plan_parcels(plan, parcels)
    if options.features.mask:
        from terrasift.inputs.maps.mask import Mask

        extents = [tile.placement.extent() for tile in plan.tiles]
        Mask(Path(options.features.mask), body, plan.mask).check_overlap(extents)
    if options.units.geology.path:
        _check_map(options.units.geology, plan)
    of_layers = []
    if options.layers.layers:
        from terrasift.ground.layers.measure_layers import check_layers

        of_layers = [feature.name for feature in check_layers(plan, options.layers)]
        check_feature_names(options, of_layers)
    if sites.model:
        from terrasift.clusters.model_file import read_model
        from terrasift.ground.terrain.families import features_of

        names = [feature.name for feature in features_of(sites.families)]
        read_model(Path(sites.model)).check_features(sites.model, names + of_layers)
    if options.images:
        _check_images(options.images, plan)
    if options.names:
        from terrasift.inputs.tables.names import read_names

        read_names(Path(options.names), body.gazetteer_name)


def _check_images(patterns: tuple[str, ...], plan: Plan) -> None:
    from terrasift.inputs.images import open_images

    ground = [tile.placement.extent() for tile in plan.tiles]
    for pattern, image in zip(patterns, open_images(patterns, plan.layout.body), strict=True):
        if not any(own.clipped(other) for own in image.extents for other in ground):
            raise InputError(
                f"{pattern}: covers {image.extents[0]}, and none of the DEM. Give an image of "
                "the same ground, or check its coordinates."
            )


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
