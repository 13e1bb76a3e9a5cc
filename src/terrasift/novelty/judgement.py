"""All the evidence about each cluster, and its verdict."""

import json
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from terrasift.clustering.methods import Recipe
from terrasift.inputs.coordinates import directions
from terrasift.novelty import power, significance
from terrasift.novelty.artefacts import is_marginal, warnings_of
from terrasift.novelty.comparison import compare, contrasts, renumber, smallest_group
from terrasift.novelty.mixture_units import compare_mixtures, components_of, part_labels
from terrasift.novelty.trial import Trial
from terrasift.novelty.verdicts import Overlap, Thresholds, verdict
from terrasift.parallel import run_tasks
from terrasift.settings import Settings
from terrasift.validity.selection import refit_recipe
from terrasift.validity.stability import resampled_matches

# Each stays NaN where it cannot be had, as without a map.
EVIDENCE = (
    *("stability", "blocks", "p_value", "gap_sd", "chance_gap_sd"),
    *("distance_low", "distance_high", "noise_floor"),
)


def judge(
    features: xr.Dataset, units: xr.Dataset, clusters: xr.Dataset, settings: Settings, cores: int
) -> xr.Dataset:
    """The novelty store: the matrix of distances, and by cluster all that novelty.csv holds."""
    options, seed = settings["novelty"], settings["seed"]
    x, codes = clusters["scaled"].values, units["code"].values
    # A saved model may leave sites in no cluster (0), and some of its clusters without a site.
    numbers = np.setdiff1d(clusters["cluster"].values, [0])
    labels = renumber(clusters["cluster"].values, numbers) + 1
    least = smallest_group(x.shape[1], options["min_sites"])
    found = compare(x, labels, codes, units.sizes["unit"], least, options["max_units"])
    compared = np.flatnonzero(found["compared"].values)
    groups, nearest = renumber(codes, compared), renumber(found["nearest"].values, compared)
    if options["unit_model"] == "mixture" and (nearest >= 0).any():
        found, groups, nearest = _with_mixtures(found, x, labels, codes, seed, cores)
    placed = "lon" in features.coords
    points = directions(features["lon"].values, features["lat"].values) if placed else None
    found = found.assign({name: ("cluster", np.full(len(numbers), np.nan)) for name in EVIDENCE})
    notes = []
    if x.size and (labels > 0).sum() > 1:
        trial = Trial.of(x, labels - 1, groups, codes, points, least, np.random.default_rng(seed))
        _add_evidence(found, trial, nearest, refit_recipe(clusters), settings, cores)
        notes = _notes(trial, int((labels > 0).sum()), units.sizes["unit"], options)
    limits = Thresholds(**options["thresholds"])
    stable = found["stability"] >= limits.stability
    found["distinct"] = stable & (found["p_value"] <= limits.p_value)
    warnings = warnings_of(labels, features, units, points)
    for i in np.flatnonzero(is_marginal(found)):
        warnings[i].append("marginal")
    found = found.assign(
        verdict=("cluster", np.array(_verdicts(found, codes, limits), dtype=str)),
        silhouette=("cluster", clusters["silhouette"].values[numbers - 1]),
        warnings=("cluster", np.array([" ".join(keys) for keys in warnings], dtype=str)),
        contrast=(("cluster", "feature"), contrasts(x, labels, groups, nearest)),
    )
    found = found.assign_coords(cluster=numbers, feature=clusters["feature"].values)
    return found.assign_attrs(notes=json.dumps(notes))


def _with_mixtures(
    found: xr.Dataset, x: np.ndarray, labels: np.ndarray, codes: np.ndarray, seed: int, cores: int
) -> tuple[xr.Dataset, np.ndarray, np.ndarray]:
    """The new matrix, each site's component in one series, and each cluster's nearest of them."""
    members = [codes == unit for unit in np.flatnonzero(found["compared"].values)]
    tasks = [(x[rows], found.smallest_group) for rows in members]
    components = np.zeros(len(x), dtype=int)
    for rows, own in zip(members, _repeat(components_of, tasks, [seed, 5], cores), strict=True):
        components[rows] = own
    found = compare_mixtures(found, x, labels, codes, components)
    parts, unit_of = part_labels(codes, components)
    unit = found["nearest"].values
    like = np.searchsorted(unit_of, unit) + found["component"].values[range(len(unit)), unit] - 1
    return found, parts, np.where(unit >= 0, like, -1)


def _verdicts(found: xr.Dataset, codes: np.ndarray, limits: Thresholds) -> list[str]:
    unit_sites = np.bincount(codes[codes >= 0], minlength=found.sizes["unit"])
    columns = (found[name].values for name in ("shared", "sites", "stability", "p_value"))
    least = found.smallest_group
    return [
        verdict(Overlap(shared, sites, unit_sites, len(codes)), least, stability, p_value, limits)
        for shared, sites, stability, p_value in zip(*columns, strict=True)
    ]


def _add_evidence(
    found: xr.Dataset,
    trial: Trial,
    nearest: np.ndarray,
    recipe: Recipe | None,
    settings: Settings,
    cores: int,
) -> None:
    options, seed = settings["novelty"], settings["seed"]
    if recipe:
        tasks = [(trial.x, trial.clusters, trial.classes, trial.blocks, recipe)]
        matches = _repeat(resampled_matches, tasks * options["resamples"], [seed, 1], cores)
        found["stability"][:] = np.ma.masked_invalid(matches).mean(axis=0).filled(np.nan)
    if trial.units.max() >= 0:
        _add_uncertainty(found, trial, nearest, seed, cores)
        if recipe:
            _add_significance(found, trial, recipe, options, seed, cores)
    spanned = [set(trial.blocks.labels[trial.clusters == i]) for i in range(len(nearest))]
    found["blocks"][:] = list(map(len, spanned))
    found.attrs |= {"block_count": trial.blocks.count, "block_width": trial.blocks.width}


def _add_uncertainty(
    found: xr.Dataset, trial: Trial, nearest: np.ndarray, seed: int, cores: int
) -> None:
    tasks = [
        (task, trial, np.maximum(nearest, 0))
        for task in (significance.resampled_distances, significance.noise_floors)
    ]
    resampled, floors = _repeat(operator.call, tasks, [seed, 2], cores)
    for i in np.flatnonzero(nearest >= 0):
        distance = np.nanmin(found["distance"].values[i])
        found["distance_low"][i], found["distance_high"][i] = significance.interval(
            distance, resampled[:, i]
        )
        found["noise_floor"][i] = floors[i]


def _add_significance(
    found: xr.Dataset, trial: Trial, recipe: Recipe, options: Settings, seed: int, cores: int
) -> None:
    # The nulls take turns, so that raising the number of replicates keeps the earlier ones.
    tasks = [
        (trial, recipe, kind) for _ in range(options["replicates"]) for kind in trial.null.kinds
    ]
    nulls = _repeat(significance.null_replicate, tasks, [seed, 3], cores)
    maxima = np.reshape(nulls, (-1, len(trial.null.kinds), 2)).swapaxes(0, 1)
    observed, on_units = trial.separation(trial.x, trial.clusters), trial.on_units(trial.clusters)
    critical = significance.critical_values(maxima, options["thresholds"]["p_value"])
    found["p_value"][:] = significance.p_values(observed.statistic, on_units, maxima)
    found["gap_sd"][:] = observed.gap_sd
    needed = observed.gap_at(np.where(on_units, *critical))
    found["chance_gap_sd"][:] = np.where(np.isfinite(needed + observed.gap_sd), needed, np.nan)
    if options["power"]:
        plants = [(trial, recipe, critical[0], separation) for separation in power.SEPARATIONS_SD]
        found["smallest_found"] = (
            "separation_sd",
            _repeat(power.smallest_found, plants, [seed, 4], cores),
        )
        found.coords["separation_sd"] = list(power.SEPARATIONS_SD)


def _repeat(
    task: Callable[..., Any], arguments: list[tuple], seed: list[int], cores: int
) -> list[Any]:
    """Run tasks that each take their own random numbers as a last argument."""
    generators = np.random.default_rng(seed).spawn(len(arguments))
    return run_tasks(
        task, [(*each, rng) for each, rng in zip(arguments, generators, strict=True)], cores
    )


def _notes(trial: Trial, sites: int, unit_count: int, options: Settings) -> list[str]:
    notes = []
    if len(trial.x) < sites:
        notes.append(
            f"Stability, intervals and p-values used {len(trial.x):,} of the {sites:,} sites, "
            "sampled so that small clusters and units are kept whole."
        )
    if trial.blocks.width < trial.blocks.correlation_length:
        notes.append(
            "The terrain is correlated over much of the study area, so there are too few "
            "independent blocks. Stability, intervals and p-values are too hopeful."
        )
    if unit_count and trial.units.max() < 0:
        notes.append(
            f"No unit has {trial.least} sites, so none could be compared. Lower sites.size_km, "
            "or group the units with geology.group_by."
        )
    if options["unit_model"] == "mixture":
        notes.append(
            "Units were modelled as mixtures. A terrain that fills a component of some unit then "
            "counts as known to the map, and is not called novel."
        )
    if 1 / (options["replicates"] + 1) > options["thresholds"]["p_value"]:
        notes.append("There are too few replicates for any p-value to reach its threshold.")
    return notes
