"""sites.csv, which gathers what every subject found of each site."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from terrasift.audit.record import Audit
from terrasift.clusters.record import Clusters
from terrasift.clusters.tables import indexes_table
from terrasift.clusters.validity.choice import choices
from terrasift.ground.features.record import Features
from terrasift.ground.features.table import positions_table
from terrasift.ground.units.record import Units
from terrasift.novelty.anomalies.record import Anomalies


def cluster_tables(features: Features, units: Units, clusters: Clusters) -> dict[str, pd.DataFrame]:
    """The tables of the clustering stage, by file name."""
    indexes = indexes_table(clusters, units)
    return {
        "sites": sites_table(features, units, clusters),
        "indexes": indexes,
        "choices": choices(indexes),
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
