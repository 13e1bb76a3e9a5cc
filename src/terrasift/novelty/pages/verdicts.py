"""Verdicts and their evidence in sentences."""

from typing import Any

import numpy as np

from terrasift.novelty.anomalies.words import (
    anomaly_headline,
    anomaly_power,
    anomaly_power_details,
    lumpiness_note,
)
from terrasift.novelty.artefacts import WARNINGS
from terrasift.novelty.headlines import headline, power_details, power_statement
from terrasift.novelty.pages.study import Judged
from terrasift.novelty.verdicts.rules import Overlap
from terrasift.novelty.verdicts.tables import power_table
from terrasift.pages.text.formats import counted, percent
from terrasift.pages.text.phrases import listed, symbol

# Each verdict's name in print, and what it means.
VERDICTS = {
    "novel": ("Novel", "It differs from every {unit} by more than chance could explain."),
    "confirms": ("Confirms", "It and one {unit} are mostly the same {sites}."),
    "subdivides": ("Subdivides", "It lies in one {unit}, and is only part of it."),
    "merges": ("Merges", "It holds most of several {units}, which are alike in these features."),
    "cuts_across": (
        "Cuts across",
        "It lies on several {units}, but there is no evidence that it is new.",
    ),
    "unstable": ("Unstable", "It often fails to come back when part of the study is left out."),
    "too_small": ("Too small", "It has too few {sites} to judge."),
    "": ("No verdict", "The {units} cannot judge it."),
}
BRIEFS = {
    "novel": "No {unit} matches it.",
    "confirms": "It matches {which}.",
    "subdivides": "It is one part of {which}.",
    "merges": "It joins {which}.",
    "cuts_across": "It spreads over several {units}, with no evidence that it is new.",
    "unstable": "Its outline changes when part of the study is left out.",
    "too_small": "It has only {size}, which is too few to judge.",
    "": "The {units} cannot judge it.",
}
FEW_BLOCKS, PUBLISHABLE_REPLICATES, MOST_NAMED = 3, 199, 5


def main_findings(judged: Judged) -> dict[str, str]:
    """What the tests found, and what they could have. What was not tested is empty."""
    study = judged.study
    words, power = study.words, power_table(judged.verdicts)
    found = dict.fromkeys(("anomalies", "anomaly_power", "anomaly_power_details", "lumpiness"), "")
    found["headline"] = headline(judged.table, words)
    if not study.units:
        lacking = "known classes" if study.is_table else "geologic map"
        found["headline"] = f"With no {lacking}, no cluster can be tested for being new."
    found |= {"power": power_statement(power, words), "power_details": power_details(power, words)}
    if anomalies := judged.anomalies:
        found["anomalies"] = anomaly_headline(
            anomalies, judged.same_as_clusters, bool(study.unit_sites.any())
        )
        found |= {"anomaly_power": anomaly_power(anomalies), "lumpiness": lumpiness_note(anomalies)}
        found["anomaly_power_details"] = anomaly_power_details(anomalies)
    return found


def _overlap(judged: Judged, row: Any) -> Overlap:
    study = judged.study
    shared = judged.comparison.shared[study.rank(row.cluster)]
    return Overlap(shared, row.sites, study.unit_sites, len(study.labels))


def _units_of(judged: Judged, row: Any) -> str:
    """The unit that a cluster confirms or subdivides, or those that it merges, largest first."""
    study = judged.study
    overlap, limits = _overlap(judged, row), judged.options.thresholds
    if row.verdict != "merges":
        return study.words.fill(
            "{unit} {name}", name=symbol(study.units[overlap.shared.argmax()].name)
        )
    merged = overlap.merged_units(judged.verdicts.smallest_group, limits.merges)
    names: list[str] = [
        symbol(study.units[i].name) for i in sorted(merged, key=lambda i: -overlap.shared[i])
    ]
    if len(names) > MOST_NAMED + 1:
        names[MOST_NAMED:] = [f"{len(names) - MOST_NAMED} more"]
    return study.words.fill("{units} {names}", names=listed(names or [""]))


def verdict_in_brief(judged: Judged, row: Any) -> str:
    """The verdict in this row of novelty.csv, in a few words."""
    study = judged.study
    brief = BRIEFS[row.verdict].replace("Its outline", "Its outline" if study.site_km2 else "It")
    which = _units_of(judged, row) if "{which}" in brief else ""
    return study.words.fill(brief, which=which, size=counted(row.sites, study.words.sites))


def verdict_sentence(judged: Judged, row: Any) -> str:
    """Why the cluster in this row of novelty.csv has its verdict."""
    study = judged.study
    limits, least = judged.options.thresholds, judged.verdicts.smallest_group
    overlap, shares = _overlap(judged, row), (limits.confirms, limits.subdivides, limits.merges)
    facts: dict[str, Any] = {"size": counted(row.sites, study.words.sites), "least": least}
    if overlap.shared.any():
        main, merged = int(overlap.shared.argmax()), overlap.merged_units(least, limits.merges)
        of_cluster = judged.overlay.of_group(row.cluster)
        of_units = judged.overlay.of_units(row.cluster)
        facts |= {
            "main": symbol(study.units[main].name),
            "inside": percent(of_cluster[main], *shares),
            "held": percent(of_units[main], *shares),
            "merged": _units_of(judged, row),
            "together": percent(of_cluster[merged].sum(), *shares),
        }
    untested = ". It was not tested against chance."
    unremarkable = "."
    sentences = {
        "too_small": "It has only {size}, and {least} are needed to model a cluster.",
        "unstable": "It often fails to reappear when part of the study is left out, so it gets "
        "no other verdict.",
        "confirms": "It matches {unit} {main}: {inside} of the cluster lies in that {unit}, and it "
        "holds {held} of the {unit}.",
        "subdivides": "It is one part of {unit} {main}: {inside} of the cluster lies in that "
        "{unit}, and it holds {held} of the {unit}.",
        "merges": "It joins {merged}, which make up {together} of it.",
        "novel": "No {unit} matches it, so it may be a {terrain} that the {units} do not describe.",
        "cuts_across": "It coincides with no one {unit}, and no set of them"
        + (untested if np.isnan(row.p_value) else unremarkable),
        "": "There are no {units} to compare it with, so it has no verdict.",
    }
    if study.unit_sites.any():
        sentences[""] = (
            "Most of its {sites} have no {unit}, so it neither confirms nor cuts across any."
        )
    if study.unit_sites.any() and overlap.is_mapped:
        sentences[""] = (
            "It holds nearly all the {sites} of {unit} {main}, but so would any large cluster, "
            "as that {unit} covers most of the study. It neither confirms nor cuts across a "
            "boundary."
        )
    if judged.verdicts.counted_sites[study.rank(row.cluster)] < row.sites:
        facts["counted"] = judged.verdicts.counted_sites[study.rank(row.cluster)]
        sentences["too_small"] = (
            "Its {size} overlap, and count as {counted}. A cluster needs {least}."
        )
    text = sentences[row.verdict]
    if row.verdict == "cuts_across" and "borderline" in row.warnings.split():
        text = "It coincides with no one {unit}, and may or may not be chance."
    if row.distinct and row.verdict != "novel":
        text += " It also differs from every {unit} by more than chance could explain."
    if _outline_differs(judged, row):
        text += " The verdict itself counts whole sites, and so leaves out small patches of a unit."
    return study.words.fill(text, **facts)


def verdict_by_sites(judged: Judged, row: Any) -> str:
    """The counts behind a verdict that rests on shares. Empty where the page's shares are those."""
    if not judged.study.site_km2 or row.verdict not in ("confirms", "subdivides", "merges"):
        return ""
    overlap, units = _overlap(judged, row), _judged_units(judged, row)
    which = "that unit" if len(units) == 1 else "those units"
    return (
        "The verdict counts whole sites, each as its main unit, and not the area of the outline. "
        f"Of its {row.sites:,} sites, {overlap.shared[units].sum():,} are in {which}. "
        f"The whole study has {overlap.unit_sites[units].sum():,} sites in {which}."
    )


def _judged_units(judged: Judged, row: Any) -> np.ndarray:
    """Those that a cluster confirms, subdivides or merges."""
    overlap = _overlap(judged, row)
    if row.verdict != "merges":
        return np.array([overlap.shared.argmax()])
    return overlap.merged_units(judged.verdicts.smallest_group, judged.options.thresholds.merges)


def _outline_differs(judged: Judged, row: Any) -> bool:
    """Whether the shares of the outline would not meet the rule that the sites meet."""
    if not verdict_by_sites(judged, row):
        return False
    limits, units = judged.options.thresholds, _judged_units(judged, row)
    inside = judged.overlay.of_group(row.cluster)[units].sum()
    held = judged.overlay.of_units(row.cluster)[units].min()
    if row.verdict == "subdivides":
        return bool(inside < limits.subdivides or held >= limits.confirms)
    return bool(min(inside, held) < getattr(limits, row.verdict))


def limits_of(judged: Judged, row: Any) -> list[str]:
    """The reasons to doubt what is said of one cluster."""
    study = judged.study
    found = [study.words.fill(WARNINGS[key]) for key in row.warnings.split()]
    blocks = judged.verdicts.evidence.blocks[study.rank(row.cluster)]
    if study.footprints and blocks < FEW_BLOCKS:
        found.append(
            f"It lies in only {counted(int(blocks), 'parts')} of the study area, so there is "
            "little evidence of how stable it is."
        )
    if row.distance <= row.noise_floor and row.verdict != "confirms":
        found.append(f"It cannot be told apart from the {study.words.unit} that it most resembles.")
    if np.isnan(row.stability):
        found.append("Its stability could not be measured.")
    elif abs(row.stability - judged.options.thresholds.stability) < 2 * row.stability_error:
        found.append("It is close to the line between stable and unstable.")
    return found + replicates_caution(judged) * bool(row.distinct)


def replicates_caution(judged: Judged) -> list[str]:
    """For a significant result whose p-value is too coarse to publish."""
    replicates = judged.options.replicates
    if replicates is None or replicates >= PUBLISHABLE_REPLICATES:
        return []
    return [
        f"It was tested against only {replicates} random trials. Ask for "
        f"{PUBLISHABLE_REPLICATES} or more before publishing."
    ]
