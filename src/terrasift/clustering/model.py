"""The saved model: the fitted scaling and clusters, as plain arrays."""

from pathlib import Path

import numpy as np
import xarray as xr
from scipy.special import chdtri

from terrasift.clustering.methods import assign
from terrasift.clustering.mixture import VARIANCE_FLOOR
from terrasift.clustering.scaling import Scaling
from terrasift.clustering.sweep import Partition
from terrasift.errors import InputError
from terrasift.store import read_dataset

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
RESOLUTION_TOLERANCE = 0.05


def build_model(scaling: Scaling, partition: Partition, features: xr.Dataset) -> xr.Dataset:
    """All that is needed to put a new site in one of these clusters."""
    recipe = partition.recipe
    arrays = {
        "transform": (("feature",), np.array(scaling.transforms, dtype=str)),
        **{name: (("feature",), getattr(scaling, name)) for name in SCALING_ARRAYS},
        **{name: (RULE_DIMENSIONS[name], values) for name, values in partition.rule.items()},
        "cluster": (("component",), partition.numbers),
    }
    arrays |= _ranges(scaling.apply(features), partition.labels)
    about = {name: features.attrs[name] for name in SITE_ATTRIBUTES if name in features.attrs}
    about |= {"method": recipe.method, "k": recipe.k, "guidance": recipe.guidance}
    return xr.Dataset(arrays, {"feature": np.array(scaling.names, dtype=str)}, about)


def scaling_of(model: xr.Dataset) -> Scaling:
    """The scaling that a model was fitted with."""
    names, transforms = (model[name].values.tolist() for name in ("feature", "transform"))
    return Scaling(names, transforms, *(model[name].values for name in SCALING_ARRAYS))


def read_model(path: str) -> xr.Dataset:
    """Load the file that the setting clustering.model names."""
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file. Set clustering.model to a run's model.nc.")
    return read_dataset(Path(path), "model")


def check_sites(model: xr.Dataset, path: str, size_km: float | None, pixel_m: float) -> None:
    """Refuse a model whose features were measured at another scale."""
    if "size_km" not in model.attrs:
        raise InputError(f"{path}: was fitted on a table. Give a model that a run on a DEM wrote.")
    if size_km and size_km != model.size_km:
        raise InputError(
            f"{path}: was fitted with another site size, {model.size_km:g} km and not {size_km:g}. "
            "Remove sites.size_km, or fit a new model."
        )
    if abs(pixel_m / model.pixel_m - 1) > RESOLUTION_TOLERANCE:
        raise InputError(
            f"{path}: was fitted at another resolution, {model.pixel_m:,.0f} m pixels and not "
            f"{pixel_m:,.0f} m. Give tiles of that resolution, or fit a new model."
        )


def check_features(model: xr.Dataset, path: str, names: list[str]) -> None:
    """Refuse a model that needs features other than ``names``."""
    if missing := [name for name in scaling_of(model).names if name not in names]:
        raise InputError(
            f"{path}: was fitted on another feature set, and needs {', '.join(missing)}. "
            "Give it the same features (features.families), or fit a new model."
        )


def predict(model: xr.Dataset, features: xr.Dataset) -> np.ndarray:
    """The cluster of each site, or 0 for one beyond the reach of every cluster."""
    x = scaling_of(model).apply(features)
    rule = {name: model[name].values for name in RULE_DIMENSIONS if name in model}
    ranges = zip(*(model[name].values for name in ("typical", "whitener", "reach")), strict=True)
    known = [np.linalg.norm((x - mean) @ white, axis=1) <= reach for mean, white, reach in ranges]
    return np.where(np.any(known, axis=0), model["cluster"].values[assign(rule, x)], 0)


def _ranges(x: np.ndarray, labels: np.ndarray) -> dict[str, tuple]:
    """Each cluster's ellipsoid: it holds all the cluster's sites, and 99.99% of its Gaussian."""
    d, found = x.shape[1], []
    for number in range(1, labels.max() + 1):
        mean = x[labels == number].mean(axis=0)
        offsets = x[labels == number] - mean
        covariance = offsets.T @ offsets / len(offsets) + VARIANCE_FLOOR * np.diag(x.var(axis=0))
        white = np.linalg.inv(np.linalg.cholesky(covariance)).T
        farthest = np.linalg.norm(offsets @ white, axis=1).max()
        found.append((mean, white, np.fmax(1.001 * farthest, np.sqrt(chdtri(d, 1e-4)))))
    means, whiteners, reaches = map(np.array, zip(*found, strict=True))
    return {
        "typical": (("number", "feature"), means),
        "whitener": (("number", "feature", "other_feature"), whiteners),
        "reach": (("number",), reaches),
    }
