"""The result tables, with the columns that users rely on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from terrasift.audit.record import Audit
from terrasift.clusters.record import Clusters
from terrasift.clusters.validity.choice import choices
from terrasift.clusters.validity.external import external_indexes
from terrasift.ground.features.record import Features
from terrasift.ground.features.table import positions_table
from terrasift.ground.units.record import Units
from terrasift.novelty.anomalies.record import Anomalies
from terrasift.novelty.comparison import MEASURES
from terrasift.novelty.verdicts.record import Power, Verdicts


def cluster_tables(features: Features, units: Units, clusters: Clusters) -> dict[str, pd.DataFrame]:
    """The tables of the clustering stage, by file name."""
    indexes = indexes_table(clusters, units)
    return {
        "sites": sites_table(features, units, clusters),
        "indexes": indexes,
        "choices": choices(indexes),
    }


def novelty_tables(verdicts: Verdicts, units: Units) -> dict[str, pd.DataFrame]:
    """The tables of the comparison, by file name."""
    shared = verdicts.comparison.shared[:, units.listed]
    rows, columns = np.indices(shared.shape).reshape(2, -1)
    pairs = {"cluster": verdicts.numbers[rows], "unit": units.symbols(units.listed[columns])}
    return {
        "distances": distances_table(verdicts, units),
        "novelty": novelty_table(verdicts, units),
        "contingency": pd.DataFrame(pairs | {"sites": shared.ravel()}),
        "power": power_table(verdicts),
    }


def sites_table(
    features: Features,
    units: Units,
    clusters: Clusters,
    anomalies: Anomalies | None = None,
    audit: Audit | None = None,
) -> pd.DataFrame:
    """sites.csv"""
    table = positions_table(features).assign(
        unit=units.symbols(units.codes),
        unit_share=units.unit_share.round(3),
        cluster=clusters.labels,
    )
    if clusters.given is not None:
        table["given_cluster"] = clusters.given[clusters.labels - 1]
    if features.source == "table":
        return table
    if units.at_point is not None:
        table.insert(3, "unit_at_point", units.symbols(units.at_point))
    table = table.assign(
        segment=clusters.segmentation.labels + 1 if clusters.segmentation else np.nan,
        membership=clusters.membership.round(3),
        unusualness=anomalies.unusualness.round(3) if anomalies else np.nan,
        anomaly=anomalies.labels if anomalies else np.nan,
        looks_like=units.symbols(audit.by_site.unit) if audit else "",
        looks_like_probability=audit.by_site.probability.round(3) if audit else np.nan,
        mismatch=audit.by_site.flagged.astype(int) if audit and units.sites.any() else np.nan,
        kind=pd.Series(audit.kinds.kind, dtype="Int64").replace(0, pd.NA) if audit else np.nan,
    )
    return table.join(given_columns(features, list(table)))


def given_columns(features: Features, taken: Sequence[str]) -> pd.DataFrame:
    """The user's own columns of listed places. One whose name is in use starts with ``given_``."""
    used = {name.lower() for name in (*taken, *features.values, "verdict", "colour", "fid", "geom")}
    found = {}
    for name, values in features.dem.columns.items():
        while name.lower() in used:
            name = f"given_{name}"
        used.add(name.lower())
        found[name] = values
    return pd.DataFrame(found, index=range(len(features)))


def indexes_table(clusters: Clusters, units: Units) -> pd.DataFrame:
    """indexes.csv"""
    rows = list(clusters.scores.itertuples(index=False, name=None))
    partitions = list(clusters.tried.itertuples(index=False, name=None))
    for partition, labels in zip(partitions, clusters.tried_labels, strict=True):
        found = external_indexes(labels, np.where(labels > 0, units.codes, -1))
        rows += [(*partition, *item) for item in found.items()]
    rows.sort(key=lambda row: partitions.index(row[:2]))
    table, chosen = pd.DataFrame(rows, columns=clusters.scores.columns), clusters.recipe
    return table.assign(chosen=(table["method"] == chosen.method) & (table["k"] == chosen.k))


def distances_table(verdicts: Verdicts, units: Units) -> pd.DataFrame:
    """distances.csv"""
    found = vars(verdicts.comparison)
    rows, columns = np.nonzero(~np.isnan(verdicts.comparison.distance[:, units.listed]))
    columns = units.listed[columns]
    return pd.DataFrame(
        {"cluster": verdicts.numbers[rows], "unit": units.symbols(columns)}
        | {n: found[n][rows, columns] for n in (*MEASURES, "component") if found[n] is not None}
    )


def novelty_table(verdicts: Verdicts, units: Units) -> pd.DataFrame:
    """novelty.csv"""
    found, evidence = verdicts.comparison, verdicts.evidence
    most = found.shared.max(axis=1, initial=0)
    lies_on = np.array([row.argmax() if row.any() else -1 for row in found.shared], dtype=int)
    table = pd.DataFrame(
        {
            "cluster": verdicts.numbers,
            "sites": found.sites,
            "nearest_unit": units.symbols(found.nearest),
            "distance": np.fmin.reduce(found.distance, axis=1, initial=np.nan),
            "distance_low": evidence.distance_low,
            "distance_high": evidence.distance_high,
            "p_value": evidence.p_value,
            "p_low": evidence.p_low,
            "p_high": evidence.p_high,
            "null_planets": pd.array(evidence.null_planets, dtype="Int64"),
            "distinct": verdicts.distinct,
            "stability": evidence.stability,
            "stability_error": evidence.stability_error,
            "verdict": verdicts.verdict,
            "gap_sd": evidence.gap_sd,
            "chance_gap_sd": evidence.chance_gap_sd,
            "noise_floor": evidence.noise_floor,
            "lies_on": units.symbols(lies_on),
            "lies_on_share": np.where(most > 0, most / found.sites, np.nan),
            "set_apart_by": [
                set_apart_by(verdicts.feature_names, row) for row in verdicts.differences
            ],
            "blocks": pd.array(evidence.blocks, dtype="Int64"),
            "silhouette": verdicts.silhouette,
            "warnings": verdicts.warnings,
        }
    )
    if found.component is not None:
        nearest = pd.Series(found.component[table.index, found.nearest], dtype="Int64")
        table["nearest_component"] = nearest.mask(found.nearest < 0)
    return table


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


def power_table(verdicts: Verdicts) -> pd.DataFrame:
    """power.csv"""
    power = verdicts.power or Power(np.empty(0), np.empty(0))
    sites = np.rint(power.smallest_share * int(verdicts.comparison.sites.sum()))
    return pd.DataFrame(vars(power) | {"smallest_sites": pd.array(sites, dtype="Int64")})


def set_apart_by(names: Sequence[str], differences: np.ndarray) -> str:
    """Up to three features that differ most, in standard deviations."""
    top = [i for i in np.argsort(-np.abs(differences))[:3] if abs(differences[i]) >= 0.3]
    return "; ".join(f"{names[i]} {differences[i]:+.1f} sd" for i in top)
