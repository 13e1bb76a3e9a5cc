"""Find the regions that are unlike their unit, and the sites that are unlike all others."""

from dataclasses import dataclass, replace

import numpy as np

from terrasift.findings.anomalies.chance import RANKS, Chance, faintest_found, null_searches
from terrasift.findings.anomalies.likeness import (
    UnitModels,
    borrowed_gaussian,
    fisher_distance,
    reference_of,
)
from terrasift.findings.anomalies.search import FACTORS, LEAST_SITES, MOST_SHARE, Search
from terrasift.findings.anomalies.unusualness import TOP_SHARE, most_unusual, unusualness
from terrasift.findings.novelty.comparison import contrast
from terrasift.ground.sites.footprints import Cells
from terrasift.ground.sites.place_names import innermost, lone_crater, nearest_name, region_name
from terrasift.inputs.tables.names import Names
from terrasift.runtime.replicates import Drawn, Replicates
from terrasift.space.factors import persistent_factors
from terrasift.space.neighbours import connected_patches
from terrasift.stages.cautions import cautions
from terrasift.stages.named_places import names_for
from terrasift.stages.options import AnomalyOptions
from terrasift.stages.scaled_features import filled_by_unit, scaled_features
from terrasift.stores.anomalies import Anomalies, Anomaly, UnusualPlace, Yardsticks
from terrasift.stores.features import Features
from terrasift.stores.units import Units

FEWEST_SITES = round(LEAST_SITES / MOST_SHARE)


@dataclass(frozen=True)
class _Ground:
    """Every site's scaled features and factors, and the search of them."""

    feature_names: tuple[str, ...]
    scaled: np.ndarray
    x: np.ndarray
    points: np.ndarray
    search: Search

    @property
    def searched(self) -> tuple[Search, np.ndarray, np.ndarray]:
        return self.search, self.x[self.search.searched], self.points[self.search.searched]


def anomaly_nulls(features: Features, units: Units, options: AnomalyOptions) -> Replicates | None:
    """The null planets that ``find_anomalies`` needs, if any."""
    if ground := _ground(features, units, options):
        return null_searches(*ground.searched, options.replicates, options.seed)
    return None


def find_anomalies(
    features: Features,
    units: Units,
    options: AnomalyOptions,
    cores: int,
    drawn: Drawn | None = None,
) -> Anomalies:
    """For the sites of a DEM. Other jobs may have ``drawn`` its null planets."""
    names = names_for(features, options.names)
    found = _unusual_sites(features, options, names)
    if not (ground := _ground(features, units, options)):
        return replace(found, notes=(_why_none(features, units),)) if options.count else found
    sites, x, scaled = ground.searched, ground.x, ground.scaled
    best = ground.search.run(sites[1], max(options.count, RANKS))
    chance = Chance.of(*sites, options.replicates, options.seed, cores, drawn)
    models, labels, regions = UnitModels(x, units.codes), found.labels.copy(), []
    listed = zip(
        best.regions[: options.count], best.scores, chance.p_values(best.scores), strict=False
    )
    for number, (rows, score, p_value) in enumerate(listed, 1):
        labels[rows] = number
        anomaly = _described(rows, x, scaled, features, units, models, names)
        regions.append(replace(anomaly, score=score, p_value=p_value))
    warned = zip(regions, cautions(labels, features, units, ground.feature_names), strict=True)
    faintest = (
        faintest_found(*sites, chance, options.p_value, options.seed, cores)
        if options.power
        else None
    )
    spreads = map(_spread, (models.between_neighbours(features.neighbours), chance.distances))
    return replace(
        found,
        labels=labels,
        regions=tuple(replace(anomaly, warnings=" ".join(keys)) for anomaly, keys in warned),
        feature_names=ground.feature_names,
        yardsticks=Yardsticks(
            next(spreads), next(spreads), chance.lumpiness(best.scores), faintest
        ),
    )


def _ground(features: Features, units: Units, options: AnomalyOptions) -> _Ground | None:
    if not options.count or features.dem.listed:
        return None
    scaling, scaled, _ = scaled_features(features, options.scaling, for_regions=True)
    searched = (units.codes >= 0).sum() or len(features)
    if searched < FEWEST_SITES or not (scaling.names and len(features.neighbours)):
        return None
    scaled = filled_by_unit(scaled, scaling.names, features, units.codes)
    x = scaled @ persistent_factors(scaled, features.neighbours, FACTORS)
    search = Search.of(features.dem.scale.grid, features.dem.ids, features.neighbours, units.codes)
    assert features.points is not None
    return _Ground(tuple(scaling.names), scaled, x, features.points, search)


def _why_none(features: Features, units: Units) -> str:
    if features.dem.listed:
        return "Listed places do not join into regions, so no anomalies were sought."
    return (
        f"No anomalies were sought. That needs {FEWEST_SITES} sites that touch, "
        f"{'have a unit ' * bool(units.codes.max() >= 0)}and differ in some feature."
    )


def _described(
    rows: np.ndarray,
    x: np.ndarray,
    scaled: np.ndarray,
    features: Features,
    units: Units,
    models: UnitModels,
    names: Names | None,
) -> Anomaly:
    unit, rest = reference_of(rows, units.codes, features.neighbours)
    other = borrowed_gaussian(x[rest], models.pooled)
    distance = fisher_distance(own := borrowed_gaussian(x[rows], other[1]), other)
    looks_like, other_distance = models.resembled(own, unit, distance)
    cells = features.footprints()
    assert features.points is not None and isinstance(cells, Cells)
    heart = innermost(features.points, rows, features.neighbours)
    return Anomaly(
        sites=len(rows),
        heart=heart,
        lies_on=unit,
        lies_on_share=float(np.mean(units.codes[rows] == unit)) if unit >= 0 else np.nan,
        looks_like=looks_like,
        distance=distance,
        other_distance=other_distance,
        score=np.nan,
        p_value=np.nan,
        contrast=contrast(scaled, rows, rest),
        warnings="",
        place=region_name(names, cells, rows, heart) if names else "",
        crater=lone_crater(names, cells, rows) if names else "",
    )


def _unusual_sites(features: Features, options: AnomalyOptions, names: Names | None) -> Anomalies:
    """A store with no regions yet."""
    (scaling, x, _), scale = (
        scaled_features(features, options.scaling, for_regions=False),
        features.dem.scale,
    )
    values = unusualness(x, np.random.default_rng([options.seed, 9]))
    is_high = values >= np.quantile(values, 1 - TOP_SHARE)
    patches = connected_patches(features.neighbours, np.where(is_high, -1, np.arange(len(values))))
    assert features.points is not None and features.lon is not None and features.lat is not None
    width, places = 1000 * scale.size_km / scale.radius_m, []
    for row in most_unusual(values, features.points, patches, width, options.count):
        at = features.lon[row], features.lat[row], scale.radius_m / 1000, scale.size_km
        scores = (x[row] - x.mean(axis=0)) / x.std(axis=0)
        places.append(UnusualPlace(row, scores, nearest_name(names, *at) if names else ""))
    nowhere = np.zeros(len(values), dtype=int)
    return Anomalies(nowhere, (), (), None, values, tuple(places), tuple(scaling.names), ())


def _spread(distances: np.ndarray) -> np.ndarray:
    known = distances[np.isfinite(distances)]
    return np.quantile(known, [0.05, 0.5, 0.95]) if known.size else np.full(3, np.nan)
