"""The page of a study's listed places: each with its picture, its features and its fellows."""

import numpy as np
import pandas as pd

from terrasift.ground.terrain.description import in_words, themes_of
from terrasift.report.pages.report import Report
from terrasift.report.study import ReportedStudy
from terrasift.report.text.descriptions import units_of
from terrasift.stores.feature_table import features_table
from terrasift.stores.tables import given_columns

MOST_PLACES, FELLOWS = 200, 3
ALWAYS_GIVEN = ("elevation_m", "relief_m", "slope_deg")


def pictured_places(study: ReportedStudy) -> list[int]:
    """The rows that are on the page. None unless the places were listed."""
    is_listed = not study.is_table and study.features.dem.listed
    return list(range(min(len(study.labels), MOST_PLACES))) if is_listed else []


def write_places_page(report: Report) -> None:
    """Write places.html, and its table."""
    study, rows = report.study, pictured_places(report.study)
    features, clusters = study.features, study.findings.clusters
    saved = clusters.percentiles
    ranks = {
        name: percent_below(saved.get(name, values), values[rows])
        for name, values in features.values.items()
        if name in saved or not saved
    }
    fellows = [_fellows(study.scaled, row) for row in rows]
    themes, pictures = themes_of(features.about, True), report.gallery("places", [("Places", rows)])
    assert pictures is not None
    names = [n for n in dict.fromkeys([*ALWAYS_GIVEN, *clusters.feature_names]) if n in ranks]
    report.add_page(
        "places.html",
        "places.html",
        places=[
            {
                "row": row,
                "picture": pictures.groups[0][1][row],
                "words": in_words({n: rank[row] / 100 - 0.5 for n, rank in ranks.items()}, themes),
                "fellows": fellows[row],
                "address": report.address(np.array([row])),
            }
            for row in rows
        ],
        measures=[(features.about[n], units_of(features.about[n]), ranks[n]) for n in names],
        chief=[name for name in ALWAYS_GIVEN if name in ranks],
        gallery=pictures,
        table=report.folder.add_table("places", _table(study, fellows, ranks if saved else {})),
    )


def percent_below(reference: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The percentile of each value among the ``reference``, where ties count as half."""
    ordered = np.sort(reference[~np.isnan(reference)])
    places = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return np.where(np.isnan(values), np.nan, 50 * places / max(len(ordered), 1))


def _fellows(x: np.ndarray, row: int) -> list[int]:
    order = np.argsort(((x - x[row]) ** 2).sum(axis=1), kind="stable")
    return order[order != row][:FELLOWS].tolist()


def _table(
    study: ReportedStudy, fellows: list[list[int]], ranks: dict[str, np.ndarray]
) -> pd.DataFrame:
    features, count = study.features, len(fellows)
    table = features_table(features)[:count]
    table.insert(3, "cluster", study.labels[:count])
    table.insert(4, "most_like", ["; ".join(features.site[rows]) for rows in fellows])
    table = table.join(pd.DataFrame({f"{name}_percentile": v.round() for name, v in ranks.items()}))
    return table.join(given_columns(features, list(table)))
