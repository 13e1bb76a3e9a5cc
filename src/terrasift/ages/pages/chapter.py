"""What the ages give to a report."""

from functools import partial

import numpy as np
from markupsafe import Markup

from terrasift.ages import words
from terrasift.ages.chronology import CHRONOLOGIES
from terrasift.ages.legend import legend_ages
from terrasift.ages.pages.colours import coloured
from terrasift.ages.pages.counts import diam_address, shown_count, write_counts
from terrasift.ages.pages.map_layers import age_layers
from terrasift.ages.record import Ages
from terrasift.pages.maps.map_files import page_map
from terrasift.pages.maps.views import close_up, map_link, mark_at, views_of
from terrasift.pages.report import Chapter, Report, Topic
from terrasift.pages.study import ShownStudy


def ages_chapter(study: ShownStudy, ages: Ages) -> Chapter:
    """Its own page, an age and a plot on every other, and the layers of age."""
    return Chapter(
        shared={
            "ages": ages,
            "age_words": words,
            "chronology": CHRONOLOGIES.get(ages.body),
            "legend_ages": legend_ages(study.mapped),
            "outcrop_addresses": _outcrop_addresses(study, ages),
        },
        pages=[partial(_write_ages_page, ages)],
        layers=partial(age_layers, study, ages),
        facts=partial(_facts, ages),
        sections=partial(_section, ages),
    )


def _outcrop_addresses(study: ShownStudy, ages: Ages) -> list[str]:
    """The link that takes a page's own map to each."""
    ground = study.footprints
    assert ground is not None and study.radius_km is not None
    views, addresses = views_of(ground.lon, ground.lat, ground.size_deg), []
    for number, each in enumerate(ages.outcrops, 1):
        width_deg = np.degrees(np.sqrt(each.fit.area_km2) / study.radius_km)
        state = close_up(views, np.array([each.lon]), np.array([each.lat]), width_deg / 3)
        mark = mark_at(each.lon, each.lat, number)
        addresses.append(map_link(**state, layer="units", pick=each.unit, mark=mark))
    return addresses


def _facts(ages: Ages, report: Report, topic: Topic) -> Markup:
    if not (dated := ages.find(topic.kind, topic.number)):
        return Markup()
    return report.rendered("age-facts.html", dated=dated)


def _section(ages: Ages, report: Report, topic: Topic) -> Markup:
    dated = ages.find(topic.kind, topic.number)
    count = shown_count(dated, ages, report.folder) if dated else Markup()
    return count and report.rendered("age-section.html", dated=dated, count=count)


def _write_ages_page(ages: Ages, report: Report) -> None:
    write_counts(ages, report.folder)
    report.add_page(
        "ages.html",
        "ages.html",
        listed={of: coloured(ages.of_kind(of), ages) for of in ("cluster", "anomaly", "unit")},
        diam_address=diam_address,
        map=page_map("age"),
    )
