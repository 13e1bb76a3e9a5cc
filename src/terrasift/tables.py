"""The result tables, with the columns that users rely on."""

import numpy as np
import pandas as pd
import xarray as xr


def features_table(features: xr.Dataset) -> pd.DataFrame:
    """features.csv"""
    return _positions(features).assign(**{str(name): features[name].values for name in features})


def sites_table(features: xr.Dataset, units: xr.Dataset, clusters: xr.Dataset) -> pd.DataFrame:
    """sites.csv"""
    return _positions(features).assign(
        unit=symbols(units, units["code"].values),
        unit_share=units["unit_share"].values.round(3),
        cluster=clusters["cluster"].values,
    )


def indexes_table(clusters: xr.Dataset) -> pd.DataFrame:
    """indexes.csv"""
    table = pd.DataFrame(
        {name: clusters[f"score_{name}"].values for name in ("method", "k", "index", "value")}
    )
    chosen = (table["method"] == clusters.attrs["method"]) & (table["k"] == clusters.attrs["k"])
    return table.assign(chosen=chosen)


def distances_table(novelty: xr.Dataset, units: xr.Dataset) -> pd.DataFrame:
    """distances.csv"""
    rows, columns = np.nonzero(novelty["distance"].notnull().values)
    measures = ("kl", "kl_reverse", "distance", "overlap", "kl_full")
    return pd.DataFrame(
        {"cluster": rows + 1, "unit": symbols(units, columns)}
        | {name: novelty[name].values[rows, columns] for name in measures}
    )


def novelty_table(novelty: xr.Dataset, units: xr.Dataset) -> pd.DataFrame:
    """novelty.csv"""
    return pd.DataFrame(
        {
            "cluster": novelty["cluster"].values,
            "sites": novelty["sites"].values,
            "nearest_unit": symbols(units, novelty["nearest"].values),
            "distance": np.fmin.reduce(novelty["distance"].values, axis=1, initial=np.nan),
        }
    )


def symbols(units: xr.Dataset, codes: np.ndarray) -> np.ndarray:
    """The symbols of units by their place in the legend; empty for -1."""
    return np.array([*units["symbol"].values.tolist(), ""], dtype=object)[codes]


def _positions(features: xr.Dataset) -> pd.DataFrame:
    return pd.DataFrame({name: features[name].values for name in ("site", "lon", "lat")})
