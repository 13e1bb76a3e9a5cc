"""Every method at every k."""

import zlib
from dataclasses import dataclass, replace

import numpy as np

from terrasift.clusters.methods import Recipe, Rule, assign
from terrasift.clusters.procedure import Rows
from terrasift.runtime.workers import run_tasks

MIN_SITES_PER_CLUSTER = 3


@dataclass(frozen=True)
class Partition:
    """A fitted clustering of rows. Clusters count from 1, from that with the most sites.

    ``numbers`` is the cluster of each of the rule's components, or 0 for one that won no site.
    """

    recipe: Recipe
    rule: Rule
    numbers: np.ndarray
    labels: np.ndarray


def fit_partition(rows: Rows, recipe: Recipe, seed: int) -> Partition:
    """One clustering. It has its own random numbers, so the rest of a sweep cannot change it."""
    x = rows.x
    family = "gmm" if recipe.method == "guided" else recipe.method
    rng = np.random.default_rng([seed, zlib.crc32(family.encode()), recipe.k])
    # On flat ground no feature varies, and all sites are one cluster.
    rule = recipe.fit(x, rng, rows.classes, rows.weights) if x.size else {"means": np.empty((1, 0))}
    recipe = replace(recipe, covariance=str(rule.get("structure", recipe.covariance)))
    components = assign(rule, x)
    numbers = numbers_by_size(np.bincount(components[rows.of_site], minlength=recipe.k))
    return Partition(recipe, rule, numbers, numbers[components])


def numbers_by_size(sizes: np.ndarray) -> np.ndarray:
    """Number groups from 1, largest first. An empty group gets 0."""
    return np.where(sizes > 0, np.argsort(np.argsort(-sizes, kind="stable")) + 1, 0)


def sweep(
    rows: Rows, recipes: list[Recipe], seed: int, cores: int
) -> tuple[list[Partition], list[str]]:
    """Fit the recipes that the data can support. Also returns notes on those that they cannot."""
    x, kind = rows.x, "sites" if rows.weights is None else "segments (patches of like sites)"
    distinct = len(np.unique(x, axis=0)) if x.size else 1
    most = max(min(distinct, len(x) // MIN_SITES_PER_CLUSTER), 1)
    usable, notes = [recipe for recipe in recipes if recipe.k <= most], []
    if len(usable) < len(recipes):
        few = f"only {len(x):,} {kind} to group"
        if distinct < len(x):
            few = f"{len(x):,} {kind} to group, and only {distinct:,} that differ"
        notes.append(f"No more than {most} clusters were tried: there are {few}.")
        tried = {recipe.method for recipe in usable}
        fallbacks = {r.method: replace(r, k=most) for r in recipes if r.method not in tried}
        usable += fallbacks.values()
    return run_tasks(fit_partition, [(rows, recipe, seed) for recipe in usable], cores), notes
