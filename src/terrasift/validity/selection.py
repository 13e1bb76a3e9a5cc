"""From a feature store to the chosen partition: scale, sweep, score and choose."""

import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import xarray as xr

from terrasift.clustering.methods import METHODS, Recipe
from terrasift.clustering.mixture import Mixture
from terrasift.clustering.model import build_model
from terrasift.clustering.scaling import Scaling, fit_scaling
from terrasift.clustering.sweep import Partition, sweep
from terrasift.parallel import run_tasks
from terrasift.settings import Settings
from terrasift.validity.choice import choose_k, edge_note, with_sd
from terrasift.validity.gap import gap
from terrasift.validity.grouping import MAX_EXACT_SITES, Grouping
from terrasift.validity.internal import cluster_silhouettes, index_names, score
from terrasift.validity.stability import best_jaccard

SUPPLIED = "supplied"
MIN_STAND_IN_MATCH = 0.5


def select_partition(
    features: xr.Dataset, settings: Settings, cores: int
) -> tuple[xr.Dataset, xr.Dataset]:
    """The clusters (scaled features, labels and every partition's indexes), and their model."""
    options, seed = settings["clustering"], settings["seed"]
    scaling, x, notes = _scale(features, settings)
    method, k = options["choose"]["method"] or options["methods"][0], options["choose"]["k"]
    ks = sorted({*options["k"], *([1] if "gap" in options["indexes"] else [])})
    pairs = [(m, n) for m in [*options["methods"], method] for n in ks] + [(method, k)] * bool(k)
    partitions, skipped = sweep(
        x, [_recipe(*p, options) for p in dict.fromkeys(pairs)], seed, cores
    )
    scores = _score_all(x, partitions, settings, cores)
    candidates = {p.recipe.k: p for p in partitions if p.recipe.method == method}
    chosen_by = "the setting clustering.choose"
    if k not in candidates:
        k, chosen_by = choose_k(scores, method)
        notes += edge_note(k, list(candidates))
    chosen = candidates[k]
    notes += skipped + _size_notes(len(x), chosen)
    clusters = _store(scaling, x, partitions, chosen, scores, notes, seed)
    clusters.attrs |= {"chosen_by": chosen_by, "refit_method": method}
    return clusters, build_model(scaling, chosen, features)


def adopt_partition(
    features: xr.Dataset, labels: np.ndarray, settings: Settings, cores: int
) -> xr.Dataset:
    """The clusters of a partition made elsewhere, numbered from 1.

    It cannot be made again the same way. The method that best reproduces it stands in, if any does.
    """
    options, seed, k = settings["clustering"], settings["seed"], int(labels.max())
    scaling, x, notes = _scale(features, settings)
    trials, _ = sweep(x, [_recipe(method, k, options) for method in METHODS], seed, cores)
    matches = [best_jaccard(labels - 1, trial.labels, k) for trial in trials]
    best = int(np.argmax([match.mean().round(2) for match in matches]))
    stand_in = trials[best].recipe.method if matches[best].min() >= MIN_STAND_IN_MATCH else ""
    notes.append(
        f"The clusters were supplied. For their stability and p-values {stand_in} stands in for "
        f"the method that made them; it reproduces them best "
        f"(mean Jaccard {matches[best].mean():.2f})."
        if stand_in
        else "The clusters were supplied, and none of terrasift's methods reproduces them all. So "
        "they have no stability or p-value, and none can be called novel."
    )
    given = Partition(
        replace(trials[best].recipe, method=SUPPLIED, k=k), {}, np.arange(1, k + 1), labels
    )
    clusters = _store(scaling, x, [given], given, _score_all(x, [given], settings, 1), notes, seed)
    return clusters.assign_attrs(chosen_by="the table", refit_method=stand_in)


def refit_recipe(clusters: xr.Dataset) -> Recipe | None:
    """How to cluster other data the same way, if that can be done."""
    about = clusters.attrs
    if not about["refit_method"] or not clusters.sizes["feature"]:
        return None
    return Recipe(
        about["refit_method"], int(about["k"]), about["covariance"], int(about["max_sites"])
    )


def _scale(features: xr.Dataset, settings: Settings) -> tuple[Scaling, np.ndarray, list[str]]:
    options = settings["features"]
    scaling, notes = fit_scaling(features, options["use"], options["scaling"])
    return scaling, scaling.apply(features), notes


def _recipe(method: str, k: int, options: Settings) -> Recipe:
    return Recipe(method, k, options["covariance"], options["max_fit_sites"])


def _score_all(
    x: np.ndarray, partitions: list[Partition], settings: Settings, cores: int
) -> pd.DataFrame:
    extra, seed = settings["clustering"]["indexes"], settings["seed"]
    found = run_tasks(_score, [(x, partition, extra, seed) for partition in partitions], cores)
    rows = [
        (partition.recipe.method, partition.recipe.k, name, value)
        for partition, values in zip(partitions, found, strict=True)
        for name, value in values.items()
    ]
    return with_sd(pd.DataFrame(rows, columns=["method", "k", "index", "value"]))


def _score(x: np.ndarray, partition: Partition, extra: list[str], seed: int) -> dict[str, float]:
    values = score(x, partition.labels, index_names(extra), seed)
    if "covariances" in partition.rule:
        values["bic"] = Mixture(**partition.rule).bic(x)
    if "gap" in extra and partition.rule and x.size:
        values |= gap(x, partition.labels, partition.recipe, seed)
    return values


def _store(
    scaling: Scaling,
    x: np.ndarray,
    partitions: list[Partition],
    chosen: Partition,
    scores: pd.DataFrame,
    notes: list[str],
    seed: int,
) -> xr.Dataset:
    groups = Grouping(x, chosen.labels, seed)
    return xr.Dataset(
        {
            "scaled": (("site", "feature"), x),
            "cluster": ("site", chosen.labels),
            "silhouette": ("number", cluster_silhouettes(groups) if groups.k > 1 else [np.nan]),
            "labels": (("partition", "site"), np.array([p.labels for p in partitions], np.int8)),
            "partition_method": ("partition", [p.recipe.method for p in partitions]),
            "partition_k": ("partition", [p.recipe.k for p in partitions]),
            **{f"score_{name}": ("score", scores[name].to_numpy()) for name in scores},
        },
        {"feature": np.array(scaling.names, dtype=str)},
        asdict(chosen.recipe) | {"notes": json.dumps(notes)},
    )


def _size_notes(sites: int, chosen: Partition) -> list[str]:
    notes, recipe = [], chosen.recipe
    if empty := int((chosen.numbers == 0).sum()):
        notes.append(f"{empty} of the {recipe.k} fitted components won no site.")
    if sites > recipe.fitted_sites:
        notes.append(
            f"Clusters were fitted on a random {recipe.fitted_sites:,} of the {sites:,} sites, "
            "and then every site was assigned."
        )
    if sites > MAX_EXACT_SITES:
        notes.append(
            f"Indexes that compare pairs of sites used a sample of about {MAX_EXACT_SITES:,}, "
            "stratified by cluster."
        )
    return notes
