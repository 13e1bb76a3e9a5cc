"""anomalies.csv and unusual_places.csv."""

import numpy as np
import pandas as pd

from terrasift.clusters.record import Clusters
from terrasift.ground.features.record import Features
from terrasift.ground.features.table import positions_table
from terrasift.ground.outlines.record import Outlined
from terrasift.ground.units.record import Units
from terrasift.novelty.anomalies.record import Anomalies
from terrasift.novelty.anomalies.same_ground import clusters_on_same_ground
from terrasift.novelty.verdicts.record import Verdicts
from terrasift.novelty.verdicts.tables import set_apart_by


def same_as_clusters(
    anomalies: Anomalies, features: Features, clusters: Clusters, verdicts: Verdicts
) -> np.ndarray:
    """For each anomaly, the distinct cluster with which it is one finding, or 0."""
    is_found = np.isin(clusters.labels, verdicts.numbers[verdicts.distinct])
    return clusters_on_same_ground(
        anomalies.labels, clusters.labels * is_found, features.neighbours
    )


def anomalies_table(
    anomalies: Anomalies, outlined: Outlined, features: Features, units: Units, same_as: np.ndarray
) -> pd.DataFrame:
    """A row for each, strongest first. ``same_as`` is from ``same_as_clusters``."""

    def column(name: str, kind: type = float) -> "pd.Series":
        return pd.Series([getattr(each, name) for each in anomalies.regions], dtype=kind)

    hearts = positions_table(features).iloc[column("heart", int)].reset_index(drop=True)
    numbers = np.arange(len(hearts)) + 1
    lies_on, lies_on_share = numbers, np.empty(0)
    # Listed places have no overlay, and no anomalies.
    if outlined.overlay:
        lies_on, lies_on_share = outlined.overlay.main_units(numbers, over=0.5)
    table = pd.DataFrame(
        {
            "anomaly": numbers,
            "sites": column("sites", int),
            "lon": hearts["lon"],
            "lat": hearts["lat"],
            "lies_on": units.symbols(lies_on),
            "compared_with": [
                "; ".join(units.symbols(np.array(a.compared_with, int))) for a in anomalies.regions
            ],
            "looks_like": units.symbols(column("looks_like", int).to_numpy()),
            "significant": column("significant", bool),
            **{name: column(name) for name in ("p_value", "p_low", "p_high")},
            "null_planets": column("null_planets", int),
            **{name: column(name) for name in ("distance", "score")},
            "lies_on_share": lies_on_share,
            "same_as_cluster": pd.Series(same_as, dtype="Int64").mask(same_as == 0),
            "cause": np.where(column("is_slope", bool), "regional slope", ""),
            "set_apart_by": [
                set_apart_by(anomalies.feature_names, a.differences) for a in anomalies.regions
            ],
            "warnings": column("warnings", str),
            "place": pd.Series([place.name for place in outlined.places], dtype=str),
            "crater": pd.Series([place.crater for place in outlined.places], dtype=str),
        }
    )
    return outlined.with_areas(table, "anomaly")


def unusual_table(anomalies: Anomalies, features: Features, units: Units) -> pd.DataFrame:
    """A row for each place, the most unusual first."""
    rows, names = [each.row for each in anomalies.unusual], anomalies.feature_names
    table = positions_table(features).iloc[rows].reset_index(drop=True)
    table.insert(0, "rank", table.index + 1)
    return table.assign(
        unusualness=anomalies.unusualness[rows],
        unit=units.symbols(units.codes[rows]),
        anomaly=anomalies.labels[rows],
        set_apart_by=[set_apart_by(names, each.differences) for each in anomalies.unusual],
        place=[each.place for each in anomalies.unusual],
    )
