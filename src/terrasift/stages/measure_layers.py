"""Give every site the features of the rasters and catalogues in ``layers``."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from terrasift.errors import InputError
from terrasift.ground.layers import point_counts, raster_values
from terrasift.ground.sites.footprints import Cells, Squares
from terrasift.ground.sites.grid import POINTS_PER_SITE
from terrasift.ground.sites.plan import Plan
from terrasift.ground.terrain.feature import Feature
from terrasift.inputs.layers.catalogue import is_catalogue, read_catalogue
from terrasift.inputs.layers.coverage import Covers, read_covers
from terrasift.inputs.layers.raster import RasterLayer
from terrasift.inputs.layers.source import LayerSource
from terrasift.stages.options import LayerOptions
from terrasift.stores.layer_values import LayerValues

SITES_PER_PASS, POINTS_FOR_FINE_RASTERS, POINTS_TO_CHECK = 4096, 610, 5
SUSPECT_ZERO_SHARE = 0.02


def measure_layers(plan: Plan, options: LayerOptions) -> LayerValues:
    """For every site of the plan. A value is NaN where its layer does not cover the site."""
    found = [
        (_of_catalogue if is_catalogue(Path(source.path)) else _of_raster)(source, plan)
        for source in options.layers
    ]
    features = tuple(feature for each in found for feature in each.features)
    _check_names(features)
    values, notes = (
        np.concatenate([each.values for each in found]),
        (n for e in found for n in e.notes),
    )
    return LayerValues(features, plan.sites, values, tuple(notes))


def check_layers(plan: Plan, options: LayerOptions) -> list[Feature]:
    """Refuse a layer that cannot be read or lies off the DEM, quickly. Returns the features."""
    features: list[Feature] = []
    for source in options.layers:
        if is_catalogue(Path(source.path)):
            features += _of_catalogue(source, plan).features
            continue
        raster, covers = _open_raster(source, plan), read_covers(source, plan.layout.body)
        if all(np.isnan(part).all() for part in _samples(raster, covers, plan, POINTS_TO_CHECK)):
            raise _off_the_dem(source, f"covers {raster.placement.extent()}")
        features += raster_values.raster_features(source.name, "", 0)
    _check_names(tuple(features))
    return features


def _of_raster(source: LayerSource, plan: Plan) -> LayerValues:
    raster, layout = _open_raster(source, plan), plan.layout
    across = 1000 * layout.size_km / raster.placement.pixel_m(layout.body.radius_m)
    count = POINTS_PER_SITE if across**2 <= POINTS_PER_SITE else POINTS_FOR_FINE_RASTERS
    samples = _samples(raster, read_covers(source, layout.body), plan, count)
    values = np.concatenate(list(map(raster_values.median_and_spread, samples)), axis=1)
    if np.isnan(values).all():
        raise _off_the_dem(source, f"covers {raster.placement.extent()}")
    median, spread = raster_values.raster_features(
        source.name, source.units or raster.units or "1", across
    )
    notes, zeros = list(raster.notes), (values == 0).all(axis=0).mean()
    if across < 1:
        notes.append(
            f"The layer {source.name} is coarser than the sites: a pixel is {1 / across:.2g} sites "
            "wide. Neighbours share its values, so outlines may follow its pixels."
        )
    if zeros > SUSPECT_ZERO_SHARE and not raster.declares_gaps:
        notes.append(
            f"The layer {source.name} is 0 all over {zeros:.0%} of the sites, and was taken at its "
            "word. If 0 marks a gap, declare that with gdal_edit -a_nodata 0."
        )
    if raster.has_colour_table:
        notes.append(
            f"The layer {source.name} has a colour table. Its numbers were read as a quantity, "
            "which is wrong if they stand for classes."
        )
    features = raster_values.with_transform(median, values[0]), spread
    return LayerValues(features, plan.sites, values, tuple(notes))


def _of_catalogue(source: LayerSource, plan: Plan) -> LayerValues:
    body, grid, sites = plan.layout.body, plan.layout.grid, plan.sites
    found, covers, centres = (
        read_catalogue(source, body),
        read_covers(source, body),
        plan.centres(sites),
    )
    ground = Squares(*centres, grid.size_deg) if plan.places else Cells(*centres, grid, sites)
    features = point_counts.count_features(source.name, found.edges, found.size_units)
    values = point_counts.counts(ground, found.lon, found.lat, found.classes, len(features))
    notes = []
    if covers:
        shares = [covers(*points).mean(axis=1) for points in _points(plan, POINTS_PER_SITE)]
        values[:, np.concatenate(shares) < point_counts.LEAST_COVERED_SHARE] = np.nan
    else:
        notes.append(
            f"The catalogue {source.name} was taken to cover all the ground, so a site with no "
            "point counts as having none. If it does not, set the layer's covers."
        )
    if not np.nansum(values):
        raise _off_the_dem(source, f"has {len(found.lon):,} points")
    if uncounted := (found.classes < 0).sum():
        notes.append(
            f"{uncounted:,} of the {len(found.lon):,} points of {source.name} have no size or are "
            "smaller than its first bin, and were not counted."
        )
    return LayerValues(tuple(features), sites, values, tuple(notes))


def _open_raster(source: LayerSource, plan: Plan) -> RasterLayer:
    raster = RasterLayer(Path(source.path), plan.layout.body)
    if source.size_field or source.bins:
        raise InputError(
            f"{source.path}: is a raster, and size_field and bins are for catalogues. "
            f"Remove them from the layer {source.name}."
        )
    return raster


def _points(plan: Plan, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    sites = plan.sites
    for start in range(0, len(sites), SITES_PER_PASS):
        yield plan.sample_points(sites[start : start + SITES_PER_PASS], count)


def _samples(
    raster: RasterLayer, covers: Covers | None, plan: Plan, count: int
) -> Iterator[np.ndarray]:
    for points in _points(plan, count):
        values = raster.values_at(*points)
        yield np.where(covers(*points), values, np.nan) if covers else values


def _off_the_dem(source: LayerSource, fact: str) -> InputError:
    return InputError(
        f"{source.path}: {fact}, and gives no site of the DEM a value. Check its coordinates"
        f"{' and its covers' * bool(source.covers)}, or remove the layer {source.name}."
    )


def _check_names(features: tuple[Feature, ...]) -> None:
    # A GeoPackage's columns ignore letter case.
    for name, count in Counter(feature.name.lower() for feature in features).items():
        if count > 1:
            raise InputError(
                f"layers: two of them give the feature {name}. Give each its own name."
            )
