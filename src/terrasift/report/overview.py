"""What the overview page shows."""

import numpy as np

from terrasift.inputs.coordinates import directions
from terrasift.novelty.pages.anomaly import ShownAnomaly, unusual_places
from terrasift.novelty.pages.answer import answer
from terrasift.novelty.pages.study import Judged
from terrasift.pages.figures.palette import ANOMALY_KEY, SAFE_COLOURS
from terrasift.pages.maps.map_files import page_map
from terrasift.pages.maps.map_layer import Pin
from terrasift.pages.maps.views import View
from terrasift.pages.report import Report
from terrasift.pages.study import ShownStudy
from terrasift.report.places import ShownPlace, shown_places

FEW_PLACES, MOST_PLACES, LONGEST_LABEL = 3, 8, 24


def region_of(study: ShownStudy, views: list[View]) -> str:
    """The body or table, and for a regional study the chief named feature or else its position."""
    ground = study.footprints
    is_global = len(views) > 1
    if ground is None or study.is_table or is_global:
        return study.name
    if named := study.named_features:
        return f"{study.name}, around {named[0]}"
    centre = directions(np.array(views[0].lon), np.array(views[0].lat))
    middle = (directions(ground.lon, ground.lat) @ centre).argmax()
    return f"{study.name}, {study.where(int(middle))}"


def write_overview(judged: Judged, name: str, report: Report) -> None:
    """Write the overview."""
    anomalies, galleries = report.shared["anomalies"], report.shared["galleries"]
    leading = [a for a in anomalies if a.significant or a.number <= FEW_PLACES][:MOST_PLACES]
    typical = [row for each in report.shared["clusters"] for row in galleries[each.number].own[:1]]
    listed = shown_places(report)
    report.add_page(
        name,
        "index.html",
        answer=answer(judged, anomalies),
        pictures=report.gallery(
            "clusters-sites", [("The most typical site of each cluster", typical)]
        ),
        leading=leading,
        listed=listed,
        unusual=unusual_places(judged, report),
        safe_colours=SAFE_COLOURS,
        map=page_map("clusters", _pins(report.study, leading, listed)),
    )


def _pins(study: ShownStudy, leading: list[ShownAnomaly], listed: list[ShownPlace]) -> list[Pin]:
    if not (ground := study.footprints):
        return []
    pins = []
    for each in leading:
        named = study.outlined("anomalies").places[each.number - 1]
        at = named.lon, named.lat
        colour = ANOMALY_KEY[not each.significant][0]
        meaning = (
            "A significant anomaly"
            if each.significant
            else "A place to look, which could be chance"
        )
        page = f"anomaly-{each.number}.html"
        pins.append(Pin(*at, f"A{each.number}", colour, meaning=meaning, page=page))
    for place in listed:
        at = ground.lon[place.row], ground.lat[place.row]
        page = f"places.html#place-{place.row + 1}"
        pins.append(Pin(*at, place.name[:LONGEST_LABEL], meaning="One of your places", page=page))
    return pins
