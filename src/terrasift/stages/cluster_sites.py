"""From a feature store to the chosen partition: scale, sweep, score and choose."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from terrasift.clustering.methods import METHODS, Recipe
from terrasift.clustering.model import Model, Reach
from terrasift.clustering.scaling import Scaling, fit_scaling
from terrasift.clustering.sweep import Partition, sweep
from terrasift.errors import InputError
from terrasift.stages.options import ClusterOptions, ScalingOptions
from terrasift.stores.clusters import SAVED_MODEL, SUPPLIED, Clusters
from terrasift.stores.features import Features
from terrasift.stores.model import read_model
from terrasift.validity.choice import choose_k, edge_note
from terrasift.validity.grouping import MAX_EXACT_SITES, Grouping
from terrasift.validity.internal import cluster_silhouettes
from terrasift.validity.scoring import score_sweep
from terrasift.validity.stability import best_jaccard

MIN_STAND_IN_MATCH = 0.5


def cluster_sites(
    features: Features, options: ClusterOptions, cores: int, classes: np.ndarray | None = None
) -> tuple[Clusters, Model]:
    """The clusters and their model. Only a guided search looks at ``classes``."""
    if options.model:
        return _apply_model(features, options.model, options)
    scaling, x, notes = _scale(features, options.scaling)
    method, k, seed = options.chosen_method or options.methods[0], options.chosen_k, options.seed
    unguided = classes is None or classes.max() < 0
    if options.guidance and "guided" in [*options.methods, method] and unguided:
        raise InputError(
            "clustering.guidance: there is nothing to be guided by. Give a map with --geology, "
            "or a table's classes with --classes."
        )
    ks = sorted({*options.k, *([1] if "gap" in options.indexes else [])})
    pairs = [(m, n) for m in [*options.methods, method] for n in ks] + ([(method, k)] if k else [])
    recipes = [_recipe(*pair, options) for pair in dict.fromkeys(pairs)]
    partitions, skipped = sweep(x, recipes, seed, cores, classes)
    scores = score_sweep(x, partitions, options.indexes, seed, cores, classes)
    candidates = {p.recipe.k: p for p in partitions if p.recipe.method == method}
    chosen_by = "the setting clustering.choose"
    if k not in candidates:
        k, chosen_by = choose_k(scores, method)
        notes += edge_note(k, list(candidates))
    chosen = candidates[k]
    notes += (
        skipped + _size_notes(len(x), chosen) + _guidance_notes(chosen.recipe, options.guidance)
    )
    model = Model(
        *(scaling, chosen.rule, chosen.numbers, Reach.of(x, chosen.labels)),
        *(method, k, chosen.recipe.guidance),
        *(features.name, features.survey.scale if features.survey else None, features.synthetic),
    )
    clusters = _store(scaling, x, partitions, chosen, scores, notes, seed)
    return replace(clusters, chosen_by=chosen_by, refit_method=method), model


def adopt_partition(
    features: Features, labels: np.ndarray, options: ClusterOptions, cores: int
) -> Clusters:
    """The clusters of a partition made elsewhere, numbered from 1.

    It cannot be made again the same way. The method that best reproduces it stands in, if any does.
    """
    seed, k = options.seed, int(labels.max())
    scaling, x, notes = _scale(features, options.scaling)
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
    scores = score_sweep(x, [given], options.indexes, seed, 1)
    clusters = _store(scaling, x, [given], given, scores, notes, seed)
    return replace(clusters, chosen_by="the table", refit_method=stand_in)


def _apply_model(features: Features, path: str, options: ClusterOptions) -> tuple[Clusters, Model]:
    model = read_model(Path(path))
    model.check_features(path, list(features.values))
    x = model.scaling.apply(features.values)
    labels = model.predict(x)
    recipe, known = Recipe(model.method, model.k, guidance=model.guidance), labels > 0
    given = Partition(recipe, {}, model.numbers, labels)
    notes = [
        "A saved model assigned the clusters. They were not searched for here, so they have no "
        "stability or p-value, and none can be called novel."
    ]
    if not known.all():
        notes.append(
            f"{(~known).sum():,} of the {len(x):,} sites are unlike anything that the model saw. "
            "They are in no cluster, and have the number 0."
        )
    notes += _guidance_notes(recipe, 0)
    if model.synthetic:
        notes.append("The model was fitted on synthetic terrain.")
    scored = [replace(given, labels=labels[known])]
    scores = score_sweep(x[known], scored, options.indexes, options.seed, 1)
    return _store(model.scaling, x, [given], given, scores, notes, options.seed), model


def _scale(features: Features, options: ScalingOptions) -> tuple[Scaling, np.ndarray, list[str]]:
    scaling, notes = fit_scaling(features.values, features.about, options.use, options.mode)
    return scaling, scaling.apply(features.values), notes


def _recipe(method: str, k: int, options: ClusterOptions) -> Recipe:
    guidance = float(options.guidance) if method == "guided" else 0.0
    return Recipe(method, k, options.covariance, options.max_fit_sites, guidance)


def _store(
    scaling: Scaling,
    x: np.ndarray,
    partitions: list[Partition],
    chosen: Partition,
    scores: pd.DataFrame,
    notes: list[str],
    seed: int,
) -> Clusters:
    known, silhouettes = chosen.labels > 0, np.full(chosen.numbers.max(), np.nan)
    if len(present := np.unique(chosen.labels[known])) > 1:
        silhouettes[present - 1] = cluster_silhouettes(
            Grouping(x[known], chosen.labels[known], seed)
        )
    return Clusters(
        tuple(scaling.names),
        x,
        chosen.labels,
        silhouettes,
        chosen.recipe,
        SAVED_MODEL,
        "",
        pd.DataFrame([(p.recipe.method, p.recipe.k) for p in partitions], columns=["method", "k"]),
        np.array([p.labels for p in partitions], np.int8),
        scores,
        tuple(notes),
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


def _guidance_notes(recipe: Recipe, asked_guidance: float) -> list[str]:
    if recipe.guidance:
        asked = "Agreement" if recipe.guidance > 0 else "Disagreement"
        return [
            f"{asked} with the map was asked for (guidance {recipe.guidance:g}), so it is no "
            "finding in itself. Any p-values allow for that search."
        ]
    if asked_guidance:
        return ["clustering.guidance had no effect: set clustering.methods to [guided] to use it."]
    return []
