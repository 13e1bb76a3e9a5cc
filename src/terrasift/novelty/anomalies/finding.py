"""Find the regions that are unlike their unit, and the sites that are unlike all others."""

from dataclasses import replace

import numpy as np

from terrasift.ground.features.record import Features
from terrasift.ground.sites.named_places import names_for
from terrasift.ground.space.record import Space
from terrasift.ground.units.record import Units
from terrasift.novelty.anomalies.chance import (
    RANKS,
    Chance,
    faintest_found,
    null_searches,
    planted_sites,
)
from terrasift.novelty.anomalies.describing import described
from terrasift.novelty.anomalies.likeness import (
    between_neighbours,
)
from terrasift.novelty.anomalies.record import Anomalies, Yardsticks
from terrasift.novelty.anomalies.search import LEAST_SITES, MOST_SHARE, Search
from terrasift.novelty.anomalies.tilt import tilt_counted_once
from terrasift.novelty.anomalies.unusual_places import unusual_places
from terrasift.novelty.cautions import cautions
from terrasift.novelty.nulls.field_record import NullField
from terrasift.novelty.nulls.fitting import fit_nulls
from terrasift.novelty.nulls.settling import Drawing
from terrasift.novelty.options import AnomalyOptions
from terrasift.novelty.standing import is_significant
from terrasift.runtime.replicates import Drawn, Replicates

FEWEST_SITES = round(LEAST_SITES / MOST_SHARE)


def anomaly_nulls(
    features: Features, space: Space, units: Units, options: AnomalyOptions, null_field: NullField
) -> Replicates | None:
    """The null planets that ``find_anomalies`` may need, if any."""
    if sites := _searched(features, space.filled_by_unit(units.codes), units, options):
        return _nulls(*sites[:2], null_field, options)
    return None


def find_anomalies(
    features: Features,
    space: Space,
    units: Units,
    options: AnomalyOptions,
    cores: int,
    null_field: NullField | None = None,
    drawn: Drawn | None = None,
) -> Anomalies:
    """For the sites of a DEM. Other jobs may have ``drawn`` its null planets."""
    names = names_for(features, options.names)
    found = unusual_places(features, space, options, names)
    space = space.filled_by_unit(units.codes)
    if not (sites := _searched(features, space, units, options)):
        return replace(found, notes=(_why_none(features, units),)) if options.count else found
    best = sites[0].run(sites[1], max(options.count, 2 * RANKS))
    nulls = _nulls(*sites[:2], null_field or fit_nulls(features, space, units), options)
    chance = Chance.of(nulls, Drawing(options.p_value, options.replicates), cores, drawn)
    chance = chance.settled(nulls, best.scores, cores, drawn)
    listed = best.regions[: min(options.count, chance.standing_out(best.scores))]
    p = chance.p_values(best.scores)
    labels = found.labels.copy()
    regions = []
    for number, rows in enumerate(listed, 1):
        labels[rows] = number
    for i, keys in enumerate(cautions(labels, features, units, space.names)):
        keys += ["borderline"] if p.borderline[i] else []
        tested = replace(
            described(listed[i], features, space, units),
            score=best.scores[i],
            p_value=p.value[i],
            p_low=p.low[i],
            p_high=p.high[i],
            null_planets=int(p.null_planets[i]),
            significant=is_significant(p.value[i], options.p_value, keys),
            warnings=" ".join(keys),
        )
        regions.append(tested)
    faintest = faintest_found(*sites, chance, options.seed, cores) if options.power else None
    yardsticks = Yardsticks(
        between_units=_spread(between_neighbours(space.x, units.codes, space.neighbours)),
        by_chance=_spread(chance.distances),
        lumpiness=chance.lumpiness(best.scores),
        faintest_sd=faintest,
        planted_sites=planted_sites(sites[0]),
    )
    return replace(found, labels=labels, regions=tuple(regions), yardsticks=yardsticks)


def _nulls(
    search: Search, x: np.ndarray, null_field: NullField, options: AnomalyOptions
) -> Replicates:
    drawing = Drawing(options.p_value, options.replicates)
    return null_searches(search, x, null_field.at(search.searched), drawing, options.seed)


def searched_factors(features: Features, space: Space) -> np.ndarray:
    """Every site's factors, in which a regional slope counts once."""
    straight = tilt_counted_once(space.scaled, space.names, features.values)
    return replace(space, scaled=straight).persistent


def _searched(
    features: Features, space: Space, units: Units, options: AnomalyOptions
) -> tuple[Search, np.ndarray, np.ndarray] | None:
    """The search, and the factors and positions of its sites."""
    count = (units.codes >= 0).sum() or len(features)
    if not options.count or space.factors is None or count < FEWEST_SITES:
        return None
    search = Search.of(features.dem.scale.grid, features.dem.ids, space.neighbours, units.codes)
    assert features.points is not None
    x = searched_factors(features, space)
    return search, x[search.searched], features.points[search.searched]


def _why_none(features: Features, units: Units) -> str:
    if features.dem.listed:
        return "Listed places do not join into regions, so no anomalies were sought."
    return (
        f"No anomalies were sought. That needs {FEWEST_SITES} sites that touch, "
        f"{'have a unit ' * bool(units.codes.max() >= 0)}and differ in some feature."
    )


def _spread(distances: np.ndarray) -> np.ndarray:
    known = distances[np.isfinite(distances)]
    return np.quantile(known, [0.05, 0.5, 0.95]) if known.size else np.full(3, np.nan)
