"""Verdicts and their evidence in sentences."""

from typing import Any

import numpy as np

from terrasift.findings.novelty.artefacts import WARNINGS
from terrasift.findings.novelty.verdicts import Overlap
from terrasift.report.study import ReportedStudy
from terrasift.report.text.anomalies import anomaly_headline, anomaly_power, lumpiness_note
from terrasift.report.text.audit import contact_tally, left_out_of_map, recognition
from terrasift.report.text.formats import counted, fixed, listing, percent
from terrasift.report.text.headlines import headline, power_statement
from terrasift.stores.tables import power_table

# Each verdict's name in print, and what it means.
VERDICTS = {
    "novel": ("Novel", "No {unit} matches it, and it stands clearer of them than chance gives."),
    "confirms": ("Confirms", "It and one {unit} are mostly the same {sites}."),
    "subdivides": ("Subdivides", "It lies in one {unit}, and is only part of it."),
    "merges": ("Merges", "It holds most of several {units}, which are alike in these features."),
    "cuts_across": (
        "Cuts across",
        "It lies on several {units}, and chance could give it: a description, not a discovery.",
    ),
    "unstable": ("Unstable", "It often fails to come back when part of the study is left out."),
    "too_small": ("Too small", "It has too few {sites} to judge."),
    "": ("No verdict", "The {units} cannot judge it."),
}
TALLIES = {
    "cuts_across": ("cuts across the {units}", "cut across the {units}"),
    "unstable": ("is unstable", "are unstable"),
    "too_small": ("is too small to judge", "are too small to judge"),
    "": ("has no verdict", "have no verdict"),
}
FEW_BLOCKS, PUBLISHABLE_REPLICATES, MOST_NAMED = 3, 199, 6


def main_findings(study: ReportedStudy) -> dict[str, str]:
    """The headline, how the other verdicts fell, and what the study would have found."""
    words, rows = study.words, study.table.sort_values("cluster")
    tally = [
        f"Cluster {row.cluster} {row.verdict} {_units_of(study, row)}."
        for verdict in ("confirms", "subdivides", "merges")
        for row in rows[rows["verdict"] == verdict].itertuples()
    ]
    for verdict, said in TALLIES.items():
        if (numbers := [*rows["cluster"][rows["verdict"] == verdict]]) and (verdict or study.units):
            plural = len(numbers) > 1
            tally.append(f"Cluster{'s' * plural} {listing(numbers)} {words.fill(said[plural])}.")
    found = {
        "headline": headline(study.table, words),
        "tally": " ".join(tally),
        "power": power_statement(power_table(study.verdicts), words),
    }
    if not study.units:
        stable = (study.table["verdict"] == "") & study.table["stability"].notna()
        found["tally"] = f"{found['tally']} {found['headline']}".strip()
        found["headline"] = f"The {words.sites} fall into {counted(study.count, 'clusters')}."
        if study.count > 1 and study.table["stability"].notna().any():
            every = "Both" if study.count == 2 else "All"
            count = every if stable.all() else stable.sum() or "None"
            found["headline"] += f" {count} {'is' if stable.sum() < 2 else 'are'} stable."
    if anomalies := study.findings.anomalies:
        found["anomalies"] = anomaly_headline(
            anomalies, study.findings.same_as_clusters, bool(study.unit_sites.any())
        )
        found |= {"anomaly_power": anomaly_power(anomalies), "lumpiness": lumpiness_note(anomalies)}
    if audit := study.audit:
        found["left_out"] = left_out_of_map(audit, study.findings.units)
        found["recognition"] = recognition(audit, study.findings.units)
        found["contacts"] = contact_tally(audit, study.level)
    if not study.count:
        found["headline"] = f"No {words.site} is like anything that the saved model saw."
    return found


def _overlap(study: ReportedStudy, row: Any) -> Overlap:
    shared = study.comparison.shared[study.rank(row.cluster)]
    return Overlap(shared, row.sites, study.unit_sites, len(study.labels))


def _units_of(study: ReportedStudy, row: Any) -> str:
    """The unit that a cluster confirms or subdivides, or those that it merges, largest first."""
    overlap, limits = _overlap(study, row), study.options.verdicts.thresholds
    if row.verdict != "merges":
        return f"{study.words.unit} {study.units[overlap.shared.argmax()].name}"
    merged = overlap.merged_units(study.verdicts.smallest_group, limits.merges)
    names = [study.units[i].name for i in sorted(merged, key=lambda i: -overlap.shared[i])]
    more = [f"{len(names) - MOST_NAMED} more"] * (len(names) > MOST_NAMED)
    return f"{study.words.units} {listing(names[:MOST_NAMED] + more or [''])}"


def verdict_sentence(study: ReportedStudy, row: Any) -> str:
    """Why the cluster in this row of novelty.csv has its verdict."""
    limits, least = study.options.verdicts.thresholds, study.verdicts.smallest_group
    overlap, shares = _overlap(study, row), (limits.confirms, limits.subdivides, limits.merges)
    facts: dict[str, Any] = {"size": counted(row.sites, study.words.sites), "least": least}
    if overlap.shared.any():
        main, merged = int(overlap.shared.argmax()), overlap.merged_units(least, limits.merges)
        facts |= {
            "main": study.units[main].name,
            "inside": percent(overlap.of_cluster[main], *shares),
            "held": percent(overlap.of_units[main], *shares),
            "merged": _units_of(study, row),
            "together": percent(overlap.of_cluster[merged].sum(), *shares),
        }
    untested = ". It was not tested against chance."
    unremarkable = ", but it stands no clearer of them than chance gives."
    sentences = {
        "too_small": "It has only {size}, and {least} are needed to model a cluster.",
        "unstable": "It often fails to reappear when the study is resampled and clustered again, "
        "so its outline should not be trusted.",
        "confirms": "It matches {unit} {main}: {inside} of the cluster lies in that {unit}, and it "
        "holds {held} of the {unit}.",
        "subdivides": "It is one part of {unit} {main}: {inside} of the cluster lies in that "
        "{unit}, but it holds only {held} of the {unit}.",
        "merges": "It joins {merged}: it holds most of each, and they make up {together} of it.",
        "novel": "No {unit} matches it, and it is clearer of every compared {unit} than chance "
        "gives. It is a candidate for a {terrain} that the {units} do not describe.",
        "cuts_across": "It is a grouping that the {units} do not draw"
        + (untested if np.isnan(row.p_value) else unremarkable),
        "": "There are no {units} to compare it with, so it has no verdict.",
    }
    if study.unit_sites.any():
        sentences[""] = "Most of it has no {unit}, so it neither confirms nor cuts across any."
    if study.unit_sites.any() and overlap.is_mapped:
        sentences[""] = (
            "It holds nearly all of {unit} {main}, but so would any large cluster, as that "
            "{unit} covers most of the study. It neither confirms nor cuts across a boundary."
        )
    if study.verdicts.counted_sites[study.rank(row.cluster)] < row.sites:
        facts["counted"] = study.verdicts.counted_sites[study.rank(row.cluster)]
        sentences["too_small"] = (
            "Its {size} overlap, and count as {counted}. A cluster needs {least}."
        )
    text = sentences[row.verdict]
    if row.verdict == "cuts_across" and "borderline" in row.warnings.split():
        text = "It is a grouping that the {units} do not draw, and may or may not be chance."
    if row.distinct and row.verdict != "novel":
        text += " It is also distinct: stable, and clearer of every {unit} than chance gives."
    return study.words.fill(text, **facts)


def limits_of(study: ReportedStudy, row: Any) -> list[str]:
    """The reasons to doubt what is said of one cluster."""
    found = [study.words.fill(WARNINGS[key]) for key in row.warnings.split()]
    blocks = study.verdicts.evidence.blocks[study.rank(row.cluster)]
    if study.footprints and blocks < FEW_BLOCKS:
        found.append(
            f"It spans only {counted(int(blocks), 'independent blocks')} of ground, so its "
            "stability and its interval rest on little evidence."
        )
    if row.distance <= row.noise_floor and row.verdict != "confirms":
        found.append(
            "Its distance is within what sampling alone gives a group of this size, so it "
            f"cannot be told from its nearest {study.words.unit}."
        )
    if np.isnan(row.stability):
        found.append("Its stability could not be measured.")
    elif abs(row.stability - study.options.verdicts.thresholds.stability) < 2 * row.stability_error:
        found.append(
            "Its stability is too near the threshold to say which side it is on. More "
            "novelty.resamples would narrow that."
        )
    return found + replicates_caution(study) * bool(row.distinct)


def replicates_caution(study: ReportedStudy) -> list[str]:
    """For a significant result whose p-value is too coarse to publish."""
    replicates = study.options.verdicts.replicates
    if replicates is None or replicates >= PUBLISHABLE_REPLICATES:
        return []
    return [
        f"With {replicates} replicates no p-value can be below {fixed(1 / (replicates + 1), 3)}. "
        f"Before publishing, unset novelty.replicates or make it {PUBLISHABLE_REPLICATES} or more."
    ]
