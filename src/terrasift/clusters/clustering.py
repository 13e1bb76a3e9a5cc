"""From sites to the chosen partition: segment, sweep, score and choose."""

from dataclasses import replace

import numpy as np

from terrasift.clusters.applying import apply_model
from terrasift.clusters.methods import METHODS, Recipe
from terrasift.clusters.model import Model, Reach
from terrasift.clusters.model_ground import remembering
from terrasift.clusters.options import ClusterOptions
from terrasift.clusters.procedure import Rows
from terrasift.clusters.record import SUPPLIED, Clusters
from terrasift.clusters.recording import guidance_notes, record_of, with_model
from terrasift.clusters.segments import Segmenter, default_sites_each
from terrasift.clusters.steadying import Steadying
from terrasift.clusters.sweep import Partition, sweep
from terrasift.clusters.validity.choice import choose_k, edge_note
from terrasift.clusters.validity.grouping import MAX_EXACT_SITES
from terrasift.clusters.validity.scoring import score_sweep
from terrasift.clusters.validity.stability import best_jaccard
from terrasift.errors import InputError
from terrasift.ground.features.record import Features
from terrasift.ground.space.record import Space

FOR_SITES, FOR_SEGMENTS = (
    ("gmm", "kmeans", "bisecting_kmeans"),
    ("kmeans", "gmm", "bisecting_kmeans"),
)
MIN_STAND_IN_MATCH, LEAST_SEGMENTS = 0.5, 6


def cluster_sites(
    features: Features,
    space: Space,
    options: ClusterOptions,
    cores: int,
    classes: np.ndarray | None = None,
) -> tuple[Clusters, Model]:
    """The clusters and their model. Only a guided search looks at ``classes``."""
    if options.model:
        return apply_model(features, options.model, options)
    scaling, x, factors, notes = space.scaling, space.scaled, space.leading_factors, [*space.notes]
    segmenter = None
    if factors is not None:
        sites_each = _sites_each(features, options.segment_km)
        segmenter = Segmenter(space.neighbours, sites_each, Steadying())
    rows = Rows.of(space.x, classes, segmenter)
    methods = options.methods or (FOR_SEGMENTS if segmenter else FOR_SITES)
    method, k, seed = options.chosen_method or methods[0], options.chosen_k, options.seed
    unguided = classes is None or classes.max() < 0
    if options.guidance and "guided" in [*methods, method] and unguided:
        raise InputError(
            "clustering.guidance: there is nothing to be guided by. Give a map with --geology, "
            "or a table's classes with --classes."
        )
    ks = sorted({*options.k, *([1] if "gap" in options.indexes else [])})
    pairs = [(m, n) for m in [*methods, method] for n in ks] + ([(method, k)] if k else [])
    recipes = [_recipe(*pair, options) for pair in dict.fromkeys(pairs)]
    partitions, skipped = sweep(rows, recipes, seed, cores)
    scores = score_sweep(rows, partitions, options.indexes, seed, cores)
    candidates = {p.recipe.k: p for p in partitions if p.recipe.method == method}
    chosen_by, open_k = "the setting clustering.choose", () if k in candidates else (*candidates,)
    if k not in candidates:
        k, chosen_by = choose_k(scores, method)
        notes += edge_note(k, list(candidates))
    chosen = candidates[k]
    notes += skipped + _size_notes(rows, chosen) + guidance_notes(chosen.recipe, options.guidance)
    model = Model(
        scaling=scaling,
        rule=chosen.rule,
        numbers=chosen.numbers,
        reach=Reach.of(x, chosen.labels[rows.of_site]),
        method=method,
        k=k,
        guidance=chosen.recipe.guidance,
        body=features.name,
        scale=features.survey.scale if features.survey else None,
        synthetic=features.synthetic,
        factors=factors,
        segment_sites=segmenter.sites_each if segmenter else 1.0,
        steadying=segmenter.steadying if segmenter else None,
        layers=tuple(features.about[name].layer for name in scaling.names),
    )
    clusters = record_of(scaling, x, rows, partitions, chosen, scores, notes, seed)
    clusters = replace(clusters, chosen_by=chosen_by, refit_method=method, open_k=open_k)
    model = remembering(model, features, clusters.labels)
    return with_model(clusters, model, segmenter, rows), model


def adopt_partition(
    space: Space, labels: np.ndarray, options: ClusterOptions, cores: int
) -> Clusters:
    """The clusters of a partition made elsewhere, numbered from 1.

    It cannot be made again the same way. The method that best reproduces it stands in, if any does.
    """
    seed, k = options.seed, int(labels.max())
    scaling, x, notes = space.scaling, space.scaled, [*space.notes]
    rows = Rows.of(x)
    trials, _ = sweep(
        rows, [_recipe(method, k, options) for method in METHODS if method != "guided"], seed, cores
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
    scores = score_sweep(rows, [given], options.indexes, seed, 1)
    clusters = record_of(scaling, x, rows, [given], given, scores, notes, seed)
    return replace(clusters, chosen_by="the table", refit_method=stand_in)


def _sites_each(features: Features, segment_km: float | None) -> float:
    site_km = features.dem.scale.size_km
    if segment_km is None:
        return default_sites_each(len(features))
    most_km = site_km * np.sqrt(len(features) / LEAST_SEGMENTS)
    if not site_km <= segment_km <= most_km:
        raise InputError(
            f"segments.size_km: {segment_km:g} must be from one site's width, {site_km:g}, to "
            f"{most_km:.4g}, which leaves {LEAST_SEGMENTS} segments. Change it, or remove it."
        )
    return (segment_km / site_km) ** 2


def _recipe(method: str, k: int, options: ClusterOptions) -> Recipe:
    guidance = float(options.guidance) if method == "guided" else 0.0
    return Recipe(method, k, options.covariance, options.max_fit_sites, guidance)


def _size_notes(rows: Rows, chosen: Partition) -> list[str]:
    notes, recipe, count = [], chosen.recipe, len(rows.x)
    kind = "sites" if rows.weights is None else "segments"
    if empty := int((chosen.numbers == 0).sum()):
        notes.append(f"{empty} of the {recipe.k} fitted components won no site.")
    if count > recipe.fitted_sites:
        notes.append(
            f"Clusters were fitted on a random {recipe.fitted_sites:,} of the {count:,} {kind}, "
            "and then every site was assigned."
        )
    if count > MAX_EXACT_SITES:
        notes.append(
            f"Indexes that compare pairs of {kind} used a sample of about {MAX_EXACT_SITES:,}, "
            "stratified by cluster."
        )
    return notes
