"""What the overview page shows."""

import numpy as np

from terrasift.inputs.coordinates import directions
from terrasift.novelty.pages.anomaly import unusual_places
from terrasift.novelty.pages.answer import answer
from terrasift.novelty.pages.verdicts import main_findings
from terrasift.pages.figures.palette import ANOMALY_KEY, SAFE_COLOURS
from terrasift.pages.maps.map_files import page_map
from terrasift.pages.maps.map_layer import Pin
from terrasift.pages.maps.views import views_of
from terrasift.report.places import shown_places
from terrasift.report.report import Report
from terrasift.report.study import ReportedStudy

FEW_PLACES, MOST_PLACES, LONGEST_LABEL = 3, 8, 24


def region_of(study: ReportedStudy) -> str:
    """The body or table, and for a regional study the chief named feature or else its position."""
    ground = study.footprints
    if ground is None or study.is_table:
        return study.name
    main, *caps = views_of(ground.lon, ground.lat, ground.size_deg)
    if caps:
        return study.name
    if named := study.takes_in(np.ones(len(study.labels), dtype=bool)):
        return f"{study.name}, around {named[0]}"
    middle = (
        directions(ground.lon, ground.lat) @ directions(np.array(main.lon), np.array(main.lat))
    ).argmax()
    return f"{study.name}, at {study.where(int(middle))}"


def write_overview(report: Report, name: str, typical: list[int]) -> None:
    """Write the overview. ``typical`` has a row for each cluster, in the order that is shown."""
    study, anomalies, ground = report.study, report.shared["anomalies"], report.study.footprints
    leading = [a for a in anomalies if a.significant or a.number <= FEW_PLACES][:MOST_PLACES]
    listed, pins = shown_places(report), []
    if ground:
        for each in leading:
            colour = ANOMALY_KEY[not each.significant][0]
            meaning = (
                "A significant anomaly"
                if each.significant
                else "A place to look, which could be chance"
            )
            at, page = (
                (ground.lon[each.found.heart], ground.lat[each.found.heart]),
                f"anomaly-{each.number}.html",
            )
            pins.append(Pin(*at, f"A{each.number}", colour, meaning=meaning, page=page))
        for place in listed:
            at, page = (
                (ground.lon[place.row], ground.lat[place.row]),
                f"places.html#place-{place.row + 1}",
            )
            pins.append(
                Pin(*at, place.name[:LONGEST_LABEL], meaning="One of your places", page=page)
            )
    report.add_page(
        name,
        "index.html",
        answer=answer(study, anomalies),
        findings=main_findings(study),
        pictures=report.gallery(
            "clusters-sites", [("The most typical site of each cluster", typical)]
        ),
        leading=leading,
        listed=listed,
        unusual=unusual_places(report),
        safe_colours=SAFE_COLOURS,
        map=page_map("clusters", pins),
    )
