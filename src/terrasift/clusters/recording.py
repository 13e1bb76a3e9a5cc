"""The record of a chosen partition, however it was come by."""

from dataclasses import replace

import numpy as np
import pandas as pd

from terrasift.clusters.methods import Recipe
from terrasift.clusters.model import Model
from terrasift.clusters.procedure import Rows
from terrasift.clusters.record import SAVED_MODEL, Clusters, Segmentation
from terrasift.clusters.segments import Segmenter
from terrasift.clusters.sweep import Partition
from terrasift.clusters.validity.grouping import Grouping
from terrasift.clusters.validity.internal import cluster_silhouettes
from terrasift.ground.space.scaling import Scaling


def with_model(
    clusters: Clusters, model: Model, segmenter: Segmenter | None, rows: Rows
) -> Clusters:
    """With each site's membership, and the segments if there are any."""
    clusters = replace(clusters, membership=model.membership(clusters.scaled, clusters.labels))
    if segmenter is None or model.factors is None:
        return clusters
    return replace(clusters, segmentation=Segmentation(model.factors, segmenter, rows.of_site))


def record_of(
    scaling: Scaling,
    x: np.ndarray,
    rows: Rows,
    partitions: list[Partition],
    chosen: Partition,
    scores: pd.DataFrame,
    notes: list[str],
    seed: int,
) -> Clusters:
    """The ``chosen`` one of the ``partitions``, as a saved model would have given it."""
    known = chosen.labels > 0
    silhouettes = np.full(chosen.numbers.max(), np.nan)
    if len(present := np.unique(chosen.labels[known])) > 1:
        silhouettes[present - 1] = cluster_silhouettes(
            Grouping(rows.x[known], chosen.labels[known], seed)
        )
    tried = [(p.recipe.method, p.recipe.k) for p in partitions]
    return Clusters(
        feature_names=tuple(scaling.names),
        scaled=x,
        labels=chosen.labels[rows.of_site],
        silhouettes=silhouettes,
        recipe=chosen.recipe,
        chosen_by=SAVED_MODEL,
        refit_method="",
        tried=pd.DataFrame(tried, columns=["method", "k"]),
        tried_labels=np.array([p.labels[rows.of_site] for p in partitions], np.int8),
        scores=scores,
        notes=tuple(notes),
        membership=np.full(len(x), np.nan),
    )


def guidance_notes(recipe: Recipe, asked_guidance: float) -> list[str]:
    """What a guided search means for the findings, or that the setting did nothing."""
    if recipe.guidance:
        asked = "Agreement" if recipe.guidance > 0 else "Disagreement"
        return [
            f"{asked} with the map was asked for (guidance {recipe.guidance:g}), so it is no "
            "finding in itself. Any p-values allow for that search."
        ]
    if asked_guidance:
        return ["clustering.guidance had no effect: set clustering.methods to [guided] to use it."]
    return []
