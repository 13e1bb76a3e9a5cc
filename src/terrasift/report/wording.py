"""Verdicts and their evidence in sentences."""

from typing import Any

import numpy as np

from terrasift.novelty.artefacts import WARNINGS
from terrasift.novelty.statements import headline, power_statement
from terrasift.report.formats import counted, fixed, listing, percent
from terrasift.report.subject import Subject
from terrasift.tables import power_table

# Each verdict's name in print, and what it says of one cluster and of several.
VERDICTS = {
    "novel": ("Novel", "", ""),
    "confirms": ("Confirms", "confirms a unit", "each confirm a unit"),
    "subdivides": ("Subdivides", "subdivides a unit", "each subdivide a unit"),
    "merges": ("Merges", "merges several units", "each merge several units"),
    "cuts_across": ("Cuts across", "cuts across the units", "cut across the units"),
    "unstable": ("Unstable", "is unstable", "are unstable"),
    "too_small": ("Too small", "is too small to judge", "are too small to judge"),
    "": ("Not compared", "", ""),
}
FEW_BLOCKS, PUBLISHABLE_REPLICATES = 3, 199


def main_findings(subject: Subject) -> dict[str, str]:
    """The headline, how the other verdicts fell, and what the study would have found."""
    tally = []
    for verdict, (_, one, several) in VERDICTS.items():
        numbers = sorted(subject.table["cluster"][subject.table["verdict"] == verdict])
        if numbers and one:
            plural = len(numbers) > 1
            tally.append(f"Cluster{'s' * plural} {listing(numbers)} {several if plural else one}.")
    found = {
        "headline": headline(subject.table),
        "tally": " ".join(tally),
        "power": power_statement(power_table(subject.findings.novelty)),
    }
    if not subject.units:
        stable = (subject.table["verdict"] == "") & subject.table["stability"].notna()
        found["tally"] = f"{found['tally']} {found['headline']}".strip()
        found["headline"] = f"The sites fall into {counted(subject.count, 'clusters')}."
        if subject.count > 1 and subject.table["stability"].notna().any():
            every = "Both" if subject.count == 2 else "All"
            count = every if stable.all() else stable.sum() or "None"
            found["headline"] += f" {count} {'is' if stable.sum() < 2 else 'are'} stable."
    if not subject.count:
        found["headline"] = "No site is like anything that the saved model saw."
    return {key: subject.say(text) for key, text in found.items()}


def verdict_sentence(subject: Subject, row: Any) -> str:
    """Why the cluster in this row of novelty.csv has its verdict."""
    from terrasift.novelty.verdicts import Overlap

    novelty, limits = subject.findings.novelty, subject.settings["novelty"]["thresholds"]
    shared, least = (
        subject.evidence(row.cluster)["shared"].values,
        int(novelty.attrs["smallest_group"]),
    )
    overlap = Overlap(shared, row.sites, subject.unit_sites, len(subject.labels))
    facts: dict[str, Any] = {"size": counted(row.sites, subject.say("sites")), "least": least}
    if overlap.shared.any():
        main, merged = int(overlap.shared.argmax()), overlap.merged_units(least, limits["merges"])
        facts |= {
            "main": subject.units[main].symbol,
            "inside": percent(overlap.of_cluster[main]),
            "held": percent(overlap.of_units[main]),
            "merged": listing([subject.units[i].symbol for i in merged] or [""]),
            "together": percent(overlap.of_cluster[merged].sum()),
        }
    untested = ". It was not tested against chance."
    unremarkable = ", but it stands no clearer of them than chance gives."
    sentences = {
        "too_small": "It has only {size}, and {least} are needed to model a cluster.",
        "unstable": "It often fails to reappear when the study is resampled and clustered again, "
        "so its outline should not be trusted.",
        "confirms": "It matches unit {main}: {inside} of the cluster lies in that unit, and it "
        "holds {held} of the unit.",
        "subdivides": "It is one part of unit {main}: {inside} of the cluster lies in that unit, "
        "but it holds only {held} of the unit.",
        "merges": "It joins units {merged}: it holds most of each, and they make up {together} "
        "of it.",
        "novel": "No unit matches it, and it is clearer of every compared unit than chance "
        "gives. It is a candidate for a terrain that the units do not describe.",
        "cuts_across": "It is a grouping that the units do not draw"
        + (untested if np.isnan(row.p_value) else unremarkable),
        "": "There are no units to compare it with, so it has no verdict.",
    }
    text = sentences[row.verdict]
    if row.distinct and row.verdict != "novel":
        text += " It is also distinct: stable, and clearer of every unit than chance gives."
    return subject.say(text).format_map(facts)


def limits_of(subject: Subject, row: Any) -> list[str]:
    """The reasons to doubt what is said of one cluster."""
    found = [WARNINGS[key] for key in row.warnings.split()]
    blocks = float(subject.evidence(row.cluster)["blocks"])
    if subject.footprints and blocks < FEW_BLOCKS:
        found.append(
            f"It spans only {counted(int(blocks), 'independent blocks')} of ground, so its "
            "stability and its interval rest on little evidence."
        )
    if row.distance <= row.noise_floor:
        found.append(
            "Its distance is within what sampling alone gives a group of this size, so it "
            "cannot be told from its nearest unit."
        )
    if np.isnan(row.stability):
        found.append("Its stability could not be measured.")
    replicates = subject.settings["novelty"]["replicates"]
    if row.distinct and replicates < PUBLISHABLE_REPLICATES:
        found.append(
            f"With {replicates} replicates no p-value can be below "
            f"{fixed(1 / (replicates + 1), 3)}. Before publishing, set novelty.replicates to "
            f"{PUBLISHABLE_REPLICATES} or more."
        )
    return [subject.say(text) for text in found]
