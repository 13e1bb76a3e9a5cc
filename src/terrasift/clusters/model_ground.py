"""What a model keeps of the ground that it was fitted on, and what that says of new ground."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from terrasift.clusters.descriptions import describe_clusters
from terrasift.clusters.model import Model
from terrasift.clusters.record import Clusters
from terrasift.ground.features.record import Features
from terrasift.ground.terrain.description import AVERAGE, in_words, themes_of
from terrasift.ground.terrain.fine_texture import TELLING_SHIFT, FineTexture, shift_in_words


def remembering(model: Model, features: Features, labels: np.ndarray) -> Model:
    """With its clusters' descriptions, its features' percentiles, and the DEM's fine texture."""
    known = {name: v[~np.isnan(v)] for name, v in features.values.items()}
    described = describe_clusters(features, labels, range(1, labels.max() + 1))
    return replace(
        model,
        descriptions=tuple(described.values()),
        percentiles={name: np.percentile(v, range(101)) for name, v in known.items() if v.size},
        texture=FineTexture.of(features.values) if features.source == "dem" else None,
    )


def on_new_ground(clusters: Clusters, model: Model, features: Features) -> Clusters:
    """With the model's descriptions and percentiles, and an alarm if the DEM is unlike its own."""
    clusters = replace(
        clusters,
        descriptions=model.descriptions or _from_cluster_means(model, features),
        percentiles=model.percentiles,
    )
    if features.source == "table":
        return clusters
    shift = model.texture.shift(features.values) if model.texture else np.nan
    if np.isnan(shift):
        note = (
            "It could not be checked that this DEM is as sharp as the model's at the finest scale. "
            "That needs a model fitted by this version of terrasift, with the roughness family."
        )
        return replace(clusters, notes=(*clusters.notes, note))
    alarm = (
        "This DEM's fine texture differs from the model's: for ground of the same roughness, it is "
        f"{shift_in_words(shift)} at the finest scale. If that comes from how the DEMs were made, "
        "sites may change cluster for no geologic reason. Where the two DEMs overlap, terrasift "
        "compare gives the features.use that transfers."
    )
    return replace(clusters, alarms=(alarm,) * (abs(shift) > TELLING_SHIFT))


def _from_cluster_means(model: Model, features: Features) -> tuple[str, ...]:
    """For a model of format 1. Its features were standardised, unless every spread is 1."""
    if (model.scaling.spread == 1).all():
        return ()
    themes = themes_of(features.about, features.source == "dem")
    return tuple(
        in_words(dict(zip(model.scaling.names, ndtr(mean) - 0.5, strict=True)), themes) or AVERAGE
        for mean in model.reach.typical
    )
