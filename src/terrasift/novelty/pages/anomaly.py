"""What the overview says of each anomaly, and what its own page shows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from terrasift.ground.terrain.description import NO_ONE_TRAIT
from terrasift.novelty.anomalies.likeness import reference_of
from terrasift.novelty.anomalies.record import Anomaly
from terrasift.novelty.anomalies.words import slope_in_words
from terrasift.novelty.artefacts import WARNINGS
from terrasift.novelty.pages.answer import sureness
from terrasift.novelty.pages.study import Judged
from terrasift.novelty.pages.verdicts import replicates_caution
from terrasift.pages.figures import svg
from terrasift.pages.figures.image_views import image_view
from terrasift.pages.figures.outlined_region import SIDE, outlined, relief_picture, view_round
from terrasift.pages.maps.backdrop import read_backdrop
from terrasift.pages.maps.map_files import page_map
from terrasift.pages.report import Report, Topic
from terrasift.pages.shown_units import ShownUnit
from terrasift.pages.study import ShownStudy
from terrasift.pages.text.descriptions import differences_between, source_of
from terrasift.pages.text.formats import sentence
from terrasift.pages.text.measures import in_numbers
from terrasift.pages.text.phrases import listed, phrase, symbol
from terrasift.pages.typical_sites import typical_rows

MOST_NAMED_UNITS, LEAST_TOLD = 3, 0.005
# An anomaly is listed under each unit that has this share of it.
MAIN_SHARE = 0.15


@dataclass(frozen=True)
class ShownAnomaly:
    """An anomaly with its sites, those that it is set against, and the typical rows of each.

    ``other`` names the latter. ``cluster`` is the distinct one on the same ground, or 0.
    ``place`` opens a line, and ``where`` says the same within a sentence.
    """

    number: int
    found: Anomaly
    inside: np.ndarray
    against: np.ndarray
    typical: list[list[int]]
    other: str
    mapped_as: list[tuple[ShownUnit, float]]
    cluster: int
    looks_like: ShownUnit | None
    significant: bool
    description: str
    source: str
    place: str
    where: str
    position: str
    area_km2: float
    sureness: str
    takes_in: list[str]
    crater: str

    @property
    def main_units(self) -> list[tuple[ShownUnit, float]]:
        """The first of ``mapped_as``, and any other that has much of it."""
        return self.mapped_as[:1] + [each for each in self.mapped_as[1:] if each[1] >= MAIN_SHARE]


def shown_anomalies(judged: Judged) -> list[ShownAnomaly]:
    """Strongest first."""
    regions = judged.anomalies.regions if judged.anomalies else ()
    return [_shown(judged, number, found) for number, found in enumerate(regions, 1)]


def _shown(judged: Judged, number: int, found: Anomaly) -> ShownAnomaly:
    study, features, labels = judged.study, judged.study.features, judged.anomaly_groups.labels
    inside = labels == number
    rows = np.flatnonzero(inside)
    against = np.zeros_like(inside)
    against[reference_of(rows, study.codes, features.neighbours)[1]] = True
    ordinary = against & (labels < 0)
    pictured = inside, ordinary if ordinary.any() else against
    outlined = study.outlined("anomalies")
    assert outlined.overlay is not None
    place, shares = outlined.places[number - 1], outlined.overlay.of_group(number)
    largest = np.argsort(-shares, kind="stable")[: MOST_NAMED_UNITS + 1]
    if found.is_slope:
        description = slope_in_words(features.values["tilt_deg"], inside, against)
    else:
        description = features.describe(inside, against, NO_ONE_TRAIT)
    by_chance = "Ground as varied as this often has such a region by chance."
    return ShownAnomaly(
        number=number,
        found=found,
        inside=inside,
        against=against,
        typical=[typical_rows(study, group) for group in pictured],
        other=_other(study, found),
        mapped_as=[(study.units[i], shares[i]) for i in largest if shares[i] >= LEAST_TOLD],
        cluster=int(judged.same_as_clusters[number - 1]),
        looks_like=study.unit(found.looks_like),
        significant=found.significant,
        description=description,
        source=source_of(study, rows, np.flatnonzero(against)),
        place=sentence(place.name or study.position_of(place)),
        where=place.name or f"at {study.position_of(place)}",
        position=study.position_of(place),
        area_km2=outlined.area_km2(number),
        sureness=sureness(found.significant, found.warnings, by_chance),
        takes_in=list(place.takes_in),
        crater=place.crater,
    )


def _other(study: ShownStudy, found: Anomaly, opens: bool = False) -> str:
    """What it is set against. If that ``opens`` a line, it has a capital."""
    symbols = [symbol(study.units[code].symbol) for code in found.compared_with]
    words = "the rest of {units}" if symbols else "its surroundings"
    if len(symbols) > MOST_NAMED_UNITS:
        words = f"the rest of its {len(symbols)} main units"
    return phrase(sentence(words) if opens else words, units=listed(symbols or [""]))


def write_anomaly_page(judged: Judged, shown: ShownAnomaly, report: Report) -> None:
    """Write anomaly-N.html and its figures."""
    study, name, title = report.study, f"anomaly-{shown.number}", f"Anomaly {shown.number}"
    anomalies, ground = judged.anomalies, study.footprints
    assert anomalies is not None and ground is not None and study.radius_km is not None
    rows = np.flatnonzero(shown.inside)
    heart = rows.tolist().index(shown.found.heart)
    dem_pixel = min(tile.pixel_m for tile in report.tiles) / (1000 * study.radius_km)
    view = view_round(ground.lon[rows], ground.lat[rows], heart, ground.size_deg, dem_pixel)
    lines = report.album.outline_on(view, judged.anomaly_groups, shown.number)
    relief = relief_picture(read_backdrop(view, report.tiles))
    close = [outlined(view, relief, "Shaded relief", lines, shown.position, study.radius_km)]
    if image := image_view(report.album.images, view, 1000 * study.radius_km, SIDE):
        close.append(outlined(view, image.picture, "Image", lines, image.name, study.radius_km))
    other = _other(study, shown.found, opens=True)
    limits = [study.words.fill(WARNINGS[key]) for key in shown.found.warnings.split()]
    limits += replicates_caution(judged) if shown.significant else []
    groups = shown.found.differences, shown.inside, shown.against
    report.add_page(
        f"{name}.html",
        "anomaly.html",
        a=shown,
        **report.additions_to(Topic("anomaly", shown.number, shown.inside)),
        measured=in_numbers(
            study.features.about, study.features.values, shown.inside, shown.against, shown.other
        ),
        close=close,
        close_figure=report.folder.add_figure(f"{name}-map", [[svg.title(title)], close]),
        gallery=report.gallery(
            f"{name}-sites",
            list(zip((title, other), shown.typical, strict=True)),
            judged.anomaly_groups,
        ),
        other=other,
        differences=differences_between(study.features, anomalies.feature_names, *groups),
        limits=limits,
        map=page_map(
            "units" if study.units else "clusters",
            subject=("anomalies", shown.number),
            outlines="anomalies",
            **report.framing(shown.inside),
        ),
    )


def unusual_places(judged: Judged, report: Report, most: int = 10) -> list[dict[str, Any]]:
    """The first few, each with the features in which it is most extreme."""
    study = report.study
    anomalies, ground, features = judged.anomalies, study.footprints, study.features
    if anomalies is None or ground is None:
        return []

    def traits(row: int, scores: np.ndarray) -> list[tuple[Any, float, float]]:
        names = (anomalies.feature_names[i] for i in np.argsort(-np.abs(scores))[:2])
        return [
            (features.about[n], features.values[n][row], np.nanmedian(features.values[n]))
            for n in names
        ]

    return [
        {
            "where": study.where(each.row),
            "address": report.address(
                np.array([each.row]),
                (each.row, f"Unusual site {rank}"),
                layer="unusualness",
                site=f"{ground.lon[each.row]},{ground.lat[each.row]}",
            ),
            "name": features.site[each.row] if features.dem.listed else "",
            "unit": study.unit_of(each.row),
            "anomaly": anomalies.labels[each.row],
            "traits": traits(each.row, each.differences),
        }
        for rank, each in enumerate(anomalies.unusual[:most], 1)
    ]
