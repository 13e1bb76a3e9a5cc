"""From a feature store to the chosen partition: scale, sweep, score and choose."""

import json

import numpy as np
import pandas as pd
import xarray as xr

from terrasift.clustering.methods import Recipe
from terrasift.clustering.mixture import Mixture
from terrasift.clustering.model import build_model
from terrasift.clustering.scaling import fit_scaling
from terrasift.clustering.sweep import Partition, sweep
from terrasift.parallel import run_tasks
from terrasift.settings import Settings
from terrasift.validity.choice import choose_k, edge_note
from terrasift.validity.grouping import MAX_EXACT_SITES
from terrasift.validity.internal import INDEXES, score


def select_partition(
    features: xr.Dataset, settings: Settings, cores: int
) -> tuple[xr.Dataset, xr.Dataset]:
    """The clusters (scaled features, labels and every partition's indexes), and their model."""
    options, seed = settings["clustering"], settings["seed"]
    scaling, notes = fit_scaling(
        features, settings["features"]["use"], settings["features"]["scaling"]
    )
    x = scaling.apply(features)
    method, k = options["choose"]["method"] or options["methods"][0], options["choose"]["k"]
    pairs = [
        (m, n) for m in dict.fromkeys([*options["methods"], method]) for n in sorted(options["k"])
    ]
    recipes = [
        Recipe(*pair, options["covariance"], options["max_fit_sites"])
        for pair in dict.fromkeys([*pairs, (method, k)] if k else pairs)
    ]
    partitions, skipped = sweep(x, recipes, seed, cores)
    found = run_tasks(_score, [(x, partition, seed) for partition in partitions], cores)
    scores = pd.DataFrame(
        [
            (partition.recipe.method, partition.recipe.k, name, value)
            for partition, values in zip(partitions, found, strict=True)
            for name, value in values.items()
        ],
        columns=["method", "k", "index", "value"],
    )
    candidates = {p.recipe.k: p for p in partitions if p.recipe.method == method}
    chosen_by = "the setting clustering.choose"
    if k not in candidates:
        k, chosen_by = choose_k(scores, method)
        notes += edge_note(k, list(candidates))
    chosen = candidates[k]
    clusters = xr.Dataset(
        {
            "scaled": (("site", "feature"), x),
            "cluster": ("site", chosen.labels),
            **{f"score_{name}": ("score", scores[name].to_numpy()) for name in scores},
        },
        {"feature": np.array(scaling.names, dtype=str)},
        {
            "method": method,
            "k": k,
            "chosen_by": chosen_by,
            "notes": json.dumps(notes + skipped + _size_notes(len(x), chosen)),
        },
    )
    return clusters, build_model(scaling, chosen, features)


def _score(x: np.ndarray, partition: Partition, seed: int) -> dict[str, float]:
    values = score(x, partition.labels, list(INDEXES), seed)
    if "covariances" in partition.rule:
        values["bic"] = Mixture(**partition.rule).bic(x, partition.recipe.covariance)
    return values


def _size_notes(sites: int, chosen: Partition) -> list[str]:
    notes, recipe = [], chosen.recipe
    if empty := int((chosen.numbers == 0).sum()):
        notes.append(f"{empty} of the {recipe.k} fitted components won no site.")
    if sites > recipe.max_sites:
        notes.append(
            f"Clusters were fitted on a random {recipe.max_sites:,} of the {sites:,} sites "
            "(clustering.max_fit_sites), and then every site was assigned."
        )
    if sites > MAX_EXACT_SITES:
        notes.append(
            f"Indexes that compare pairs of sites used a sample of about {MAX_EXACT_SITES:,}, "
            "stratified by cluster."
        )
    return notes
