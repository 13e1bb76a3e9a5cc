"""units.csv, unit_distances.csv, contacts.csv and mismatches.csv."""

import numpy as np
import pandas as pd

from terrasift.stores.audit import Audit
from terrasift.stores.feature_table import positions_table
from terrasift.stores.features import Features
from terrasift.stores.units import Units


def audit_tables(audit: Audit, features: Features, units: Units) -> dict[str, pd.DataFrame]:
    """By the name of their step's output."""
    return {
        "unit_table": units_table(audit, features, units),
        "unit_distances": unit_distances_table(audit, units),
        "contacts": contacts_table(audit, units),
    }


def units_table(audit: Audit, features: Features, units: Units) -> pd.DataFrame:
    """A row for each unit that has a site, in legend order."""
    every, nearest, codes = np.arange(len(units.legend)), audit.nearest, units.codes
    distance, low, high, floor = (
        np.where(nearest >= 0, m[every, nearest], np.nan) for m in vars(audit.distances).values()
    )
    kinds = pd.Series(audit.kinds.kind).groupby(codes).max().reindex(every)
    table = pd.DataFrame(
        {
            "unit": units.symbols(every),
            "sites": units.sites,
            "area_km2": units.sites * _site_km2(features),
            "nearest_unit": units.symbols(nearest),
            "distance": distance,
            "recognised_share": audit.recognised(codes),
            "kinds": kinds.where(kinds > 0).astype("Int64").array,
            "distance_low": low,
            "distance_high": high,
            "noise_floor": floor,
            "split_gap_sd": audit.kinds.gap_sd,
            "split_p_value": audit.kinds.p_value,
            "split_p_among_all": audit.kinds.p_among_all,
            "split_p_low": audit.kinds.p_low,
            "split_p_high": audit.kinds.p_high,
            "null_planets": pd.array(audit.kinds.null_planets, dtype="Int64"),
            "warnings": np.where(audit.kinds.borderline, "borderline", ""),
            "mismatch_share": np.bincount(codes[audit.flagged], minlength=len(every))
            / np.where(audit.audited & (units.sites > 0), units.sites, np.nan),
        }
    )
    return table.iloc[units.listed].query("sites > 0")


def unit_distances_table(audit: Audit, units: Units) -> pd.DataFrame:
    """A row for each two audited units, once, in legend order."""
    listed = audit.distances.distance[np.ix_(units.listed, units.listed)]
    a, b = units.listed[np.argwhere(np.triu(~np.isnan(listed), 1)).T]
    distance, low, high, floor = (matrix[a, b] for matrix in vars(audit.distances).values())
    pairs = {"unit_a": units.symbols(a), "unit_b": units.symbols(b), "distance": distance}
    return pd.DataFrame(pairs | {"distance_low": low, "distance_high": high, "noise_floor": floor})


def contacts_table(audit: Audit, units: Units) -> pd.DataFrame:
    """A row for each two units that touch, the longest contact first."""
    rows = [
        (
            *units.symbols(np.array([c.trace.first, c.trace.second])),
            *(c.trace.length_km, c.contrast, c.p_value, c.q_value, len(c.pairs)),
        )
        for c in audit.contacts
    ]
    numbers = dict.fromkeys(["length_km", "contrast", "p_value", "q_value"], float) | {
        "site_pairs": int
    }
    return pd.DataFrame(rows, columns=["unit_a", "unit_b", *numbers]).astype(numbers)


def mismatches_table(audit: Audit, features: Features, units: Units) -> pd.DataFrame:
    """A row for each listed area, the largest first."""

    def column(name: str, kind: type) -> "pd.Series":
        return pd.Series([getattr(each, name) for each in audit.mismatches], dtype=kind)

    hearts = positions_table(features).iloc[column("heart", int)].reset_index(drop=True)
    return pd.DataFrame(
        {
            "mismatch": hearts.index + 1,
            "sites": column("sites", int),
            "lon": hearts["lon"],
            "lat": hearts["lat"],
            **{n: units.symbols(column(n, int).to_numpy()) for n in ("mapped_as", "looks_like")},
            "probability": column("probability", float),
            **{name: column(name, str) for name in ("warnings", "place")},
        }
    )


def _site_km2(features: Features) -> float:
    return np.nan if features.dem.listed else features.dem.scale.grid.area_km2
