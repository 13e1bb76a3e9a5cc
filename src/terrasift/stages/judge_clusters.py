"""All the evidence about each cluster, and its verdict."""

import operator
from dataclasses import asdict, replace

import numpy as np

from terrasift.clustering.methods import Recipe
from terrasift.novelty import power, significance
from terrasift.novelty.artefacts import CLEAR_GAP_SD, map_flags, warnings_of
from terrasift.novelty.comparison import Comparison, compare, contrasts, renumber, smallest_group
from terrasift.novelty.judged_sites import JudgedSites
from terrasift.novelty.mixture_units import compare_mixtures, components_of, part_labels
from terrasift.novelty.verdicts import Overlap, Thresholds, verdict
from terrasift.runtime.workers import run_seeded
from terrasift.stages.options import VerdictOptions
from terrasift.stores.clusters import Clusters
from terrasift.stores.features import Features
from terrasift.stores.units import Units
from terrasift.stores.verdicts import Evidence, Power, Verdicts
from terrasift.validity.stability import resampled_matches


def judge_clusters(
    features: Features, units: Units, clusters: Clusters, options: VerdictOptions, cores: int
) -> Verdicts:
    """The matrix of distances, and by cluster all that novelty.csv holds."""
    x, codes, seed = clusters.scaled, units.codes, options.seed
    # A saved model may leave sites in no cluster (0), and some of its clusters without a site.
    numbers = np.setdiff1d(clusters.labels, [0])
    labels = renumber(clusters.labels, numbers) + 1
    least = smallest_group(x.shape[1], options.min_sites)
    found = compare(x, labels, codes, len(units.legend), least, options.max_units)
    compared = np.flatnonzero(found.compared)
    groups, nearest = renumber(codes, compared), renumber(found.nearest, compared)
    if options.unit_model == "mixture" and (nearest >= 0).any():
        found, groups, nearest = _with_mixtures(found, x, labels, codes, least, seed, cores)
    evidence, planted, blocks, notes = Evidence.unknown(len(numbers)), None, None, []
    if x.size and (labels > 0).sum() > 1:
        rng = np.random.default_rng(seed)
        judged = JudgedSites.of(x, labels - 1, groups, codes, features.points, least, rng)
        blocks, recipe = judged.blocks, clusters.refit
        evidence = _with_stability(evidence, judged, recipe, options, cores)
        if judged.units.max() >= 0:
            evidence = _with_intervals(evidence, judged, found.distance, nearest, seed, cores)
            if recipe:
                evidence, planted = _with_significance(evidence, judged, recipe, options, cores)
        notes = _notes(judged, int((labels > 0).sum()), len(units.legend), options)
    limits, correlated = Thresholds(**asdict(options.thresholds)), bool(blocks and blocks.width)
    distinct = (evidence.stability >= limits.stability) & (evidence.p_value <= limits.p_value)
    warnings = cautions(labels, features, units)
    for i in np.flatnonzero(distinct & (evidence.gap_sd < CLEAR_GAP_SD) & correlated):
        warnings[i].append("marginal")
    each = zip(found.shared, found.sites, evidence.stability, evidence.p_value, strict=True)
    verdicts = [
        verdict(Overlap(shared, sites, units.sites, len(codes)), least, stability, p_value, limits)
        for shared, sites, stability, p_value in each
    ]
    return Verdicts(
        numbers,
        found,
        evidence,
        np.array(verdicts, dtype=str),
        distinct,
        clusters.silhouettes[numbers - 1],
        np.array([" ".join(keys) for keys in warnings], dtype=str),
        clusters.feature_names,
        contrasts(x, labels, groups, nearest),
        planted,
        least,
        blocks.count if blocks else 0,
        correlated,
        tuple(notes),
    )


def cautions(groups: np.ndarray, features: Features, units: Units) -> list[list[str]]:
    """The keys of the warnings that each group of sites, counted from 1, calls for."""
    survey, flags = features.survey, []
    if units.legend:
        points = features.points if survey else None
        flags = map_flags(units.codes, units.unit_share, units.mapped_share, points)
    return warnings_of(groups, flags, survey.coverage if survey else None, features.points)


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


def _with_stability(
    evidence: Evidence,
    judged: JudgedSites,
    recipe: Recipe | None,
    options: VerdictOptions,
    cores: int,
) -> Evidence:
    spanned = [set(judged.blocks.labels[judged.clusters == i]) for i in range(len(evidence.blocks))]
    evidence = replace(evidence, blocks=np.array(list(map(len, spanned)), dtype=float))
    if not recipe:
        return evidence
    tasks = [(judged.x, judged.clusters, judged.classes, judged.blocks, recipe)]
    matches = run_seeded(resampled_matches, tasks * options.resamples, [options.seed, 1], cores)
    return replace(evidence, stability=np.ma.masked_invalid(matches).mean(axis=0).filled(np.nan))


def _with_intervals(
    evidence: Evidence,
    judged: JudgedSites,
    distances: np.ndarray,
    nearest: np.ndarray,
    seed: int,
    cores: int,
) -> Evidence:
    tasks = [
        (task, judged, np.maximum(nearest, 0))
        for task in (significance.resampled_distances, significance.noise_floors)
    ]
    resampled, floors = run_seeded(operator.call, tasks, [seed, 2], cores)
    low, high = np.full((2, len(nearest)), np.nan)
    for i in np.flatnonzero(nearest >= 0):
        low[i], high[i] = significance.interval(np.nanmin(distances[i]), resampled[:, i])
    floors = np.where(nearest >= 0, floors, np.nan)
    return replace(evidence, distance_low=low, distance_high=high, noise_floor=floors)


def _with_significance(
    evidence: Evidence, judged: JudgedSites, recipe: Recipe, options: VerdictOptions, cores: int
) -> tuple[Evidence, Power | None]:
    # The nulls take turns, so that raising the number of replicates keeps the earlier ones.
    tasks = [
        (judged, recipe, kind) for _ in range(options.replicates) for kind in judged.null.kinds
    ]
    nulls = run_seeded(significance.null_replicate, tasks, [options.seed, 3], cores)
    maxima = np.reshape(nulls, (-1, len(judged.null.kinds), 2)).swapaxes(0, 1)
    observed = judged.separation(judged.x, judged.clusters)
    on_units = judged.on_units(judged.clusters)
    critical = significance.critical_values(maxima, options.thresholds.p_value)
    needed = observed.gap_at(np.where(on_units, *critical))
    evidence = replace(
        evidence,
        p_value=significance.p_values(observed.statistic, on_units, maxima),
        gap_sd=observed.gap_sd,
        chance_gap_sd=np.where(np.isfinite(needed + observed.gap_sd), needed, np.nan),
    )
    if not options.power:
        return evidence, None
    plants = [(judged, recipe, critical[0], separation) for separation in power.SEPARATIONS_SD]
    shares = run_seeded(power.smallest_found, plants, [options.seed, 4], cores)
    return evidence, Power(np.array(power.SEPARATIONS_SD), np.array(shares))


def _notes(judged: JudgedSites, sites: int, unit_count: int, options: VerdictOptions) -> list[str]:
    notes = []
    if len(judged.x) < sites:
        notes.append(
            f"Stability, intervals and p-values used {len(judged.x):,} of the {sites:,} sites, "
            "sampled so that small clusters and units are kept whole."
        )
    if judged.blocks.width < judged.blocks.correlation_length:
        notes.append(
            "The terrain is correlated over much of the study area, so there are too few "
            "independent blocks. Stability, intervals and p-values are too hopeful."
        )
    if unit_count and judged.units.max() < 0:
        notes.append(
            f"No unit has {judged.least} sites, so none could be compared. Lower sites.size_km, "
            "or group the units with geology.group_by."
        )
    if options.unit_model == "mixture":
        notes.append(
            "Units were modelled as mixtures. A terrain that fills a component of some unit then "
            "counts as known to the map, and is not called novel."
        )
    if 1 / (options.replicates + 1) > options.thresholds.p_value:
        notes.append("There are too few replicates for any p-value to reach its threshold.")
    return notes
