"""A unit's own page: its ground, how well it is recognised, its kinds and its contacts."""

from typing import Any

import numpy as np
import pandas as pd

from terrasift.audit.pages.audit import shown_contacts
from terrasift.audit.pages.map_layers import kinds_layer
from terrasift.audit.pages.study import Audited
from terrasift.ground.outlines.record import PARTS_PER_UNIT
from terrasift.ground.terrain.description import NO_ONE_TRAIT
from terrasift.pages.maps.map_files import page_map
from terrasift.pages.maps.views import close_up
from terrasift.pages.report import Report, Topic
from terrasift.pages.shown_units import ShownUnit
from terrasift.pages.study import ShownStudy
from terrasift.pages.text.descriptions import profile, source_of, widest_differences
from terrasift.pages.text.formats import sentence
from terrasift.pages.text.measures import in_numbers
from terrasift.pages.text.phrases import symbol
from terrasift.pages.typical_sites import typical_rows

MOST_CONFUSED = 5
ALWAYS_GIVEN = ("elevation_m", "slope_deg")


def unit_galleries(audited: Audited) -> dict[int, list[list[int]]]:
    """For each unit that has a page: the typical rows of each of its kinds."""
    study = audited.study
    kinds, found = np.maximum(audited.audit.kinds.kind, 1), {}
    for code in (unit.code for unit in study.units if unit.page):
        own = study.codes == code
        found[code] = [typical_rows(study, own & (kinds == k)) for k in np.unique(kinds[own])]
    return found


def write_unit_page(audited: Audited, code: int, typical: list[list[int]], report: Report) -> None:
    """Write unit-N.html and its figure."""
    study, audit, unit = report.study, audited.audit, report.study.units[code]
    own = study.codes == code
    is_split = len(typical) > 1
    parts = _parts(study, code, audit.kinds.kind if is_split else audit.kinds.halves)
    kind_titles = [f"Kind {n}: {part['words']}" for n, part in enumerate(parts, 1)]
    titles = kind_titles if is_split else [symbol(unit.symbol)]
    first_two = [part["sites"] for part in parts[:2]]
    others = audited.confusions
    nearest, names = study.unit(audit.nearest[code]), study.clusters.feature_names
    words = [sentence(part["words"]) for part in parts]
    layers = [kinds_layer(study, code, words, is_split)] if parts else []
    state: dict[str, Any] = {"pick": "" if is_split else code, **_framing(audited, code, report)}
    report.add_page(
        unit.page,
        "unit.html",
        u=unit,
        measured=in_numbers(study.features.about, study.features.values, own, ~own, study.the_rest),
        row=audited.unit_rows[code],
        **report.additions_to(Topic("unit", code, own)),
        description=study.features.describe(own),
        source=source_of(study, np.flatnonzero(own), np.flatnonzero(~own)),
        nearest=nearest,
        confused=_shares(study, others[others["unit"] == code], "looks_like"),
        taken_for_it=_shares(study, others[others["looks_like"] == code], "unit"),
        is_split=is_split,
        parts=parts,
        part_differences=widest_differences(study, *first_two) if parts else [],
        part_source=source_of(study, *map(np.flatnonzero, first_two)) if parts else "",
        gallery=report.gallery(
            f"unit-{code + 1}-sites",
            list(zip(titles, typical, strict=True)),
            audited.part_groups if is_split else study.cluster_groups,
        ),
        profile=profile(study.features, own, [*ALWAYS_GIVEN, *names]),
        contacts=shown_contacts(
            audited,
            report,
            [i for i, c in enumerate(audit.contacts) if code in (c.trace.first, c.trace.second)],
        ),
        map=page_map("kinds" if is_split else "units", layers=layers, **state),
    )


def _framing(audited: Audited, code: int, report: Report) -> dict[str, str]:
    """Its contacts take in the patches that are too small to be the unit of any site."""
    ground, own = report.study.footprints, report.study.codes == code
    assert ground is not None
    traces = (each.trace for each in audited.audit.contacts)
    edges = [trace.points for trace in traces if code in (trace.first, trace.second)]
    lon, lat = np.vstack([np.column_stack([ground.lon[own], ground.lat[own]]), *edges]).T
    return close_up(report.views, lon, lat, ground.size_deg)


def _shares(study: ShownStudy, table: pd.DataFrame, which: str) -> list[tuple[ShownUnit, float]]:
    first = table[:MOST_CONFUSED]
    return [(study.units[c], share) for c, share in zip(first[which], first["share"], strict=True)]


def _parts(study: ShownStudy, code: int, labels: np.ndarray) -> list[dict[str, Any]]:
    """Each part of a unit against the rest of it. Empty if it has only one."""
    own = study.codes == code
    groups = [own & (labels == n) for n in range(1, labels[own].max() + 1)]
    if len(groups) < 2:
        return []
    overlay = study.outlined("parts").overlay
    assert overlay is not None
    return [
        {
            "sites": group,
            "share": overlay.of_units(label)[code],
            "words": study.features.describe(group, own & ~group, NO_ONE_TRAIT),
            "takes_in": study.takes_in("parts", label),
        }
        for label, group in enumerate(groups, code * PARTS_PER_UNIT + 1)
    ]
