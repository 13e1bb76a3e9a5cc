"""The saved model as model.nc: plain arrays, with no pickled objects."""

from dataclasses import asdict, astuple, fields
from pathlib import Path

import numpy as np
import xarray as xr

from terrasift.clusters.model import Model, Reach
from terrasift.clusters.steadying import Steadying
from terrasift.errors import InputError
from terrasift.ground.sites.survey import Scale
from terrasift.ground.space.scaling import Scaling
from terrasift.ground.terrain.fine_texture import FineTexture
from terrasift.runtime.netcdf import read_dataset, write_dataset

FORMAT_VERSION = 3
SCALING_ARRAYS = ("offset", "centre", "spread", "fill")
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
REACH_DIMENSIONS = {
    "typical": ("number", "feature"),
    "whitener": ("number", "feature", "other_feature"),
    "reach": ("number",),
}


def write_model(model: Model, path: Path) -> None:
    """Write model.nc."""

    def sides_of(name: str) -> tuple[str, ...]:
        column = "feature" if model.factors is None else "factor"
        return tuple(side.replace("feature", column) for side in RULE_DIMENSIONS[name])

    arrays = {
        "transform": (("feature",), np.array(model.scaling.transforms, dtype=str)),
        **{name: (("feature",), getattr(model.scaling, name)) for name in SCALING_ARRAYS},
        **{name: (sides_of(name), values) for name, values in model.rule.items()},
        "cluster": (("component",), model.numbers),
        **{name: (sides, getattr(model.reach, name)) for name, sides in REACH_DIMENSIONS.items()},
    }
    about = {"body": model.body, **(asdict(model.scale) if model.scale else {})}
    about |= {"synthetic": int(model.synthetic), "method": model.method, "k": model.k}
    if model.factors is not None:
        arrays["factors"] = (("feature", "factor"), model.factors)
        about["segment_sites"] = model.segment_sites
    if model.steadying:
        about |= {f"steadying_{name}": value for name, value in asdict(model.steadying).items()}
    if any(model.layers):
        arrays["layer"] = (("feature",), np.array(model.layers, dtype=str))
        about["layers"] = " ".join(dict.fromkeys(filter(None, model.layers)))
    names = {"feature": np.array(model.scaling.names, dtype=str)}
    if model.descriptions:
        arrays["description"] = (("number",), np.array(model.descriptions, dtype=str))
    if model.percentiles:
        names["measured"] = np.array(list(model.percentiles), dtype=str)
        arrays["percentiles"] = (("measured", "percent"), np.array([*model.percentiles.values()]))
    if model.texture:
        about["fine_texture"] = list(astuple(model.texture))
    dataset = xr.Dataset(arrays, names, about | {"guidance": model.guidance})
    write_dataset(dataset, path, "model", FORMAT_VERSION)


def read_model(path: Path) -> Model:
    """Load the file that the setting clustering.model names, of any version."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Set clustering.model to a run's model.nc.")
    stored = read_dataset(path, "model", FORMAT_VERSION)
    about = {name: np.asarray(value).tolist() for name, value in stored.attrs.items()}
    names, transforms = (stored[name].values.tolist() for name in ("feature", "transform"))
    return Model(
        scaling=Scaling(names, transforms, *(stored[name].values for name in SCALING_ARRAYS)),
        rule={name: stored[name].values for name in RULE_DIMENSIONS if name in stored},
        numbers=stored["cluster"].values,
        reach=Reach(*(stored[name].values for name in REACH_DIMENSIONS)),
        method=about["method"],
        k=about["k"],
        guidance=float(about["guidance"]),
        body=about["body"],
        scale=Scale(*(about[each.name] for each in fields(Scale))) if "size_km" in about else None,
        synthetic=bool(about["synthetic"]),
        # Version 1 has neither: its clusters are of single sites.
        factors=stored["factors"].values if "factors" in stored else None,
        segment_sites=about.get("segment_sites", 1.0),
        # Up to version 2, the ground was segmented once.
        steadying=Steadying(**{f.name: about[f"steadying_{f.name}"] for f in fields(Steadying)})
        if "steadying_copies" in about
        else None,
        layers=tuple(stored["layer"].values.tolist()) if "layer" in stored else (),
        descriptions=tuple(stored["description"].values.tolist())
        if "description" in stored
        else (),
        percentiles={
            str(row["measured"].item()): row.values for row in stored.get("percentiles", [])
        },
        texture=FineTexture(*about["fine_texture"]) if "fine_texture" in about else None,
    )
