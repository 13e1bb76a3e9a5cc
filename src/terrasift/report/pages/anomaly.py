"""What the overview says of each anomaly, and what its own page shows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from terrasift.anomalies.likeness import reference_of
from terrasift.inputs.maps.legend import Unit
from terrasift.novelty.artefacts import WARNINGS
from terrasift.report.figures import svg
from terrasift.report.figures.outlined_region import outlined, view_round
from terrasift.report.figures.site_pictures import Ground, site_pictures
from terrasift.report.figures.typical_sites import typical_rows
from terrasift.report.folder import Folder
from terrasift.report.maps.backdrop import Backdrop
from terrasift.report.maps.views import View
from terrasift.report.study import ReportedStudy
from terrasift.report.text.descriptions import contrasts_between, describe
from terrasift.report.text.verdicts import replicates_caution
from terrasift.stores.anomalies import Anomaly


@dataclass(frozen=True)
class ShownAnomaly:
    """An anomaly with its sites, those that it is set against, and the typical rows of each."""

    number: int
    found: Anomaly
    inside: np.ndarray
    against: np.ndarray
    typical: list[list[int]]
    view: View
    lies_on: Unit | None
    looks_like: Unit | None
    significant: bool
    description: str
    position: tuple[float, float, float]


def shown_anomalies(study: ReportedStudy) -> list[ShownAnomaly]:
    """Strongest first."""
    anomalies, ground, shown = study.findings.anomalies, study.footprints, []
    if anomalies is None or ground is None:
        return []
    for number, found in enumerate(anomalies.regions, 1):
        inside = anomalies.labels == number
        rows, against = np.flatnonzero(inside), np.zeros_like(inside)
        against[reference_of(rows, study.codes, study.features.neighbours)[1]] = True
        ordinary = against & (anomalies.labels == 0)
        shown.append(
            ShownAnomaly(
                number,
                found,
                inside,
                against,
                [
                    typical_rows(study, inside),
                    typical_rows(study, ordinary if ordinary.any() else against),
                ],
                view_round(
                    ground.lon[rows],
                    ground.lat[rows],
                    rows.tolist().index(found.heart),
                    ground.size_deg,
                ),
                study.units[found.lies_on] if found.lies_on >= 0 else None,
                study.units[found.looks_like] if found.looks_like >= 0 else None,
                found.p_value <= study.options.verdicts.thresholds.p_value,
                describe(study.features, inside, against, "no one trait stands out"),
                (ground.lon[found.heart], ground.lat[found.heart], ground.size_deg),
            )
        )
    return shown


def anomaly_page(
    study: ReportedStudy,
    folder: Folder,
    shown: ShownAnomaly,
    backdrop: Backdrop,
    grounds: dict[int, Ground],
) -> dict[str, Any]:
    """Write an anomaly's figures, and return its page's content."""
    anomalies, name, title = (
        study.findings.anomalies,
        f"anomaly-{shown.number}",
        f"Anomaly {shown.number}",
    )
    assert anomalies is not None and study.radius_km is not None
    close, units = outlined(backdrop, shown.inside, study.units, study.radius_km)
    key = [svg.legend([(u.colour, u.symbol) for u in units], close[0].width * 2)] if units else []
    other = f"The rest of {shown.lies_on.symbol}" if shown.lies_on else "Its surroundings"
    panels, lighting = site_pictures(study, shown.typical, grounds)
    groups = list(zip((title, other), panels, strict=True))
    rows = [r for words, row in groups for r in ([svg.caption(words, font_weight="bold")], row)]
    limits = [study.words.fill(WARNINGS[key]) for key in shown.found.warnings.split()]
    codes = study.codes[shown.inside]
    counts = np.bincount(codes[codes >= 0])
    return {
        "close": close,
        "units_in_view": units,
        "close_figure": folder.add_figure(
            f"{name}-map", [[svg.caption(title, font_weight="bold")], close, key]
        ),
        "gallery": {
            "groups": groups,
            "lighting": lighting,
            "figure": folder.add_figure(f"{name}-sites", [*rows, [svg.caption(lighting)]]),
        },
        "other": other,
        "also_on": [
            (study.units[i], counts[i] / len(codes))
            for i in np.argsort(-counts, kind="stable")[1:4]
            if counts[i]
        ],
        "contrasts": contrasts_between(
            study.features,
            anomalies.feature_names,
            shown.found.contrast,
            shown.inside,
            shown.against,
        ),
        "limits": limits + replicates_caution(study) * shown.significant,
    }


def unusual_places(study: ReportedStudy, most: int = 10) -> list[dict[str, Any]]:
    """The first few, each with the features in which it is most extreme."""
    anomalies, ground, features = study.findings.anomalies, study.footprints, study.features
    if anomalies is None or ground is None:
        return []

    def traits(row: int, scores: np.ndarray) -> list[tuple[Any, float, float]]:
        names = (anomalies.unusual_feature_names[i] for i in np.argsort(-np.abs(scores))[:2])
        return [
            (features.about[n], features.values[n][row], np.nanmedian(features.values[n]))
            for n in names
        ]

    return [
        {
            "position": (ground.lon[each.row], ground.lat[each.row], ground.size_deg),
            "place": each.place,
            "name": features.site[each.row] if features.dem.listed else "",
            "unusualness": anomalies.unusualness[each.row],
            "unit": study.units[code] if (code := study.codes[each.row]) >= 0 else None,
            "anomaly": anomalies.labels[each.row],
            "traits": traits(each.row, each.contrast),
        }
        for each in anomalies.unusual[:most]
    ]
