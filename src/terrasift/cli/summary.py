"""The closing summary of a run."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from terrasift.ages.record import Ages
from terrasift.audit.record import Audit
from terrasift.audit.tables import mismatches_table
from terrasift.audit.words import contact_tally, left_out_of_map, mismatch_in_words, recognition
from terrasift.clusters.record import Clusters
from terrasift.errors import InputError
from terrasift.ground.features.record import Features
from terrasift.ground.outlines.record import Outlines
from terrasift.ground.units.record import Units
from terrasift.novelty.anomalies.record import Anomalies
from terrasift.novelty.anomalies.tables import anomalies_table, same_as_clusters, unusual_table
from terrasift.novelty.anomalies.words import anomaly_headline, anomaly_power
from terrasift.novelty.artefacts import WARNINGS
from terrasift.novelty.headlines import headline, power_statement
from terrasift.novelty.options import ThresholdOptions
from terrasift.novelty.verdicts.record import Verdicts
from terrasift.novelty.verdicts.tables import novelty_table, power_table, ranked
from terrasift.pages.text.formats import beside, position
from terrasift.pages.text.vocabulary import TABLE, TERRAIN
from terrasift.report.findings import read_stores
from terrasift.runtime.record import PREVIOUS
from terrasift.search.compare.changes import what_changed
from terrasift.study.saved_study import SavedStudy

COLUMNS = [
    *("cluster", "sites", "verdict", "distinct", "p_value"),
    *("stability", "distance", "nearest_unit", "lies_on"),
]
ANOMALY_COLUMNS = [
    "anomaly",
    "sites",
    "lon",
    "lat",
    "compared_with",
    "looks_like",
    "distance",
    "p_value",
    "cause",
    "place",
]
LISTED, UNTOLD = 5, ("space", "likeness")


def summarise(
    stores: dict[str, Path], limits: ThresholdOptions, new: Path, before: Path | None
) -> str:
    """The summary of a run's stores, and how its results differ from those before them."""
    text = summary_of(limits, **read_stores({n: p for n, p in stores.items() if n not in UNTOLD}))
    if before is None:
        return text
    # The set before may have been edited, which is no reason to withhold the new one.
    try:
        changes = what_changed(SavedStudy(before), SavedStudy(new))
    except (InputError, LookupError, ValueError):
        changes = {"Changes": "not known, as that run could not be read."}
    listed = "".join(f"  {title}: {text}\n" for title, text in changes.items())
    return f"{text}\nSince the run before, which is kept in {PREVIOUS}:\n{listed}"


def summary_of(
    limits: ThresholdOptions,
    features: Features,
    units: Units | None = None,
    clusters: Clusters | None = None,
    verdicts: Verdicts | None = None,
    anomalies: Anomalies | None = None,
    audit: Audit | None = None,
    ages: Ages | None = None,
    outlines: Outlines | None = None,
) -> str:
    """What was analysed, what was found, and what to bear in mind."""
    lines, words = [""], TABLE if features.source == "table" else TERRAIN
    lines += [
        f"WARNING: {alarm}" for store in (features, clusters) if store for alarm in store.alarms
    ]
    if features.synthetic:
        lines.append("SYNTHETIC DATA: this terrain was generated, and is not a real planet.")
    kind = "rows" if features.source == "table" else f"sites of {features.dem.scale.size_km:g} km"
    lines.append(f"{features.name}: {len(features):,} {kind}.")
    if features.source == "table":
        lines.append(f"Columns used: {', '.join(features.values)}.")
    if clusters is not None:
        recipe = clusters.recipe
        of = (
            f" on {clusters.segmentation.labels.max() + 1:,} segments"
            if clusters.segmentation
            else ""
        )
        lines.append(f"{recipe.method}{of} with k = {recipe.k}, chosen by {clusters.chosen_by}.")
    if verdicts is not None and units is not None:
        drawn = outlines.clusters.overlay if outlines else None
        table = ranked(novelty_table(verdicts, units, drawn))
        lines += [
            "",
            _print(table.assign(distinct=np.where(table["distinct"], "yes", "")), COLUMNS, limits),
            "",
            headline(table, words),
            power_statement(power_table(verdicts), words),
        ]
        lines += [
            f"Warning on cluster {row.cluster}: {words.fill(WARNINGS[key])}"
            for row in table.itertuples()
            for key in row.warnings.split()
        ]
    if anomalies and units and clusters and verdicts and outlines:
        same_as = same_as_clusters(anomalies, features, clusters, verdicts)
        lines += _anomalies(anomalies, outlines, same_as, features, units, limits)
    if audit and outlines and units and units.sites.any():
        lines += _audit(audit, outlines, features, units)
    if ages is not None and units is not None:
        from terrasift.ages.legend import legend_ages
        from terrasift.ages.words import summary_lines

        lines += summary_lines(ages, legend_ages(units))
    every = features, units, clusters, verdicts, anomalies, audit, ages
    stores = [store for store in every if store is not None]
    lines += [f"Note: {note}" for store in stores for note in store.notes]
    return "\n".join(lines).rstrip() + "\n"


def _anomalies(
    anomalies: Anomalies,
    outlines: Outlines,
    same_as: np.ndarray,
    features: Features,
    units: Units,
    limits: ThresholdOptions,
) -> list[str]:
    lines, table = [], anomalies_table(anomalies, outlines.anomalies, features, units, same_as)
    if len(table):
        table["place"] += np.where(
            table["crater"] != "", " (one crater: " + table["crater"] + ")", ""
        )
        lines += ["", _print(table[:LISTED], ANOMALY_COLUMNS, limits)]
        lines += [f"anomalies.csv has all {len(table)}."] * (len(table) > LISTED)
    said = (
        anomaly_headline(anomalies, same_as, bool(units.sites.any())),
        anomaly_power(anomalies),
    )
    lines += ["", *filter(None, said)]
    for row in unusual_table(anomalies, features, units)[:3].itertuples():
        where = position(row.lon, row.lat, features.dem.scale.grid.size_deg)
        lines.append(
            f"Unusual place {row.rank}: {', '.join(filter(None, [where, row.place]))} "
            f"({row.set_apart_by})"
        )
    return lines


def _audit(audit: Audit, outlines: Outlines, features: Features, units: Units) -> list[str]:
    lines = [
        "",
        recognition(audit),
        contact_tally(audit),
        left_out_of_map(audit, units),
    ]
    for row in mismatches_table(audit, outlines.mismatches, units)[:3].itertuples():
        where = position(row.lon, row.lat, features.dem.scale.grid.size_deg)
        what = mismatch_in_words(row.mapped_as, row.looks_like, row.probability)
        lines.append(
            f"Mismatch {row.mismatch}: {what}, at {', '.join(filter(None, [where, row.place]))}"
        )
    return [line for i, line in enumerate(lines) if line or not i]


def _print(table: pd.DataFrame, columns: list[str], limits: ThresholdOptions) -> str:
    shown = table[columns].copy()
    for name, limit, decimals in (
        ("p_value", limits.p_value, 3),
        ("stability", limits.stability, 2),
    ):
        if name in shown:
            shown[name] = shown[name].map(
                partial(beside, limit=limit, decimals=decimals), na_action="ignore"
            )
    filled = [name for name in shown if (shown[name].notna() & (shown[name] != "")).any()]
    return shown[filled].to_string(index=False, float_format="%.2f", na_rep="")
