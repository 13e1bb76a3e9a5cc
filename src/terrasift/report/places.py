"""The page of a study's listed places: each with its picture, its features and its fellows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from terrasift.ground.features.table import features_table
from terrasift.ground.terrain.description import in_words, themes_of
from terrasift.pages.report import Report
from terrasift.pages.shown_units import ShownUnit
from terrasift.pages.study import ShownStudy
from terrasift.report.tables import given_columns

MOST_PLACES, FELLOWS = 200, 3
ALWAYS_GIVEN = ("elevation_m", "relief_m", "slope_deg")


def pictured_places(study: ShownStudy) -> list[int]:
    """The rows that are on the page. None unless the places were listed."""
    return list(range(min(len(study.labels), MOST_PLACES))) if study.is_listed else []


@dataclass(frozen=True)
class ShownPlace:
    """``unit`` is the one that is mapped at its very point."""

    row: int
    name: str
    where: str
    words: str
    unit: ShownUnit | None
    cluster: int
    address: str


def shown_places(report: Report) -> list[ShownPlace]:
    """Those that are pictured."""
    study, features = report.study, report.study.features
    ranks = _ranks(study)
    themes = themes_of(features.about, True)
    return [
        ShownPlace(
            row=row,
            name=str(features.site[row]),
            where=study.where(row),
            words=in_words({n: rank[row] / 100 - 0.5 for n, rank in ranks.items()}, themes)
            or "not unusual in any one way",
            unit=study.unit_of(row),
            cluster=int(study.labels[row]),
            address=report.address(np.array([row]), (row, features.site[row])),
        )
        for row in pictured_places(study)
    ]


def write_places_page(report: Report) -> None:
    """Write places.html, and its table."""
    study, clusters = report.study, report.study.clusters
    rows = pictured_places(study)
    ranks = _ranks(study)
    fellows = [_fellows(study.scaled, row) for row in rows]
    names = [n for n in dict.fromkeys([*ALWAYS_GIVEN, *clusters.feature_names]) if n in ranks]
    table = _table(study, fellows, ranks if clusters.percentiles else {})
    report.add_page(
        "places.html",
        "places.html",
        places=shown_places(report),
        fellows=fellows,
        measures=[(study.features.about[n], ranks[n]) for n in names],
        chief=ALWAYS_GIVEN,
        gallery=report.gallery("places", [("Places", rows)]),
        table=report.folder.add_table("places", table),
    )


def _ranks(study: ShownStudy) -> dict[str, np.ndarray]:
    saved, rows = study.clusters.percentiles, pictured_places(study)
    return {
        name: percent_below(saved.get(name, values), values[rows])
        for name, values in study.features.values.items()
        if rows and (name in saved or not saved)
    }


def percent_below(reference: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The percentile of each value among the ``reference``, where ties count as half."""
    ordered = np.sort(reference[~np.isnan(reference)])
    places = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return np.where(np.isnan(values), np.nan, 50 * places / max(len(ordered), 1))


def _fellows(x: np.ndarray, row: int) -> list[int]:
    order = np.argsort(((x - x[row]) ** 2).sum(axis=1), kind="stable")
    return order[order != row][:FELLOWS].tolist()


def _table(
    study: ShownStudy, fellows: list[list[int]], ranks: dict[str, np.ndarray]
) -> pd.DataFrame:
    features, count = study.features, len(fellows)
    table = features_table(features)[:count]
    table.insert(3, "cluster", study.labels[:count])
    table.insert(4, "most_like", ["; ".join(features.site[rows]) for rows in fellows])
    table = table.join(pd.DataFrame({f"{name}_percentile": v.round() for name, v in ranks.items()}))
    return table.join(given_columns(features, list(table)))
