"""Give every site the features of the rasters, tables and shapes in ``layers``."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from terrasift.errors import InputError
from terrasift.ground.layers import (
    class_shares,
    directions,
    line_lengths,
    point_counts,
    raster_values,
)
from terrasift.ground.layers.record import LayerValues
from terrasift.ground.options import LayerOptions
from terrasift.ground.sites.footprints import Cells, Footprints, Squares
from terrasift.ground.sites.grid import POINTS_PER_SITE
from terrasift.ground.sites.plan import Plan
from terrasift.ground.terrain.feature import Feature
from terrasift.inputs.layers.catalogue import Catalogue
from terrasift.inputs.layers.coverage import read_covers
from terrasift.inputs.layers.field import Field
from terrasift.inputs.layers.raster import by_band
from terrasift.inputs.layers.reading import LineLayer, read_layer
from terrasift.inputs.layers.source import LayerSource

SITES_PER_PASS, POINTS_FOR_FINE_RASTERS, POINTS_TO_CHECK = 4096, 610, 5
SUSPECT_ZERO_SHARE, MAX_CLASSES = 0.02, 50
# Features, their values as (features, sites), and notes.
Measured = tuple[list[Feature], np.ndarray, list[str]]


def measure_layers(plan: Plan, options: LayerOptions, roughly: bool = False) -> LayerValues:
    """For every site of the plan. A value is NaN where its layer does not cover the site."""
    features, values, notes = zip(
        *(_measure(s, plan, roughly) for s in by_band(options.layers)), strict=True
    )
    _check_names(every := tuple(feature for each in features for feature in each))
    said = dict.fromkeys(note for each in notes for note in each)
    return LayerValues(every, plan.sites, np.concatenate(values), tuple(said))


def check_layers(plan: Plan, options: LayerOptions) -> list[Feature]:
    """Refuse a layer that cannot be read or lies off the DEM, quickly. Returns the features."""
    return list(measure_layers(plan, options, roughly=True).features)


def _measure(source: LayerSource, plan: Plan, roughly: bool) -> Measured:
    layer = read_layer(source, plan.layout.body)
    if isinstance(layer, Field):
        features, values, notes = _of_field(source, layer, plan, roughly)
    elif isinstance(layer, Catalogue):
        features, values, notes = _of_catalogue(source, layer, plan)
    else:
        features, values, notes = _of_lines(source, layer, plan)
    return features, values, [*layer.notes, *notes]


def _of_field(source: LayerSource, field: Field, plan: Plan, roughly: bool) -> Measured:
    (kind, notes), covers = field.kind(source), read_covers(source, plan.layout.body)
    across = 1000 * plan.layout.size_km / field.pixel_m if field.pixel_m else np.inf
    count = POINTS_PER_SITE if across**2 <= POINTS_PER_SITE else POINTS_FOR_FINE_RASTERS
    # A few points would miss a rare class, and so the name of its feature.
    count = POINTS_TO_CHECK if roughly and kind != "classes" else count
    samples = (
        np.where(covers(*at), field.values_at(*at), np.nan) if covers else field.values_at(*at)
        for at in _points(plan, count)
    )
    if kind == "classes":
        features, values = _of_classes(source, field, samples)
    elif kind == "quantity":
        units = source.units or field.units or "1"
        features = raster_values.raster_features(source.name, units, across)
        values = np.concatenate(list(map(raster_values.median_and_spread, samples)), axis=1)
    else:
        is_axial, has_spread = (
            kind == "orientations",
            across >= raster_values.LEAST_PIXELS_FOR_SPREAD,
        )
        features = directions.direction_features(source.name, is_axial, has_spread)
        angles = (field.degrees(each, source) for each in samples)
        values = np.concatenate([directions.circular_statistics(a, is_axial) for a in angles], 1)
    if np.isnan(values).all():
        if count == POINTS_TO_CHECK:
            return _of_field(source, field, plan, roughly=False)
        raise _off_the_dem(source, f"covers {field.extent}")
    if across < 1:
        notes.append(
            f"The layer {source.name} is coarser than the sites: a pixel is {1 / across:.2g} sites "
            "wide. Neighbours share its values, so outlines may follow its pixels."
        )
    if kind == "quantity":
        features[0] = raster_values.with_transform(features[0], values[0])
        if field.zero_may_be_gap and (zeros := (values == 0).all(0).mean()) > SUSPECT_ZERO_SHARE:
            notes.append(
                f"The layer {source.name} is 0 all over {zeros:.0%} of the sites, and was taken at "
                "its word. If 0 marks a gap, declare that with gdal_edit -a_nodata 0."
            )
    return features, values, notes


def _of_classes(
    source: LayerSource, field: Field, samples: Iterator[np.ndarray]
) -> tuple[list[Feature], np.ndarray]:
    """Every named class has a feature, so that a saved model finds the same ones on new ground."""
    named = {value for value, name in field.classes.items() if name}
    present, parts = set(named if len(named) <= MAX_CLASSES else ()), []
    for each in samples:
        own = np.unique(each[~np.isnan(each)])
        if len(present := present | set(own.tolist())) > MAX_CLASSES or (own % 1).any():
            raise InputError(
                f"{source.path}: has over {MAX_CLASSES} classes, or values that are not whole. "
                f"Merge its classes, or set the kind of the layer {source.name} to quantity."
            )
        # The last row is of a value that nothing has: 0, or NaN for a site in a gap.
        parts.append((own.tolist(), class_shares.shares(each, np.append(own, np.nan))))
    # Sorted by name, as a table's classes are numbered in the order of its rows.
    order = sorted(map(int, present), key=lambda value: (field.classes.get(value, ""), value))
    values = [part[[own.index(v) if v in own else -1 for v in order]] for own, part in parts]
    features = class_shares.share_features(
        source.name, {v: field.classes.get(v, "") for v in order}
    )
    # Beside named classes, a 0 with no name is the rest of the ground, and adds nothing.
    features = [
        replace(feature, core=bool(value or value in named or not named))
        for feature, value in zip(features, order, strict=True)
    ]
    return features, np.concatenate(values, axis=1)


def _of_catalogue(source: LayerSource, found: Catalogue, plan: Plan) -> Measured:
    features = point_counts.count_features(source.name, found.edges, found.size_units)
    ground, values, uncounted = _ground(plan), np.zeros((len(features), len(plan.sites))), 0
    for lon, lat, classes in found.classed():
        values += point_counts.counts(ground, lon, lat, classes, len(features))
        uncounted += int((classes < 0).sum())
    notes = _leave_uncovered(source, plan, values, "point")
    if not np.nansum(values):
        raise _off_the_dem(source, f"has {len(found):,} points")
    if uncounted:
        notes.append(
            f"{uncounted:,} of the {len(found):,} points of {source.name} have no size or are "
            "smaller than its first bin, and were not counted."
        )
    return features, values, notes


def _of_lines(source: LayerSource, found: LineLayer, plan: Plan) -> Measured:
    ground = _ground(plan)
    arcs = np.sum([line_lengths.lengths_deg(ground, part) for part in found.parts], axis=0)
    values = np.radians(arcs)[None] * plan.layout.body.radius_m / 1000
    notes = _leave_uncovered(source, plan, values, "line")
    if not np.nansum(values):
        raise _off_the_dem(source, f"has {sum(map(len, found.parts)):,} lines")
    return [line_lengths.length_feature(source.name)], values, notes


def _ground(plan: Plan) -> Footprints:
    grid, centres = plan.layout.grid, plan.centres(plan.sites)
    return Squares(*centres, grid.size_deg) if plan.places else Cells(*centres, grid, plan.sites)


def _leave_uncovered(source: LayerSource, plan: Plan, values: np.ndarray, noun: str) -> list[str]:
    """Blank the sites that were not wholly surveyed, or else say that all were taken to be."""
    if not (covers := read_covers(source, plan.layout.body)):
        return [
            f"The catalogue {source.name} was taken to cover all the ground, so a site with no "
            f"{noun} counts as having none. If it does not, set the layer's covers."
        ]
    shares = [covers(*points).mean(axis=1) for points in _points(plan, POINTS_PER_SITE)]
    values[:, np.concatenate(shares) < point_counts.LEAST_COVERED_SHARE] = np.nan
    return []


def _points(plan: Plan, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    sites = plan.sites
    for start in range(0, len(sites), SITES_PER_PASS):
        yield plan.sample_points(sites[start : start + SITES_PER_PASS], count)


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
