"""From a feature store to the chosen partition: scale, sweep, score and choose."""

import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import xarray as xr

from terrasift.clustering.methods import METHODS, Recipe
from terrasift.clustering.model import build_model, check_features, predict, read_model, scaling_of
from terrasift.clustering.scaling import Scaling, fit_scaling
from terrasift.clustering.sweep import Partition, sweep
from terrasift.errors import InputError
from terrasift.settings import Settings
from terrasift.validity.choice import choose_k, edge_note
from terrasift.validity.grouping import MAX_EXACT_SITES, Grouping
from terrasift.validity.internal import cluster_silhouettes
from terrasift.validity.scoring import score_sweep
from terrasift.validity.stability import best_jaccard

SUPPLIED = "supplied"
MIN_STAND_IN_MATCH = 0.5


def select_partition(
    features: xr.Dataset, settings: Settings, cores: int, classes: np.ndarray | None = None
) -> tuple[xr.Dataset, xr.Dataset]:
    """The clusters (scaled features, labels and every partition's indexes), and their model."""
    options, seed = settings["clustering"], settings["seed"]
    if options["model"]:
        return _apply_model(features, settings)
    scaling, x, notes = _scale(features, settings)
    if (
        options["guidance"]
        and "guided" in [*options["methods"], options["choose"]["method"]]
        and (classes is None or classes.max() < 0)
    ):
        raise InputError(
            "clustering.guidance: there is nothing to be guided by. Give a map with --geology, "
            "or a table's classes with --classes."
        )
    method, k = options["choose"]["method"] or options["methods"][0], options["choose"]["k"]
    ks = sorted({*options["k"], *([1] if "gap" in options["indexes"] else [])})
    pairs = [(m, n) for m in [*options["methods"], method] for n in ks] + [(method, k)] * bool(k)
    partitions, skipped = sweep(
        x, [_recipe(*p, options) for p in dict.fromkeys(pairs)], seed, cores, classes
    )
    scores = score_sweep(x, partitions, settings, cores, classes)
    candidates = {p.recipe.k: p for p in partitions if p.recipe.method == method}
    chosen_by = "the setting clustering.choose"
    if k not in candidates:
        k, chosen_by = choose_k(scores, method)
        notes += edge_note(k, list(candidates))
    chosen = candidates[k]
    notes += skipped + _size_notes(len(x), chosen) + _guidance_notes(chosen.recipe, options)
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
    trials, _ = sweep(
        x, [_recipe(method, k, options) for method in METHODS if method != "guided"], seed, cores
    )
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
    clusters = _store(scaling, x, [given], given, score_sweep(x, [given], settings, 1), notes, seed)
    return clusters.assign_attrs(chosen_by="the table", refit_method=stand_in)


def refit_recipe(clusters: xr.Dataset) -> Recipe | None:
    """How to cluster other data the same way, if that can be done."""
    about = clusters.attrs
    if not about["refit_method"] or not clusters.sizes["feature"]:
        return None
    k, sites = int(about["k"]), int(about["max_sites"])
    return Recipe(about["refit_method"], k, about["covariance"], sites, float(about["guidance"]))


def _apply_model(features: xr.Dataset, settings: Settings) -> tuple[xr.Dataset, xr.Dataset]:
    path = settings["clustering"]["model"]
    model = read_model(path)
    check_features(model, path, [str(name) for name in features])
    scaling, labels = scaling_of(model), predict(model, features)
    x, known = scaling.apply(features), labels > 0
    recipe = Recipe(model.method, int(model.k), guidance=float(model.guidance))
    given = Partition(recipe, {}, model["cluster"].values, labels)
    notes = [
        "A saved model assigned the clusters. They were not searched for here, so they have no "
        "stability or p-value, and none can be called novel."
    ]
    if not known.all():
        notes.append(
            f"{(~known).sum():,} of the {len(x):,} sites are unlike anything that the model saw. "
            "They are in no cluster, and have the number 0."
        )
    notes += _guidance_notes(recipe, {"guidance": 0})
    if model.attrs.get("synthetic"):
        notes.append("The model was fitted on synthetic terrain.")
    scores = score_sweep(x[known], [replace(given, labels=labels[known])], settings, 1)
    clusters = _store(scaling, x, [given], given, scores, notes, settings["seed"])
    return clusters.assign_attrs(chosen_by="the saved model", refit_method=""), model


def _scale(features: xr.Dataset, settings: Settings) -> tuple[Scaling, np.ndarray, list[str]]:
    options = settings["features"]
    scaling, notes = fit_scaling(features, options["use"], options["scaling"])
    return scaling, scaling.apply(features), notes


def _recipe(method: str, k: int, options: Settings) -> Recipe:
    guidance = float(options["guidance"]) if method == "guided" else 0.0
    return Recipe(method, k, options["covariance"], options["max_fit_sites"], guidance)


def _store(
    scaling: Scaling,
    x: np.ndarray,
    partitions: list[Partition],
    chosen: Partition,
    scores: pd.DataFrame,
    notes: list[str],
    seed: int,
) -> xr.Dataset:
    known, silhouettes = chosen.labels > 0, np.full(chosen.numbers.max(), np.nan)
    if len(present := np.unique(chosen.labels[known])) > 1:
        silhouettes[present - 1] = cluster_silhouettes(
            Grouping(x[known], chosen.labels[known], seed)
        )
    return xr.Dataset(
        {
            "scaled": (("site", "feature"), x),
            "cluster": ("site", chosen.labels),
            "silhouette": ("number", silhouettes),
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


def _guidance_notes(recipe: Recipe, options: Settings) -> list[str]:
    if recipe.guidance:
        asked = "Agreement" if recipe.guidance > 0 else "Disagreement"
        return [
            f"{asked} with the map was asked for (guidance {recipe.guidance:g}), so it is no "
            "finding in itself. Any p-values allow for that search."
        ]
    if options["guidance"]:
        return ["clustering.guidance had no effect: set clustering.methods to [guided] to use it."]
    return []
