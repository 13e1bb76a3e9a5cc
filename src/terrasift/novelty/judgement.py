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
from terrasift.novelty.artefacts import warnings_of
from terrasift.novelty.comparison import compare, contrasts, renumber, smallest_group
from terrasift.novelty.null import SHAPES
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
    limits = Thresholds(**options["thresholds"])
    x, labels, codes = clusters["scaled"].values, clusters["cluster"].values, units["code"].values
    least = smallest_group(x.shape[1], options["min_sites"])
    found = compare(x, labels, codes, units.sizes["unit"], least, options["max_units"])
    points = (
        directions(features["lon"].values, features["lat"].values)
        if "lon" in features.coords
        else None
    )
    found = found.assign({name: ("cluster", np.full(labels.max(), np.nan)) for name in EVIDENCE})
    notes = []
    if x.size:
        compared = np.flatnonzero(found["compared"].values)
        trial = Trial.of(
            x, labels - 1, renumber(codes, compared), points, least, np.random.default_rng(seed)
        )
        recipe = refit_recipe(clusters)
        if recipe:
            found["stability"][:] = _stability(trial, recipe, options["resamples"], seed, cores)
        if compared.size:
            _add_uncertainty(found, trial, renumber(found["nearest"].values, compared), seed, cores)
            if recipe:
                _add_significance(found, trial, recipe, options, seed, cores)
        found["blocks"][:] = [
            len(set(trial.blocks.labels[trial.clusters == i])) for i in range(labels.max())
        ]
        found.attrs |= {"block_count": trial.blocks.count, "block_width": trial.blocks.width}
        notes = _notes(trial, len(x), units.sizes["unit"], options)
    unit_sites, verdicts = found["shared"].values.sum(axis=0), []
    for _, one in found.groupby("cluster"):
        one = one.squeeze("cluster")
        overlap = Overlap(one["shared"].values, int(one["sites"]), unit_sites, len(x))
        verdicts.append(
            verdict(overlap, least, float(one["stability"]), float(one["p_value"]), limits)
        )
    return (
        found.assign(
            verdict=("cluster", np.array(verdicts, dtype=str)),
            distinct=(found["stability"] >= limits.stability)
            & (found["p_value"] <= limits.p_value),
            silhouette=("cluster", clusters["silhouette"].values),
            warnings=(
                "cluster",
                [" ".join(keys) for keys in warnings_of(labels, features, units, points)],
            ),
            contrast=(("cluster", "feature"), contrasts(x, labels, codes, found["nearest"].values)),
        )
        .assign_coords(feature=clusters["feature"].values)
        .assign_attrs(notes=json.dumps(notes))
    )


def _stability(trial: Trial, recipe: Recipe, resamples: int, seed: int, cores: int) -> np.ndarray:
    arguments = (trial.x, trial.clusters, trial.blocks, recipe)
    matches = np.array(_repeat(resampled_matches, [arguments] * resamples, [seed, 1], cores))
    return np.ma.masked_invalid(matches).mean(axis=0).filled(np.nan)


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
    # Shapes take turns, so that raising the number of replicates keeps the earlier ones.
    tasks = [(trial, recipe, shape) for _ in range(options["replicates"]) for shape in SHAPES]
    nulls = _repeat(significance.null_replicate, tasks, [seed, 3], cores)
    maxima = np.reshape(nulls, (-1, len(SHAPES), 2)).swapaxes(0, 1)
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
    if 1 / (options["replicates"] + 1) > options["thresholds"]["p_value"]:
        notes.append("There are too few replicates for any p-value to reach its threshold.")
    return notes
