"""Giving new ground the clusters of a saved model."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from terrasift.clusters.methods import Recipe
from terrasift.clusters.model import Model
from terrasift.clusters.model_file import read_model
from terrasift.clusters.model_ground import on_new_ground
from terrasift.clusters.options import ClusterOptions
from terrasift.clusters.procedure import Rows
from terrasift.clusters.record import Clusters
from terrasift.clusters.recording import guidance_notes, record_of, with_model
from terrasift.clusters.segments import Segmenter
from terrasift.clusters.sweep import Partition
from terrasift.clusters.validity.scoring import score_sweep
from terrasift.ground.features.record import Features


def apply_model(features: Features, path: str, options: ClusterOptions) -> tuple[Clusters, Model]:
    """The clusters that the model at ``path`` gives these sites, and that model."""
    model = read_model(Path(path))
    model.check_features(path, list(features.values))
    x = model.scaling.apply(features.values)
    segmenter = (
        None
        if model.factors is None
        else Segmenter(features.neighbours, model.segment_sites, model.steadying)
    )
    # Places with no neighbours stay segments of one site.
    rows = Rows.of(model.space(x), None, segmenter)
    are_alone = segmenter is not None and not len(segmenter.pairs)
    # Segments scatter far less than sites, so a mixture's widest part would take every lone site.
    by_site = are_alone and "covariances" in model.rule
    labels = model.predict_alone(x) if by_site else model.predict(x, rows)
    recipe, known = Recipe(model.method, model.k, guidance=model.guidance), labels > 0
    # The indexes are of rows, each of which takes the cluster of its sites that have one.
    by_row = np.zeros(len(rows.x), dtype=labels.dtype)
    by_row[rows.of_site[known]] = labels[known]
    given, seen = Partition(recipe, {}, model.numbers, by_row), by_row > 0
    notes = [
        "A saved model assigned the clusters. They were not searched for here, so they have no "
        "stability or p-value, and none can be called novel."
    ]
    if not known.all():
        notes.append(
            f"{(~known).sum():,} of the {len(x):,} sites are unlike anything that the model saw. "
            "They are in no cluster, and have the number 0."
        )
    notes += guidance_notes(recipe, 0)
    if model.synthetic:
        notes.append("The model was fitted on synthetic terrain.")
    if are_alone:
        notes.append(
            "The model's clusters are of segments, and each place here was assigned alone. That "
            "is noisier, so heed membership in sites.csv."
        )
    scored = Rows.of(rows.x[seen]), [replace(given, labels=by_row[seen])]
    scores = score_sweep(*scored, options.indexes, options.seed, 1)
    clusters = record_of(model.scaling, x, rows, [given], given, scores, notes, options.seed)
    clusters = replace(clusters, labels=labels, tried_labels=labels[None].astype(np.int8))
    return on_new_ground(with_model(clusters, model, segmenter, rows), model, features), model
