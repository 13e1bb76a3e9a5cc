"""Putting a study's clusters to the test: stability, intervals, null planets and power."""

import operator
from dataclasses import dataclass, field, replace

import numpy as np

from terrasift.clusters.procedure import Procedure
from terrasift.clusters.record import Clusters
from terrasift.clusters.validity.blocks import make_blocks
from terrasift.clusters.validity.stability import mean_matches, resampled_matches
from terrasift.ground.space.covariance import residuals
from terrasift.novelty.nulls.field_record import NullField
from terrasift.novelty.nulls.settling import PLANETS_STREAM, Drawing
from terrasift.novelty.options import VerdictOptions
from terrasift.novelty.verdicts import intervals, power, significance
from terrasift.novelty.verdicts.record import Evidence, Power
from terrasift.novelty.verdicts.separation import LEAST_FOR_SINGLE_SITES
from terrasift.novelty.verdicts.sites import JudgedSites, LabelledSites, sampled_rows
from terrasift.runtime.replicates import Drawn, Replicates
from terrasift.runtime.workers import run_seeded

# A planted terrain adds a cluster or two, so the choice of k is made again among these few.
FURTHER_K = 2
# With more ground than this off the map, clusters need a field that is fitted to that ground too.
MOST_UNFITTED_SHARE = 0.1


@dataclass(frozen=True)
class Outcome:
    """The evidence, how many blocks were resampled, and whether neighbours are alike.

    ``borderline`` are the clusters, from 0, that more null planets might show to be distinct.
    """

    evidence: Evidence
    power: Power | None = None
    block_count: int = 0
    correlated: bool = False
    borderline: tuple[int, ...] = ()
    notes: list[str] = field(default_factory=list)


def put_to_the_test(
    sites: LabelledSites,
    distances: np.ndarray,
    nearest: np.ndarray,
    clusters: Clusters,
    options: VerdictOptions,
    cores: int,
    null_field: NullField | None = None,
    drawn: Drawn | None = None,
) -> Outcome:
    """``nearest`` is each cluster's nearest among the sites' ``units``, or -1."""
    procedure = clusters.procedure
    if not _can_be_tested(sites):
        return Outcome(Evidence.unknown(len(nearest)))
    outcome = _stability(sites, len(nearest), procedure, options, cores)
    if nearest.max() < 0:
        return outcome
    sample, judged = _judged(sites, procedure, null_field, options.seed)
    evidence = _with_intervals(outcome.evidence, sample, distances, nearest, options.seed, cores)
    outcome = replace(outcome, evidence=evidence, correlated=bool(sample.blocks.width))
    if procedure is None:
        return outcome
    return _with_significance(outcome, judged, procedure, clusters.open_k, options, cores, drawn)


def null_planets(
    sites: LabelledSites,
    nearest: np.ndarray,
    clusters: Clusters,
    options: VerdictOptions,
    null_field: NullField | None,
) -> Replicates | None:
    """Those that ``put_to_the_test`` may draw, if any."""
    procedure = clusters.procedure
    if procedure is None or not _can_be_tested(sites) or nearest.max() < 0:
        return None
    ks = _drawn_together(procedure, _planting_ks(procedure, clusters.open_k, options))
    return _nulls(_judged(sites, procedure, null_field, options.seed)[1], procedure, ks, options)


def _planting_ks(
    procedure: Procedure, open_k: tuple[int, ...], options: VerdictOptions
) -> tuple[int, ...]:
    k = procedure.recipe.k
    return (k, *sorted(other for other in open_k if other > k)[: FURTHER_K * options.power])


def _drawn_together(procedure: Procedure, ks: tuple[int, ...]) -> tuple[int, ...]:
    """Segmenting a null planet costs far more than clustering its segments at a further k."""
    return ks if procedure.segmenter else ks[:1]


def _can_be_tested(sites: LabelledSites) -> bool:
    return bool(sites.x.size and (sites.clusters >= 0).sum() > 1)


def _judged(
    sites: LabelledSites, procedure: Procedure | None, null_field: NullField | None, seed: int
) -> tuple[JudgedSites, JudgedSites]:
    """The sites for intervals, and those for null planets."""
    rng = np.random.default_rng(seed)
    rows = sampled_rows(sites.clusters, sites.units, sites.least, rng)

    # Single sites and saved models are clustered in other features than the field's.
    if not (procedure and procedure.segmenter):
        null_field = None

    def judged(rows: np.ndarray) -> JudgedSites:
        if null_field and null_field.fitted_share >= 1 - MOST_UNFITTED_SHARE:
            return JudgedSites.of(sites.among(rows), null_field.at(rows, sites.x.shape[1]), rng)
        return JudgedSites.of(sites.among(rows), None, rng)

    sample = judged(rows)
    if procedure and procedure.segmenter and len(rows) < (sites.clusters >= 0).sum():
        # A sample has no neighbours to merge.
        return sample, judged(np.arange(len(sites.x)))
    return sample, sample


def _nulls(
    judged: JudgedSites, procedure: Procedure, ks: tuple[int, ...], options: VerdictOptions
) -> Replicates:
    most = Drawing(options.thresholds.p_value, options.replicates).most
    return Replicates(
        significance.null_replicate, (judged, procedure, ks), most, [options.seed, PLANETS_STREAM]
    )


def _stability(
    sites: LabelledSites,
    count: int,
    procedure: Procedure | None,
    options: VerdictOptions,
    cores: int,
) -> Outcome:
    """It depends on the partition, its method and the seed: not on the map, or what else ran."""
    rng, every, notes = np.random.default_rng([options.seed, 1]), (sites.clusters >= 0).sum(), []
    rows = sampled_rows(sites.clusters, None, 0, rng)
    is_spatial = bool(procedure and procedure.segmenter)
    if len(rows) < every:
        notes.append(
            f"{'Intervals' if is_spatial else 'Stability, intervals and p-values'} used about "
            f"{len(rows):,} of the {every:,} sites, sampled so that small groups are kept whole."
        )
    sites = sites if is_spatial else sites.among(rows)
    blocks = make_blocks(sites.points, residuals(sites.x, sites.clusters), rng)
    if blocks.width < blocks.correlation_length:
        notes.append(
            "The terrain is correlated over much of the study area, so there are too few "
            "independent blocks. Stability, intervals and p-values are too hopeful."
        )
    spanned = np.array([len(np.unique(blocks.labels[sites.clusters == i])) for i in range(count)])
    evidence = replace(Evidence.unknown(count), blocks=spanned.astype(float))
    if procedure:
        # A fitted component that won no site is no part of the partition.
        tasks = [(sites.x, sites.clusters, sites.classes, blocks, procedure.at(count))]
        matches = run_seeded(resampled_matches, tasks * options.resamples, [options.seed, 1], cores)
        for values, measured in zip(
            (evidence.stability, evidence.stability_error), mean_matches(matches), strict=True
        ):
            values[: len(measured)] = measured
    return Outcome(evidence, block_count=blocks.count, notes=notes)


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
        for task in (intervals.resampled_distances, intervals.noise_floors)
    ]
    resampled, floors = run_seeded(operator.call, tasks, [seed, 2], cores)
    low, high = np.full((2, len(nearest)), np.nan)
    for i in np.flatnonzero(nearest >= 0):
        low[i], high[i] = intervals.interval(np.nanmin(distances[i]), resampled[:, i])
    floors = np.where(nearest >= 0, floors, np.nan)
    return replace(evidence, distance_low=low, distance_high=high, noise_floor=floors)


def _with_significance(
    outcome: Outcome,
    judged: JudgedSites,
    procedure: Procedure,
    open_k: tuple[int, ...],
    options: VerdictOptions,
    cores: int,
    drawn: Drawn | None,
) -> Outcome:
    ks = _planting_ks(procedure, open_k, options)
    evidence = outcome.evidence
    drawing = Drawing(options.thresholds.p_value, options.replicates)
    together = _drawn_together(procedure, ks)
    first = _nulls(judged, procedure, together, options).first(drawing.looks()[0], cores, drawn)
    known = dict(zip(together, first.swapaxes(0, 1), strict=True))
    floor = 0 if procedure.segmenter else LEAST_FOR_SINGLE_SITES

    def critical(k: int) -> np.ndarray:
        if k not in known:
            known[k] = _nulls(judged, procedure, (k,), options).first(len(first), cores)[:, 0]
        return np.maximum(significance.critical_values(known[k], drawing.passing_p), floor)

    k, labels = procedure.recipe.k, judged.clusters
    observed, on_units = judged.separation(judged.x, labels), judged.on_units(labels)
    # Where places overlap, the last clusters may have no site that counts.
    tested, statistics = slice(len(on_units)), observed.statistic
    may_pass = (statistics >= floor) & ~(evidence.stability[tested] < options.thresholds.stability)
    maxima = drawing.until_settled(
        _nulls(judged, procedure, (k,), options),
        lambda found: significance.reaches(statistics, on_units, found[:, 0]),
        cores,
        {n: each[:1] for n, each in {**(drawn or {}), **dict(enumerate(first))}.items()},
        matters=may_pass,
    )
    known[k] = maxima[:, 0]
    p = drawing.p_values(significance.reaches(statistics, on_units, known[k]))
    outcome = replace(outcome, borderline=tuple(np.flatnonzero(p.borderline & may_pass)))
    if (narrow := (p.value <= drawing.level) & (statistics < floor)).any():
        note = (
            f"{'One cluster' if narrow.sum() == 1 else f'Each of {narrow.sum()} clusters'} beats "
            "the null planets by so little that chance does so too often. It is given no p-value, "
            "and is not called distinct."
        )
        outcome = replace(outcome, notes=[*outcome.notes, note])
    stated = np.where(narrow | np.isnan(p.value), np.nan, 1)
    evidence.p_value[tested] = p.value * stated
    evidence.p_low[tested] = p.low * stated
    evidence.p_high[tested] = p.high * stated
    evidence.null_planets[tested] = p.null_planets * stated
    needed = observed.gap_at(np.where(on_units, *critical(k)))
    evidence.gap_sd[tested] = observed.gap_sd
    evidence.chance_gap_sd[tested] = np.where(np.isfinite(needed + observed.gap_sd), needed, np.nan)
    if not options.power:
        return outcome
    least = tuple(critical(each)[0] if each in known else floor for each in ks)
    planting = power.Planting(judged, procedure, ks, least, options.thresholds.stability)
    shares = power.smallest_found(planting, lambda k: critical(k)[0], options.seed, cores)
    return replace(outcome, power=Power(np.array(power.SEPARATIONS_SD), shares))
