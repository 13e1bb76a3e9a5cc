"""The clusters-by-units matrix of distances, and each cluster's nearest unit."""

from dataclasses import dataclass

import numpy as np

from terrasift.clusters.validity.external import contingency
from terrasift.ground.space.differences import differences_sd
from terrasift.novelty.fisher import Projections, enough_sites

MEASURES = ("kl", "kl_reverse", "distance", "overlap", "kl_full")
# A unit of a map takes part with so few sites, as it can borrow covariance.
LEAST_UNIT_SITES = 8


@dataclass(frozen=True)
class Comparison:
    """The ``MEASURES`` and the ``shared`` sites, by (cluster, unit). Small groups measure NaN.

    ``nearest`` is each cluster's nearest unit or -1, and ``compared`` is by unit. Where units are
    mixtures, ``component`` is the nearest of each unit's, and ``site_component`` each site's own.
    """

    kl: np.ndarray
    kl_reverse: np.ndarray
    distance: np.ndarray
    overlap: np.ndarray
    kl_full: np.ndarray
    shared: np.ndarray
    sites: np.ndarray
    nearest: np.ndarray
    compared: np.ndarray
    component: np.ndarray | None = None
    site_component: np.ndarray | None = None


def smallest_group(features: int, setting: int | None) -> int:
    """The fewest sites from which a cluster or unit is modelled."""
    return max(setting, features + 4) if setting else enough_sites(features)


def compared_units(codes: np.ndarray, count: int, least: int, most: int | None) -> np.ndarray:
    """The units with at least ``least`` sites, or the ``most`` largest of them, sorted."""
    sizes = np.bincount(codes[codes >= 0], minlength=count)
    largest = np.argsort(-sizes, kind="stable")[:most]
    return np.sort(largest[sizes[largest] >= least])


def renumber(codes: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Each code's place in the sorted array ``kept``, or -1."""
    return np.where(np.isin(codes, kept), np.searchsorted(kept, codes), -1)


def compare(
    x: np.ndarray,
    clusters: np.ndarray,
    codes: np.ndarray,
    shape: tuple[int, int],
    least: int,
    most: int | None,
    least_unit: int | None = None,
) -> Comparison:
    """Every cluster against every unit of ``least`` sites, or the ``most`` largest of those.

    With ``least_unit``, units down to that size take part by borrowing covariance.
    ``shape`` is the numbers of clusters and of units. ``clusters`` count from 1.
    ``codes`` index the legend, and are -1 for a site with no unit.
    """
    k, unit_count = shape
    sizes = np.bincount(clusters, minlength=k + 1)[1:]
    shared = contingency(clusters - 1, codes, (k, unit_count))
    kept = (
        compared_units(codes, unit_count, least_unit or least, most)
        if x.size
        else np.empty(0, dtype=int)
    )
    measures = {name: np.full((k, unit_count), np.nan) for name in MEASURES}
    nearest = np.full(k, -1)
    if kept.size and k:
        projections = Projections(x, clusters - 1, renumber(codes, kept), (k, len(kept)))
        for name, values in measures.items():
            values[:, kept] = np.where(sizes[:, None] >= least, getattr(projections, name), np.nan)
        nearest = np.where(sizes >= least, kept[projections.distance.argmin(axis=1)], -1)
    compared = np.isin(np.arange(unit_count), kept)
    return Comparison(**measures, shared=shared, sites=sizes, nearest=nearest, compared=compared)


def cluster_differences(
    x: np.ndarray, clusters: np.ndarray, codes: np.ndarray, nearest: np.ndarray
) -> np.ndarray:
    """By (cluster, feature): how far the cluster's mean is above that of its nearest unit.

    In pooled standard deviations. A cluster with no nearest unit is set against all other sites.
    """
    found = np.zeros((len(nearest), x.shape[1]))
    for i, unit in enumerate(nearest):
        own = clusters == i + 1
        if (other := codes == unit if unit >= 0 else ~own).any():
            found[i] = differences_sd(x, own, other)
    return found
