"""All the evidence about each cluster, and its verdict."""

from dataclasses import dataclass, replace

import numpy as np

from terrasift.clusters.record import Clusters
from terrasift.clusters.validity.external import contingency
from terrasift.ground.features.record import Features
from terrasift.ground.units.record import Units
from terrasift.novelty.artefacts import CLEAR_GAP_SD
from terrasift.novelty.cautions import cautions
from terrasift.novelty.comparison import (
    LEAST_UNIT_SITES,
    Comparison,
    cluster_differences,
    compare,
    renumber,
    smallest_group,
)
from terrasift.novelty.mixture_units import compare_mixtures, components_of, part_labels
from terrasift.novelty.nulls.field_record import NullField
from terrasift.novelty.nulls.settling import Drawing
from terrasift.novelty.options import VerdictOptions
from terrasift.novelty.standing import is_significant
from terrasift.novelty.verdicts.evidence import null_planets, put_to_the_test
from terrasift.novelty.verdicts.record import Verdicts
from terrasift.novelty.verdicts.rules import Overlap, verdict
from terrasift.novelty.verdicts.sites import LabelledSites, independent_places
from terrasift.runtime.replicates import Drawn, Replicates
from terrasift.runtime.workers import run_seeded


@dataclass(frozen=True)
class _Compared:
    """Clusters against units, on the ``counted`` sites. ``nearest`` is among the sites' units.

    ``numbers`` are the clusters that have a site, and ``everywhere`` each site's of them from 1.
    """

    numbers: np.ndarray
    everywhere: np.ndarray
    sites: LabelledSites
    counted: np.ndarray
    found: Comparison
    nearest: np.ndarray
    least_unit: int


def verdict_nulls(
    features: Features,
    units: Units,
    clusters: Clusters,
    options: VerdictOptions,
    cores: int,
    null_field: NullField,
) -> Replicates | None:
    """The null planets that ``judge_clusters`` may need, if any."""
    compared = _compare(features, units, clusters, options, cores)
    return null_planets(compared.sites, compared.nearest, clusters, options, null_field)


def judge_clusters(
    features: Features,
    units: Units,
    clusters: Clusters,
    options: VerdictOptions,
    cores: int,
    null_field: NullField | None = None,
    drawn: Drawn | None = None,
) -> Verdicts:
    """The matrix of distances, and by cluster all that novelty.csv holds.

    Without the study's ``null_field`` it fits its own. Other jobs may have ``drawn`` its planets.
    """
    compared = _compare(features, units, clusters, options, cores)
    numbers, everywhere, counted = compared.numbers, compared.everywhere, compared.counted
    sites, found, nearest = compared.sites, compared.found, compared.nearest
    codes, least, shape = sites.classes, sites.least, (len(numbers), len(units.legend))
    tested = put_to_the_test(
        sites, found.distance, nearest, clusters, options, cores, null_field, drawn
    )
    evidence = tested.evidence
    limits = options.thresholds
    warnings = cautions(everywhere, features, units, clusters.feature_names)
    for place in tested.borderline:
        warnings[place].append("borderline")
    passes = [
        is_significant(p, limits.p_value, keys)
        for p, keys in zip(evidence.p_value, warnings, strict=True)
    ]
    distinct = (evidence.stability >= limits.stability) & np.array(passes, dtype=bool)
    for i in np.flatnonzero(distinct & (evidence.gap_sd < CLEAR_GAP_SD) & tested.correlated):
        warnings[i].append("marginal")
    unit_sites = np.bincount(codes[codes >= 0], minlength=shape[1])
    each = zip(found.shared, found.sites, evidence.stability, passes, strict=True)
    verdicts = [
        verdict(Overlap(shared, size, unit_sites, counted.sum()), least, stability, passed, limits)
        for shared, size, stability, passed in each
    ]
    none_compared = bool(units.legend and not found.compared.any())
    notes = tested.notes + _notes(counted, none_compared, compared.least_unit, options)
    shared = contingency(everywhere - 1, units.codes, shape)
    return Verdicts(
        numbers=numbers,
        comparison=replace(
            found, shared=shared, sites=np.bincount(everywhere, minlength=shape[0] + 1)[1:]
        ),
        counted_sites=found.sites,
        evidence=evidence,
        verdict=np.array(verdicts, dtype=str),
        distinct=distinct,
        silhouette=clusters.silhouettes[numbers - 1],
        warnings=np.array([" ".join(keys) for keys in warnings], dtype=str),
        feature_names=clusters.feature_names,
        differences=cluster_differences(clusters.scaled, everywhere, sites.units, nearest),
        power=tested.power,
        smallest_group=least,
        smallest_unit=compared.least_unit,
        block_count=tested.block_count,
        correlated=tested.correlated,
        notes=tuple(notes),
    )


def _compare(
    features: Features, units: Units, clusters: Clusters, options: VerdictOptions, cores: int
) -> _Compared:
    # A saved model may leave sites in no cluster (0), and some of its clusters without a site.
    numbers = np.setdiff1d(clusters.labels, [0])
    x = clusters.x
    counted = _counted_sites(features)
    everywhere = renumber(clusters.labels, numbers) + 1
    labels = np.where(counted, everywhere, 0)
    codes = np.where(counted, units.codes, -1)
    shape = len(numbers), len(units.legend)
    least = smallest_group(x.shape[1], options.min_sites)
    borrows = features.source == "dem" and not options.min_sites
    least_unit = LEAST_UNIT_SITES if borrows else least
    found = compare(x, labels, codes, shape, least, options.max_units, least_unit)
    compared = np.flatnonzero(found.compared)
    groups, nearest = renumber(codes, compared), renumber(found.nearest, compared)
    if options.unit_model == "mixture" and (nearest >= 0).any():
        found, groups, nearest = _with_mixtures(found, x, labels, codes, least, options.seed, cores)
    sites = LabelledSites(
        x, labels - 1, groups, codes, features.points, least, features.source == "dem"
    )
    return _Compared(numbers, everywhere, sites, counted, found, nearest, least_unit)


def _counted_sites(features: Features) -> np.ndarray:
    if not (features.survey and features.survey.listed and features.points is not None):
        return np.ones(len(features), dtype=bool)
    scale = features.survey.scale
    return independent_places(features.points, 1000 * scale.size_km / scale.radius_m)


def _with_mixtures(
    found: Comparison,
    x: np.ndarray,
    labels: np.ndarray,
    codes: np.ndarray,
    least: int,
    seed: int,
    cores: int,
) -> tuple[Comparison, np.ndarray, np.ndarray]:
    """The new matrix, each site's component in one series, and each cluster's nearest of them."""
    members = [codes == unit for unit in np.flatnonzero(found.compared)]
    tasks = [(x[rows], least) for rows in members]
    components = np.zeros(len(x), dtype=int)
    for rows, own in zip(members, run_seeded(components_of, tasks, [seed, 5], cores), strict=True):
        components[rows] = own
    found = compare_mixtures(found, x, labels, codes, components)
    (parts, unit_of), unit = part_labels(codes, components), found.nearest
    assert found.component is not None
    like = np.searchsorted(unit_of, unit) + found.component[np.arange(len(unit)), unit] - 1
    return found, parts, np.where(unit >= 0, like, -1)


def _notes(
    counted: np.ndarray, none_compared: bool, least: int, options: VerdictOptions
) -> list[str]:
    notes = []
    if not counted.all():
        notes.append(
            "Listed places that overlap count as one piece of evidence. So the verdicts rest on "
            f"{counted.sum():,} of the {len(counted):,} places."
        )
    if none_compared:
        notes.append(
            f"No unit has {least} sites, so none could be compared. Lower sites.size_km, "
            "or group the units with geology.group_by."
        )
    if options.unit_model == "mixture":
        notes.append(
            "Units were modelled as mixtures. A terrain that fills a component of some unit then "
            "counts as known to the map, and is not called novel."
        )
    if not Drawing(options.thresholds.p_value, options.replicates).passing_p:
        notes.append(
            "There are too few null planets for any p-value to reach its threshold. Raise "
            "novelty.replicates."
        )
    return notes
