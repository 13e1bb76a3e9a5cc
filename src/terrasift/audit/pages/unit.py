"""A unit's own page: its ground, how well it is recognised, its kinds and its contacts."""

from typing import Any

import numpy as np
import pandas as pd

from terrasift.audit.pages.audit import shown_contacts
from terrasift.audit.pages.map_layers import kinds_layer
from terrasift.ground.terrain.description import NO_ONE_TRAIT
from terrasift.pages.figures.typical_sites import typical_rows
from terrasift.pages.maps.map_files import page_map
from terrasift.pages.shown_units import ShownUnit
from terrasift.pages.text.descriptions import profile, source_of, widest_differences
from terrasift.pages.text.formats import sentence
from terrasift.pages.text.measures import in_numbers
from terrasift.report.report import Report
from terrasift.report.study import ReportedStudy

MOST_CONFUSED = 5
ALWAYS_GIVEN = ("elevation_m", "slope_deg")


def unit_galleries(study: ReportedStudy) -> dict[int, list[list[int]]]:
    """For each unit that has a page: the typical rows of each of its kinds."""
    if not (audit := study.audit):
        return {}
    kinds, found = np.maximum(audit.kinds.kind, 1), {}
    for code in (unit.code for unit in study.units if unit.page):
        own = study.codes == code
        found[code] = [typical_rows(study, own & (kinds == k)) for k in np.unique(kinds[own])]
    return found


def write_unit_page(
    report: Report, code: int, row: dict[str, Any], typical: list[list[int]]
) -> None:
    """Write unit-N.html and its figure. ``row`` is the unit's in units.csv."""
    study, audit, unit = report.study, report.study.audit, report.study.units[code]
    assert audit is not None
    own, is_split = study.codes == code, len(typical) > 1
    parts = _parts(study, own, audit.kinds.kind if is_split else audit.kinds.halves)
    titles = (
        [f"Kind {n}: {part['words']}" for n, part in enumerate(parts, 1)]
        if is_split
        else [unit.symbol]
    )
    others = audit.taken_for.query("unit != looks_like and share >= 0.005")
    nearest, names = study.unit(audit.nearest[code]), study.findings.clusters.feature_names
    layers = [kinds_layer(study, code, [sentence(p["words"]) for p in parts], is_split)] * bool(
        parts
    )
    state: dict[str, Any] = {"pick": "" if is_split else code}
    report.add_page(
        unit.page,
        "unit.html",
        u=unit,
        measured=in_numbers(
            study.features.about, study.features.values, own, ~own, "the rest of the study"
        ),
        row=row,
        has_anomaly=set(np.unique(found.labels[own]))
        if (found := study.findings.anomalies)
        else (),
        description=study.features.describe(own),
        source=source_of(study, np.flatnonzero(own), np.flatnonzero(~own)),
        nearest=nearest,
        confused=_shares(study, others[others["unit"] == code], "looks_like"),
        taken_for_it=_shares(study, others[others["looks_like"] == code], "unit"),
        is_split=is_split,
        parts=parts,
        part_differences=widest_differences(study, *(p["sites"] for p in parts[:2]))
        if parts
        else [],
        part_source=parts and source_of(study, *(np.flatnonzero(p["sites"]) for p in parts[:2])),
        gallery=report.gallery(
            f"unit-{code + 1}-sites",
            list(zip(titles, typical, strict=True)),
            "parts" if is_split else "clusters",
        ),
        profile=profile(study.features, own, [*ALWAYS_GIVEN, *names]),
        contacts=shown_contacts(
            report,
            [i for i, c in enumerate(audit.contacts) if code in (c.trace.first, c.trace.second)],
        ),
        map=page_map(
            "kinds" if is_split else "units", layers=layers, **state | report.framing(own)
        ),
    )


def _shares(study: ReportedStudy, table: pd.DataFrame, which: str) -> list[tuple[ShownUnit, float]]:
    first = table[:MOST_CONFUSED]
    return [(study.units[c], share) for c, share in zip(first[which], first["share"], strict=True)]


def _parts(study: ReportedStudy, own: np.ndarray, labels: np.ndarray) -> list[dict[str, Any]]:
    """Each part of a unit against the rest of it. Empty if it has only one."""
    groups = [own & (labels == n) for n in range(1, labels[own].max() + 1)]
    return [
        {
            "sites": group,
            "share": group.sum() / own.sum(),
            "words": study.features.describe(group, own & ~group, NO_ONE_TRAIT),
            "takes_in": study.takes_in(group),
        }
        for group in groups * (len(groups) > 1)
    ]
