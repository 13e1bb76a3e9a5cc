"""anomalies.csv and unusual_places.csv."""

import pandas as pd

from terrasift.stores.anomalies import Anomalies
from terrasift.stores.feature_table import positions_table
from terrasift.stores.features import Features
from terrasift.stores.tables import set_apart_by
from terrasift.stores.units import Units


def anomalies_table(anomalies: Anomalies, features: Features, units: Units) -> pd.DataFrame:
    """A row for each, strongest first."""

    def column(name: str, kind: type = float) -> "pd.Series":
        return pd.Series([getattr(each, name) for each in anomalies.regions], dtype=kind)

    hearts = positions_table(features).iloc[column("heart", int)].reset_index(drop=True)
    return pd.DataFrame(
        {
            "anomaly": hearts.index + 1,
            "sites": column("sites", int),
            "area_km2": column("sites") * features.dem.scale.grid.area_km2,
            "lon": hearts["lon"],
            "lat": hearts["lat"],
            "lies_on": units.symbols(column("lies_on", int).to_numpy()),
            "looks_like": units.symbols(column("looks_like", int).to_numpy()),
            **{name: column(name) for name in ("distance", "p_value", "score", "lies_on_share")},
            "set_apart_by": [
                set_apart_by(anomalies.feature_names, a.differences) for a in anomalies.regions
            ],
            **{name: column(name, str) for name in ("warnings", "place", "crater")},
        }
    )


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
