"""The page of the audit: where the map differs from the ground, its units and its contacts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from terrasift.report.figures import svg
from terrasift.report.figures.unit_tree import tree_panel
from terrasift.report.maps.map_files import page_map
from terrasift.report.pages.report import Report
from terrasift.report.shown_units import ShownUnit
from terrasift.report.study import ReportedStudy
from terrasift.report.text.descriptions import source_of
from terrasift.report.text.verdicts import main_findings
from terrasift.stores.audit import Contact, Mismatch
from terrasift.stores.audit_tables import units_table

MOST_IN_TREE, MOST_CONTACTS = 80, 300


@dataclass(frozen=True)
class ShownMismatch:
    """An area, in words that set it against the rest of its mapped unit."""

    number: int
    found: Mismatch
    mapped_as: ShownUnit
    looks_like: ShownUnit
    where: str
    takes_in: list[str]
    description: str
    source: str


def shown_mismatches(study: ReportedStudy) -> list[ShownMismatch]:
    """Largest first."""
    if not (audit := study.audit):
        return []
    shown = []
    for number, found in enumerate(audit.mismatches, 1):
        inside = audit.areas == number
        rest = (study.codes == found.mapped_as) & ~inside
        shown.append(
            ShownMismatch(
                *(number, found, study.units[found.mapped_as], study.units[found.looks_like]),
                *(study.where(found.heart), study.takes_in(inside)),
                study.features.describe(inside, rest, "no one trait stands out"),
                source_of(study, np.flatnonzero(inside), np.flatnonzero(rest)),
            )
        )
    return shown


def shown_contacts(study: ReportedStudy, contacts: list[Contact]) -> list[dict[str, Any]]:
    """The longest of those that were tested, with the strongest first."""
    tested = [contact for contact in contacts if not np.isnan(contact.q_value)][:MOST_CONTACTS]
    return [
        {
            "found": contact,
            "units": [study.units[code] for code in (contact.trace.first, contact.trace.second)],
            "shows": (shows := contact.q_value <= study.level),
            "source": source_of(study, *map(np.unique, contact.pairs.T)) if shows else "",
        }
        for contact in sorted(tested, key=lambda c: (c.q_value > study.level, -c.contrast))
    ]


def unit_rows(study: ReportedStudy) -> dict[int, dict[str, Any]]:
    """The rows of units.csv, by code."""
    assert study.audit is not None
    table = units_table(study.audit, study.features, study.findings.units)
    return table.astype({"kinds": float}).to_dict("index")


def write_audit_page(report: Report) -> None:
    """Write audit.html and its figure."""
    study, audit = report.study, report.study.audit
    assert audit is not None
    largest = np.argsort(-study.unit_sites, kind="stable")
    codes, tree = np.sort(largest[audit.audited[largest]][:MOST_IN_TREE]), None
    if len(codes) > 1:
        distances = np.nan_to_num(audit.distances.distance[np.ix_(codes, codes)])
        tree = tree_panel([study.units[code] for code in codes], distances)
    title = [svg.title("Distance between every two units")]
    report.add_page(
        "audit.html",
        "audit.html",
        findings=main_findings(study),
        rows=unit_rows(study),
        tree=tree,
        tree_units=len(codes),
        tree_figure=tree and report.folder.add_figure("unit-distances", [title, [tree]]),
        addresses=[
            report.address(audit.areas == n, layer="units", outlines="mismatch")
            for n in range(1, len(audit.mismatches) + 1)
        ],
        contacts=shown_contacts(study, list(audit.contacts)),
        map=page_map("mismatch"),
    )
