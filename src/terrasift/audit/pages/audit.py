"""The page of the audit: where the map differs from the ground, its units and its contacts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from terrasift.audit.pages.study import Audited
from terrasift.audit.pages.unit_tree import tree_panel
from terrasift.audit.record import Contact, Mismatch
from terrasift.audit.words import ANSWERS, LIKELY
from terrasift.ground.terrain.description import NO_ONE_TRAIT
from terrasift.inputs.coordinates import directions
from terrasift.pages.figures import svg
from terrasift.pages.maps.map_files import page_map
from terrasift.pages.maps.views import close_up, map_link, mark_at
from terrasift.pages.report import Report
from terrasift.pages.shown_units import ShownUnit
from terrasift.pages.text.descriptions import source_of

MOST_IN_TREE, MOST_CONTACTS, FRAMED_SITES = 80, 300, 20


@dataclass(frozen=True)
class ShownMismatch:
    """An area, in words that set it against the rest of its mapped unit."""

    number: int
    found: Mismatch
    mapped_as: ShownUnit
    looks_like: ShownUnit
    where: str
    description: str
    source: str

    @property
    def looks_alike(self) -> bool:
        """Whether it may be said to look like its best match."""
        return self.found.probability >= LIKELY


def shown_mismatches(audited: Audited) -> list[ShownMismatch]:
    """Largest first."""
    study, labels = audited.study, audited.mismatch_groups.labels
    shown = []
    for number, found in enumerate(audited.audit.mismatches, 1):
        inside = labels == number
        rest = (study.codes == found.mapped_as) & ~inside
        place = study.outlined("mismatches").places[number - 1]
        at = study.position_of(place)
        mismatch = ShownMismatch(
            number=number,
            found=found,
            mapped_as=study.units[found.mapped_as],
            looks_like=study.units[found.looks_like],
            where=f"{place.name} ({at})" if place.name else f"at {at}",
            description=study.features.describe(inside, rest, NO_ONE_TRAIT),
            source=source_of(study, np.flatnonzero(inside), np.flatnonzero(rest)),
        )
        shown.append(mismatch)
    return shown


def shown_contacts(audited: Audited, report: Report, chosen: list[int]) -> list[dict[str, Any]]:
    """In the order of their answers, from yes to untested, and then the longest first."""
    study, shown = report.study, []
    for number in chosen:
        contact = audited.audit.contacts[number]
        is_attributed = contact.passes and len(contact.pairs) and study.layer_names
        shown.append(
            {
                "number": number,
                "found": contact,
                "units": [study.units[contact.trace.first], study.units[contact.trace.second]],
                "answer": ANSWERS[contact.answer],
                "source": source_of(study, *map(np.unique, contact.pairs.T))
                if is_attributed
                else "",
                "address": _contact_address(report, number, contact),
            }
        )
    return sorted(shown, key=lambda each: list(ANSWERS).index(each["found"].answer))


def _contact_address(report: Report, number: int, contact: Contact) -> str:
    """The link that marks the middle of its longest stretch."""
    study, trace = report.study, contact.trace
    lon, lat = trace.points.T
    longest = np.flatnonzero(trace.lines == contact.stretch_km.argmax())
    middle = longest[len(longest) // 2]
    name = f"{study.units[trace.first].symbol} and {study.units[trace.second].symbol}"
    # A contact may be scattered over the planet, and the mark must be in the frame.
    size_deg = study.features.dem.scale.grid.size_deg
    points = directions(lon, lat)
    is_near = points @ points[middle] > np.cos(np.radians(min(FRAMED_SITES * size_deg, 20)))
    framing = close_up(report.views, lon[is_near], lat[is_near], size_deg)
    mark = mark_at(lon[middle], lat[middle], name)
    return map_link(**framing, layer="contacts", pick="", focus=f"contacts:{number}", mark=mark)


def write_audit_page(audited: Audited, report: Report) -> None:
    """Write audit.html and its figure."""
    study, audit = report.study, audited.audit
    largest = np.argsort(-study.unit_sites, kind="stable")
    codes, tree = np.sort(largest[audit.audited[largest]][:MOST_IN_TREE]), None
    if len(codes) > 1:
        distances = np.nan_to_num(audit.distances.distance[np.ix_(codes, codes)])
        tree = tree_panel([study.units[code] for code in codes], distances)
    # Mismatches were sought only if there is ground to join, and two units to tell apart.
    has_mismatches = not study.is_listed and audit.is_learnt.sum() > 1
    title = [svg.title("Distance between every two units")]
    report.add_page(
        "audit.html",
        "audit.html",
        rows=audited.unit_rows,
        has_mismatches=has_mismatches,
        tree=tree,
        tree_units=len(codes),
        tree_figure=tree and report.folder.add_figure("unit-distances", [title, [tree]]),
        addresses=[
            map_link(
                **report.framing(audited.mismatch_groups.labels == n),
                layer="units",
                focus=f"mismatch:{n}",
                mark=mark_at(found.lon, found.lat, f"Mismatch {n}"),
            )
            for n, found in enumerate(audit.mismatches, 1)
        ],
        contacts=shown_contacts(
            audited,
            report,
            [i for i, c in enumerate(audit.contacts) if c.q_value >= 0][:MOST_CONTACTS],
        ),
        map=page_map("mismatch" if has_mismatches else "units"),
    )
