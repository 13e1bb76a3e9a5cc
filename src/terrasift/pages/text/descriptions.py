"""What sets a group of sites apart, in physical units, and which data that comes from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from terrasift.ground.features.record import Features
from terrasift.ground.layers.attribution import chief_sources, separation_by_source
from terrasift.ground.space.differences import differences_sd
from terrasift.ground.terrain.feature import Feature
from terrasift.pages.study import ShownStudy
from terrasift.pages.text.formats import listing

MOST_CONTRASTS, MOST_ATTRIBUTED_SITES, MOST_PROFILED_SITES = 6, 2000, 20_000
QUARTILES = np.array([0.25, 0.5, 0.75])


@dataclass(frozen=True)
class Difference:
    """One feature's quartiles in a cluster and in what it is set against."""

    feature: Feature
    own: np.ndarray
    other: np.ndarray
    sd: float


def source_of(study: ShownStudy, inside: np.ndarray, against: np.ndarray) -> str:
    """Which of topography and the layers tell two groups of rows apart. Empty with no layer."""
    sources, x = study.sourced
    if not any(sources):
        return ""
    own, others = (rows[:: len(rows) // MOST_ATTRIBUTED_SITES + 1] for rows in (inside, against))
    first = np.arange(len(own) + len(others)) < len(own)
    found = separation_by_source(x[np.append(own, others)], sources, first, ~first)
    return listing([name or "topography" for name in chief_sources(found)] or ["no one source"])


def widest_differences(
    study: ShownStudy, inside: np.ndarray, other: np.ndarray
) -> list[Difference]:
    """The clustered features that differ most between two groups."""
    if not (inside.any() and other.any() and study.scaled.size):
        return []
    gaps = differences_sd(study.scaled, inside, other, study.scaled_sd)
    return differences_between(study.features, study.clusters.feature_names, gaps, inside, other)


def differences_between(
    features: Features,
    names: Sequence[str],
    gaps: np.ndarray,
    inside: np.ndarray,
    other: np.ndarray,
) -> list[Difference]:
    """The features with the widest ``gaps`` between two groups of sites."""
    found = []
    for i in np.argsort(-np.abs(gaps), kind="stable")[
        : min(MOST_CONTRASTS, np.count_nonzero(gaps))
    ]:
        about = features.about[names[i]]
        own, others = (_quartiles(features.values[about.name][rows]) for rows in (inside, other))
        found.append(Difference(about, own, others, gaps[i]))
    return found


def profile(
    features: Features, inside: np.ndarray, names: Sequence[str]
) -> list[tuple[Difference, float]]:
    """Each feature in a group and in the whole study, and the share of sites below its median.

    The most extreme come first.
    """
    found, rows = [], np.flatnonzero(inside)
    step = len(inside) // MOST_PROFILED_SITES + 1
    for name in (name for name in dict.fromkeys(names) if name in features.values):
        values = features.values[name]
        own = _quartiles(values[rows])
        every = values[::step][~np.isnan(values[::step])]
        if every.size and not np.isnan(own[1]):
            rank = 0.5 + float(np.sign(own[1] - every).mean()) / 2
            found.append((Difference(features.about[name], own, _quartiles(every), np.nan), rank))
    return sorted(found, key=lambda pair: -abs(pair[1] - 0.5))


def _quartiles(values: np.ndarray) -> np.ndarray:
    """By sorting, which is quicker than np.quantile. A report asks for thousands."""
    ordered = np.sort(values[~np.isnan(values)])
    if not ordered.size:
        return np.full(3, np.nan)
    return np.interp(QUARTILES * (len(ordered) - 1), np.arange(len(ordered)), ordered)
