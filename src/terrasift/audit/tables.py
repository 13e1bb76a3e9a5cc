"""The tables of the audit: of units, parcels, contacts and mismatches."""

from operator import attrgetter

import numpy as np
import pandas as pd

from terrasift.audit.record import SUPPORT, Audit
from terrasift.ground.features.record import Features
from terrasift.ground.outlines.record import Outlined
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.units.record import Units


def audit_tables(
    audit: Audit, features: Features, parcels: Parcels, units: Units
) -> dict[str, pd.DataFrame]:
    """By the name of their step's output."""
    return {
        "unit_table": units_table(audit, features, units),
        "unit_distances": unit_distances_table(audit, units),
        "looks_like": looks_like_table(audit, features, units),
        "parcel_table": parcels_table(audit, features, parcels, units),
        "contacts": contacts_table(audit, units),
        "contact_stretches": stretches_table(audit, units),
    }


def units_table(audit: Audit, features: Features, units: Units) -> pd.DataFrame:
    """A row for each unit that has any ground in the study, in legend order."""
    every, nearest, codes = np.arange(len(units.legend)), audit.nearest, units.codes
    distance, low, high, floor = (
        np.where(nearest >= 0, m[every, nearest], np.nan) for m in vars(audit.distances).values()
    )
    kinds = pd.Series(audit.kinds.kind).groupby(codes).max().reindex(every)
    overlaps, learnt_km2 = audit.overlaps, np.where(audit.is_learnt, audit.unit_km2, np.nan)
    is_right = overlaps["unit"] == overlaps["looks_like"]
    table = pd.DataFrame(
        {
            "unit": units.symbols(every),
            "sites": units.sites,
            "area_km2": _areas(audit.unit_km2, features),
            "nearest_unit": units.symbols(nearest),
            "distance": distance,
            "recognised_share": audit.recognised(codes),
            "recognised_area_share": audit.by_unit(overlaps["area"] * is_right) / learnt_km2,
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
            "warnings": np.where(audit.kinds.borderline, "borderline", audit.kinds.flaws),
            "mismatch_share": audit.by_unit(overlaps["flagged"]) / learnt_km2,
        }
    )
    return table.iloc[units.listed[(audit.unit_km2 + units.sites)[units.listed] > 0]]


def looks_like_table(audit: Audit, features: Features, units: Units) -> pd.DataFrame:
    """A row for each unit, in legend order, and each that some of it looks like."""
    found = audit.taken_for
    found = found.iloc[np.argsort(np.argsort(units.listed)[found["unit"]], kind="stable")]
    return pd.DataFrame(
        {name: units.symbols(found[name].to_numpy()) for name in ("unit", "looks_like")}
        | {"area_km2": _areas(found["area"].to_numpy(), features), "share": found["share"].array}
    )


def parcels_table(audit: Audit, features: Features, parcels: Parcels, units: Units) -> pd.DataFrame:
    """A row for each parcel, or none without a map."""
    table = pd.DataFrame(
        {
            "parcel": np.arange(len(parcels)) + 1,
            "lon": parcels.lon.astype(float).round(6),
            "lat": parcels.lat.astype(float).round(6),
            "area_km2": _areas(parcels.area_km2, features).astype(np.float32),
            "unit": units.symbols(audit.mapped),
            "unit_share": np.where(audit.mapped >= 0, audit.mapped_share.round(3), np.nan),
            "looks_like": units.symbols(audit.by_parcel.unit),
            "looks_like_probability": audit.by_parcel.probability.round(3),
            "mismatch": audit.by_parcel.flagged.astype(int),
        }
    )
    return table if units.sites.any() else table[:0]


def unit_distances_table(audit: Audit, units: Units) -> pd.DataFrame:
    """A row for each two audited units, once, in legend order."""
    listed = audit.distances.distance[np.ix_(units.listed, units.listed)]
    a, b = units.listed[np.argwhere(np.triu(~np.isnan(listed), 1)).T]
    distance, low, high, floor = (matrix[a, b] for matrix in vars(audit.distances).values())
    pairs = {"unit_a": units.symbols(a), "unit_b": units.symbols(b), "distance": distance}
    return pd.DataFrame(pairs | {"distance_low": low, "distance_high": high, "noise_floor": floor})


def contacts_table(audit: Audit, units: Units) -> pd.DataFrame:
    """A row for each two units that touch, the longest contact first."""

    def column(name: str, kind: type = float) -> "pd.Series":
        return pd.Series([attrgetter(name)(each) for each in audit.contacts], dtype=kind)

    return pd.DataFrame(
        {
            "unit_a": units.symbols(column("trace.first", int).to_numpy()),
            "unit_b": units.symbols(column("trace.second", int).to_numpy()),
            "answer": column("answer.value", str),
            "length_km": column("trace.length_km"),
            **{name: column(name) for name in ("tested_km", "supported_km")},
            **{name: column(name) for name in ("contrast", "p_value", "q_value")},
            "site_pairs": np.array([len(each.pairs) for each in audit.contacts], dtype=int),
        }
    )


def stretches_table(audit: Audit, units: Units) -> pd.DataFrame:
    """A row for each stretch of each contact, at its middle point, in the order of their lines."""
    parts = []
    for contact in audit.contacts:
        trace, counts = contact.trace, np.bincount(contact.trace.lines)
        first = counts.cumsum() - counts
        middles = (trace.points[first + (counts - 1) // 2] + trace.points[first + counts // 2]) / 2
        sides = np.tile([trace.first, trace.second], (len(counts), 1))
        numbers = contact.support, contact.stretch_km, contact.stretch_p_values
        parts.append(np.column_stack([sides, middles, *numbers]))
    a, b, lon, lat, support, length_km, p_value = np.vstack([np.empty((0, 7)), *parts]).T
    return pd.DataFrame(
        {
            "unit_a": units.symbols(a.astype(int)),
            "unit_b": units.symbols(b.astype(int)),
            "lon": lon.round(6),
            "lat": lat.round(6),
            "length_km": length_km,
            "support": np.array(SUPPORT, dtype=object)[support.astype(int)],
            "p_value": p_value,
        }
    )


def mismatches_table(audit: Audit, outlined: Outlined, units: Units) -> pd.DataFrame:
    """A row for each listed area, the largest first."""

    def column(name: str, kind: type) -> "pd.Series":
        return pd.Series([getattr(each, name) for each in audit.mismatches], dtype=kind)

    table = pd.DataFrame(
        {
            "mismatch": np.arange(len(audit.mismatches)) + 1,
            "sites": np.array([len(each.rows) for each in audit.mismatches], dtype=int),
            **{name: column(name, float).round(6) for name in ("lon", "lat")},
            **{n: units.symbols(column(n, int).to_numpy()) for n in ("mapped_as", "looks_like")},
            "probability": column("probability", float),
            "warnings": column("warnings", str),
            "place": pd.Series([place.name for place in outlined.places], dtype=str),
        }
    )
    return outlined.with_areas(table, "mismatch")


def _areas(km2: np.ndarray, features: Features) -> np.ndarray:
    """Listed places may overlap, so theirs would mean nothing."""
    return km2 * np.nan if features.dem.listed else km2
