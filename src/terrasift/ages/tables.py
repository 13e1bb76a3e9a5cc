"""ages.csv, outcrop_ages.csv, and each count as a .diam file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from terrasift.ages.chronology import CHRONOLOGIES, count_interval
from terrasift.ages.fitting import Count
from terrasift.ages.record import Ages, Dated, Fit, oldest_first
from terrasift.ages.words import epoch_of, testimony

DENSITY_KM = {"n1": 1, "n2": 2, "n5": 5, "n16": 16}
COLUMNS = (
    *("of", "name", "area_km2", "covered_share", "craters"),
    *(name + end for name in DENSITY_KM for end in ("", "_low", "_high")),
    *("least_km", "n_least", "n_least_low", "n_least_high", "order"),
    *("epoch", "legend_age", "age_ga", "age_low", "age_high", "chronology"),
    *("fit_from_km", "fit_to_km", "fit_craters", "smaller_age_ga", "larger_age_ga"),
    *("several_ages", "youngest_ga", "oldest_ga"),
    *("against_ring", "ring_ratio", "p_value", "q_value", "warnings", "diam_file"),
)
OUTCROP_COLUMNS = (
    *("unit", "lon", "lat", "place", "area_km2", "against_unit", "ratio", "epoch"),
    *("age_ga", "age_low", "age_high", "fit_from_km", "fit_to_km", "fit_craters"),
    *("rest_age_ga", "q_value", "warnings"),
)


def ages_table(ages: Ages, legend_ages: Mapping[str, str]) -> pd.DataFrame:
    """A row for each region. ``legend_ages`` are by the units' symbols."""
    orders = {
        (of, each.number): place
        for of in {each.of for each in ages.dated}
        for place, each in enumerate(oldest_first(ages.of_kind(of)), 1)
    }
    rows = []
    for each in ages.dated:
        row = _row(each, ages) | {"order": orders.get((each.of, each.number))}
        if each.of == "unit":
            row["legend_age"] = legend_ages.get(each.name, "")
        rows.append(row)
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.astype({"order": "Int64", "fit_craters": "Int64"})


def outcrops_table(ages: Ages) -> pd.DataFrame:
    """A row for each outcrop that is clearly older or younger than the rest of its unit."""
    symbols = {each.number: each.name for each in ages.of_kind("unit")}
    rows = [
        {
            "unit": symbols[each.unit],
            "lon": each.lon,
            "lat": each.lat,
            "place": each.place,
            "area_km2": each.fit.area_km2,
            "against_unit": "older" if each.is_older else "younger",
            "ratio": each.fit.density / each.rest.density if each.rest.craters else np.nan,
            **_fit_columns(each.fit, ages),
            "rest_age_ga": each.rest.age_ga,
            "q_value": each.q_value,
            "warnings": each.cautions,
        }
        for each in ages.outcrops
    ]
    return pd.DataFrame(rows, columns=OUTCROP_COLUMNS)


def diam_name(dated: Dated) -> str:
    """Its count's file, or nothing: craterstats cannot open a count of no craters."""
    return f"{dated.file_stem}.diam" if dated.fit and len(dated.diameters_km) else ""


def write_diam(dated: Dated, ages: Ages, is_synthetic: bool, path: Path) -> None:
    """The area and every diameter, in the format of craterstats."""
    assert dated.fit is not None
    said = [f"Craters centred on {dated.of} {dated.name}, from {ages.catalogue}, by terrasift."]
    said += ["Synthetic data: generated craters, not those of a real planet."] * is_synthetic
    said.append(f"Complete from {ages.least_km:g} km.")
    if ages.body:
        fitted = f"{dated.fit.from_km:g} to {dated.fit.to_km:g} km"
        said.append(f"Fitted from {fitted} by Poisson timing, with {CHRONOLOGIES[ages.body].name}.")
    comments = "".join(f"# {' '.join(line.split())}\n" for line in said)
    sizes, counts = np.unique(dated.diameters_km, return_counts=True)
    pairs = zip(sizes.tolist(), counts.tolist(), strict=True)
    lines = "".join([f"{size}\n" * count for size, count in pairs])
    text = f"{comments}area = {dated.area_km2:.9g}\ncrater = {{diameter\n{lines}}}\n"
    path.write_text(text, "ascii", errors="replace")


def _row(dated: Dated, ages: Ages) -> dict[str, Any]:
    row: dict[str, Any] = {
        "of": dated.of,
        "name": dated.name,
        "area_km2": dated.area_km2,
        "covered_share": dated.covered_share,
        "craters": len(dated.diameters_km),
        "least_km": ages.least_km,
        "warnings": dated.cautions,
        "diam_file": diam_name(dated),
    }
    if dated.fit is None:
        return row
    count = Count(dated.diameters_km, dated.area_km2, ages.least_km)
    for name, km in (DENSITY_KM | {"n_least": ages.least_km}).items():
        if km >= ages.least_km:
            craters = count.between(km)
            densities = 1e6 * np.array([craters, *count_interval(craters)]) / dated.area_km2
            row |= zip((name, f"{name}_low", f"{name}_high"), densities, strict=True)
    row["several_ages"] = bool(dated.extremes)
    if ages.body:
        row |= _fit_columns(dated.fit, ages) | {"chronology": CHRONOLOGIES[ages.body].name}
    others = {"smaller_age_ga": dated.smaller, "larger_age_ga": dated.larger}
    others |= zip(("youngest_ga", "oldest_ga"), dated.extremes, strict=False)
    row |= {name: fit.age_ga for name, fit in others.items() if fit}
    if witness := dated.witness:
        row["against_ring"] = testimony(witness, ages.level)
        row["ring_ratio"] = witness.ratio if witness.ring_craters else np.nan
        row |= {"p_value": witness.p_value, "q_value": witness.q_value}
    return row


def _fit_columns(fit: Fit, ages: Ages) -> dict[str, Any]:
    return {
        "epoch": epoch_of(fit, ages),
        "age_ga": fit.age_ga,
        "age_low": fit.low_ga,
        "age_high": fit.high_ga,
        "fit_from_km": fit.from_km,
        "fit_to_km": fit.to_km if np.isfinite(fit.to_km) else np.nan,
        "fit_craters": fit.craters,
    }
