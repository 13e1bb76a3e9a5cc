"""The result tables, with the columns that users rely on."""

import numpy as np
import pandas as pd
import xarray as xr

from terrasift.validity.external import external_indexes


def features_table(features: xr.Dataset) -> pd.DataFrame:
    """features.csv"""
    return _positions(features).assign(**{str(name): features[name].values for name in features})


def cluster_tables(
    features: xr.Dataset, units: xr.Dataset, clusters: xr.Dataset
) -> dict[str, pd.DataFrame]:
    """The tables of the clustering stage, by file name."""
    from terrasift.validity.choice import choices

    indexes = indexes_table(clusters, units)
    return {
        "sites": sites_table(features, units, clusters),
        "indexes": indexes,
        "choices": choices(indexes),
    }


def novelty_tables(novelty: xr.Dataset, units: xr.Dataset) -> dict[str, pd.DataFrame]:
    """The tables of the comparison, by file name."""
    rows, columns = np.indices(novelty["shared"].shape).reshape(2, -1)
    shared = {
        "cluster": novelty["cluster"].values[rows],
        "unit": symbols(units, columns),
        "sites": novelty["shared"].values.ravel(),
    }
    return {
        "distances": distances_table(novelty, units),
        "novelty": novelty_table(novelty, units),
        "contingency": pd.DataFrame(shared),
        "power": power_table(novelty),
    }


def sites_table(features: xr.Dataset, units: xr.Dataset, clusters: xr.Dataset) -> pd.DataFrame:
    """sites.csv"""
    table = _positions(features).assign(
        unit=symbols(units, units["code"].values),
        unit_share=units["unit_share"].values.round(3),
        cluster=clusters["cluster"].values,
    )
    if "given" in clusters:
        table["given_cluster"] = clusters["given"].values[table["cluster"] - 1]
    return table


def indexes_table(clusters: xr.Dataset, units: xr.Dataset) -> pd.DataFrame:
    """indexes.csv"""
    columns = ["method", "k", "index", "value"]
    rows = list(zip(*(clusters[f"score_{name}"].values for name in columns), strict=True))
    partitions = list(
        zip(clusters["partition_method"].values, clusters["partition_k"].values, strict=True)
    )
    for partition, labels in zip(partitions, clusters["labels"].values, strict=True):
        found = external_indexes(labels, np.where(labels > 0, units["code"].values, -1))
        rows += [(*partition, *item) for item in found.items()]
    table = pd.DataFrame(sorted(rows, key=lambda row: partitions.index(row[:2])), columns=columns)
    return table.assign(chosen=(table["method"] == clusters.method) & (table["k"] == clusters.k))


def distances_table(novelty: xr.Dataset, units: xr.Dataset) -> pd.DataFrame:
    """distances.csv"""
    rows, columns = np.nonzero(novelty["distance"].notnull().values)
    measures = ("kl", "kl_reverse", "distance", "overlap", "kl_full", "component")
    return pd.DataFrame(
        {"cluster": novelty["cluster"].values[rows], "unit": symbols(units, columns)}
        | {name: novelty[name].values[rows, columns] for name in measures if name in novelty}
    )


def novelty_table(novelty: xr.Dataset, units: xr.Dataset) -> pd.DataFrame:
    """novelty.csv"""
    shared, sites = novelty["shared"].values, novelty["sites"].values
    most = shared.max(axis=1, initial=0)
    lies_on = np.array([row.argmax() if row.any() else -1 for row in shared], dtype=int)

    def stored(*names: str) -> dict[str, np.ndarray]:
        return {name: novelty[name].values for name in names}

    return pd.DataFrame(
        {
            **stored("cluster", "sites"),
            "nearest_unit": symbols(units, novelty["nearest"].values),
            "distance": np.fmin.reduce(novelty["distance"].values, axis=1, initial=np.nan),
            **stored(
                "distance_low", "distance_high", "p_value", "distinct", "stability", "verdict"
            ),
            **stored("gap_sd", "chance_gap_sd", "noise_floor"),
            "lies_on": symbols(units, lies_on),
            "lies_on_share": np.where(most > 0, most / sites, np.nan),
            "set_apart_by": [
                _set_apart(novelty["feature"].values, row) for row in novelty["contrast"].values
            ],
            "blocks": pd.array(novelty["blocks"].values, dtype="Int64"),
            **stored("silhouette", "warnings"),
            **_nearest_components(novelty),
        }
    )


def ranked(novelty: pd.DataFrame) -> pd.DataFrame:
    """The rows of novelty.csv by interest: distinct clusters first, doubtful ones last."""
    keys = novelty.assign(
        ordinary=~novelty["distinct"],
        doubtful=novelty["verdict"].isin(["too_small", "unstable"]),
        warned=novelty["distinct"] & (novelty["warnings"] != ""),
        near=-novelty["distance"],
    )
    order = ["ordinary", "doubtful", "warned", "p_value", "near", "cluster"]
    return novelty.loc[keys.sort_values(order).index]


def power_table(novelty: xr.Dataset) -> pd.DataFrame:
    """power.csv"""
    known = "smallest_found" in novelty
    shares = novelty["smallest_found"].values if known else np.empty(0)
    return pd.DataFrame(
        {
            "separation_sd": novelty["separation_sd"].values if known else [],
            "smallest_share": shares,
            "smallest_sites": pd.array(
                np.rint(shares * int(novelty["sites"].sum())), dtype="Int64"
            ),
        }
    )


def symbols(units: xr.Dataset, codes: np.ndarray) -> np.ndarray:
    """The symbols of units by their place in the legend; empty for -1."""
    return np.array([*units["symbol"].values.tolist(), ""], dtype=object)[codes]


def _nearest_components(novelty: xr.Dataset) -> dict[str, pd.Series]:
    if "component" not in novelty:
        return {}
    unit = novelty["nearest"].values
    components = pd.Series(novelty["component"].values[range(len(unit)), unit], dtype="Int64")
    return {"nearest_component": components.mask(unit < 0)}


def _set_apart(names: np.ndarray, contrasts: np.ndarray) -> str:
    top = [i for i in np.argsort(-np.abs(contrasts))[:3] if abs(contrasts[i]) >= 0.3]
    return "; ".join(f"{names[i]} {contrasts[i]:+.1f} sd" for i in top)


def _positions(features: xr.Dataset) -> pd.DataFrame:
    where = {
        name: features[name].values if name in features.coords else np.nan
        for name in ("lon", "lat")
    }
    return pd.DataFrame({"site": features["site"].values, **where})
