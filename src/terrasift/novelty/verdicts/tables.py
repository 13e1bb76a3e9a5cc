"""novelty.csv, distances.csv, contingency.csv and power.csv."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from terrasift.ground.outlines.overlay import Overlay
from terrasift.ground.units.record import Units
from terrasift.novelty.comparison import MEASURES
from terrasift.novelty.verdicts.record import Power, Verdicts


def novelty_tables(
    verdicts: Verdicts, units: Units, drawn: Overlay | None = None
) -> dict[str, pd.DataFrame]:
    """The tables of the comparison, by file name. ``drawn`` is that of the clusters' outlines."""
    return {
        "distances": distances_table(verdicts, units),
        "novelty": novelty_table(verdicts, units, drawn),
        "contingency": contingency_table(verdicts, units, drawn),
        "power": power_table(verdicts),
    }


def cluster_overlay(verdicts: Verdicts, units: Units, drawn: Overlay | None) -> Overlay:
    """The clusters' shares of the units: as they are ``drawn``, or else by counts of rows."""
    counts = verdicts.comparison
    return drawn or Overlay(verdicts.numbers, counts.shared, counts.sites, units.sites)


def contingency_table(verdicts: Verdicts, units: Units, drawn: Overlay | None) -> pd.DataFrame:
    """contingency.csv"""
    shared = verdicts.comparison.shared[:, units.listed]
    rows, columns = np.indices(shared.shape).reshape(2, -1)
    pairs = {"cluster": verdicts.numbers[rows], "unit": units.symbols(units.listed[columns])}
    table = pd.DataFrame(pairs | {"sites": shared.ravel()})
    if drawn is None:
        return table
    return table.assign(
        area_km2=np.ravel([drawn.shared_by(number)[units.listed] for number in verdicts.numbers])
    )


def distances_table(verdicts: Verdicts, units: Units) -> pd.DataFrame:
    """distances.csv"""
    found = vars(verdicts.comparison)
    rows, columns = np.nonzero(~np.isnan(verdicts.comparison.distance[:, units.listed]))
    columns = units.listed[columns]
    return pd.DataFrame(
        {"cluster": verdicts.numbers[rows], "unit": units.symbols(columns)}
        | {n: found[n][rows, columns] for n in (*MEASURES, "component") if found[n] is not None}
    )


def novelty_table(verdicts: Verdicts, units: Units, drawn: Overlay | None = None) -> pd.DataFrame:
    """novelty.csv"""
    found, evidence = verdicts.comparison, verdicts.evidence
    lies_on, lies_on_share = cluster_overlay(verdicts, units, drawn).main_units(verdicts.numbers)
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
            "lies_on_share": lies_on_share,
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
