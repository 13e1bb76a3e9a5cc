"""The saved model: the fitted scaling and clusters, as plain arrays."""

import numpy as np
import xarray as xr

from terrasift.clustering.methods import assign
from terrasift.clustering.scaling import Scaling
from terrasift.clustering.sweep import Partition

RULE_DIMENSIONS = {
    "weights": ("component",),
    "means": ("component", "feature"),
    "covariances": ("component", "feature", "other_feature"),
    "structure": (),
    "parents": ("split",),
    "halves": ("split", "half", "feature"),
    "exemplars": ("exemplar", "feature"),
    "exemplar_components": ("exemplar",),
}
SCALING_ARRAYS = ("offset", "centre", "spread", "fill")
SITE_ATTRIBUTES = ("body", "radius_m", "size_km", "cells", "pixel_m", "synthetic")


def build_model(scaling: Scaling, partition: Partition, features: xr.Dataset) -> xr.Dataset:
    """All that is needed to put a new site in one of these clusters."""
    recipe = partition.recipe
    arrays = {
        "transform": (("feature",), np.array(scaling.transforms, dtype=str)),
        **{name: (("feature",), getattr(scaling, name)) for name in SCALING_ARRAYS},
        **{name: (RULE_DIMENSIONS[name], values) for name, values in partition.rule.items()},
        "cluster": (("component",), partition.numbers),
    }
    about = {name: features.attrs[name] for name in SITE_ATTRIBUTES if name in features.attrs}
    about |= {"method": recipe.method, "k": recipe.k}
    return xr.Dataset(arrays, {"feature": np.array(scaling.names, dtype=str)}, about)


def scaling_of(model: xr.Dataset) -> Scaling:
    """The scaling that a model was fitted with."""
    names, transforms = (model[name].values.tolist() for name in ("feature", "transform"))
    return Scaling(names, transforms, *(model[name].values for name in SCALING_ARRAYS))


def predict(model: xr.Dataset, features: xr.Dataset) -> np.ndarray:
    """The cluster of each site, from its features in physical units."""
    rule = {name: model[name].values for name in RULE_DIMENSIONS if name in model}
    return model["cluster"].values[assign(rule, scaling_of(model).apply(features))]
