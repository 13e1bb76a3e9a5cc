"""The pages of how a study was tested, and of its methods."""

from functools import partial
from typing import Any

import pandas as pd

from terrasift.clusters.tables import indexes_table
from terrasift.clusters.validity.choice import ONLY_K, choices
from terrasift.clusters.validity.external import EXTERNAL
from terrasift.clusters.validity.internal import INDEXES
from terrasift.novelty.pages.galleries import crossed_rows
from terrasift.novelty.pages.matrices import distance_matrix, overlap_matrix
from terrasift.novelty.pages.study import Judged
from terrasift.pages.figures import svg
from terrasift.pages.figures.matrices import Matrix, matrix_panel
from terrasift.pages.folder import Folder
from terrasift.pages.report import Chapter, Report
from terrasift.pages.study import ShownStudy
from terrasift.report.index_charts import (
    METHOD_NAMES,
    deciding_panel,
    index_panels,
    is_shown,
    method_keys,
)
from terrasift.report.record import features_in_words, features_of, left_out, settings_of
from terrasift.report.study import ReportedStudy


def evidence_chapter(reported: ReportedStudy) -> Chapter:
    """The two pages that speak for every subject."""
    crossed = [] if reported.study.is_table else crossed_rows(reported.judged)
    return Chapter(
        pages=[partial(_write_evidence, reported, crossed)],
        pictured=[row for pair in crossed for row in pair],
    )


def _write_evidence(reported: ReportedStudy, crossed: list[list[int]], report: Report) -> None:
    """Write tests.html with its figures, and methods.html."""
    study, judged, folder = report.study, reported.judged, report.folder
    indexes = indexes_table(study.clusters, study.mapped)
    chosen = indexes[indexes["chosen"]].set_index("index")["value"]

    def with_figure(name: str, title: str, key: str, matrix: Matrix) -> dict[str, Any] | None:
        if not (matrix and study.count):
            return None
        title, key = study.words.fill(title), study.words.fill(key)
        panel = matrix_panel(matrix, study.numbers)
        rows = [
            [svg.title(title)],
            [panel],
            [svg.caption(f"Columns are clusters. {key}")],
        ]
        return {
            "rows": matrix,
            "numbers": study.numbers,
            "key": key,
            "figure": folder.add_figure(name, rows),
        }

    shared = {
        "choice": _choice(study, folder, indexes),
        "method_names": METHOD_NAMES,
        "only_k": ONLY_K,
    }
    report.add_page(
        "tests.html",
        "tests.html",
        distances=with_figure(
            "distances",
            "Distance of each cluster from each {unit}",
            "Darker is more alike, and each cluster's nearest {unit} is boxed.",
            distance_matrix(judged),
        ),
        overlaps=with_figure(
            "overlaps",
            "{Sites} of each cluster in each {unit}",
            "Darker is more of the cluster, and the most is boxed.",
            overlap_matrix(judged),
        ),
        crossed=_crossed(judged, report, crossed) if crossed else None,
        external=[
            (title, chosen[name], higher)
            for name, (title, _, higher) in EXTERNAL.items()
            if name in chosen
        ],
        left_out=left_out(reported),
        **shared,
    )
    report.add_page(
        "methods.html",
        "record.html",
        features=features_of(study),
        features_in_words=features_in_words(study),
        settings=settings_of(reported),
        versions=reported.findings.record["versions"],
        is_crossed=bool(crossed),
        **shared,
    )


def _crossed(judged: Judged, report: Report, rows: list[list[int]]) -> dict[str, Any]:
    study = report.study
    units = [study.units[study.codes[pair[0]]] for pair in rows]
    titles = [f"{unit.symbol} {unit.description}" for unit in units]
    return {
        "units": units,
        "gallery": report.gallery("units-and-clusters", list(zip(titles, rows, strict=True))),
        "clusters": [int(study.labels[row]) for row in rows[0]],
        "counts": [
            judged.comparison.shared[study.ranks[i], study.codes[i]] for pair in rows for i in pair
        ],
    }


def _choice(study: ShownStudy, folder: Folder, indexes: pd.DataFrame) -> dict[str, Any]:
    methods = list(dict.fromkeys([study.clusters.recipe.method, *indexes["method"]]))
    picks = choices(indexes)
    panels = index_panels(indexes, picks, methods) if indexes["chosen"].any() else []
    keys = method_keys(methods)
    scores = indexes[indexes["chosen"]].set_index("index")["value"]
    note = svg.caption("A dot marks an index's own choice, and the band the k that was used.")
    rows = [keys, *(panels[i : i + 3] for i in range(0, len(panels), 3)), [note]]
    by_index = picks.pivot(index="index", columns="method", values="k").reindex(columns=methods)
    titles = {name: index.title for name, index in INDEXES.items() if is_shown(name)}
    return {
        "panels": panels,
        "deciding": panels and deciding_panel(indexes, picks, methods[0]),
        "keys_": keys,
        "figure": panels and folder.add_figure("indexes", rows),
        "methods": methods,
        "tried": sorted(set(indexes["k"])),
        "picks": [
            (title, by_index.loc[name].tolist(), scores.get(name, float("nan")))
            for name, title in (titles | {"vote": "Vote"}).items()
            if name in by_index.index
        ],
    }
