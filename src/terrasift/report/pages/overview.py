"""What the overview page shows."""

from typing import Any

import pandas as pd

from terrasift.report.figures import svg
from terrasift.report.figures.charts import METHOD_NAMES, index_panels, is_shown, method_keys
from terrasift.report.figures.matrices import Matrix, distance_matrix, matrix_panel, overlap_matrix
from terrasift.report.figures.palette import SAFE_COLOURS
from terrasift.report.figures.site_pictures import Ground, site_pictures
from terrasift.report.folder import Folder
from terrasift.report.pages.anomaly import unusual_places
from terrasift.report.pages.record import features_of, left_out, settings_of
from terrasift.report.study import ReportedStudy
from terrasift.report.text.descriptions import units_of
from terrasift.report.text.verdicts import limits_of, main_findings
from terrasift.stores.tables import indexes_table
from terrasift.validity.choice import choices
from terrasift.validity.external import EXTERNAL
from terrasift.validity.internal import INDEXES


def overview(
    study: ReportedStudy, folder: Folder, crossed: list[list[int]], grounds: dict[int, Ground]
) -> dict[str, Any]:
    """Write the overview's figures, and return its content."""
    indexes = indexes_table(study.findings.clusters, study.findings.units)
    chosen = indexes[indexes["chosen"]].set_index("index")["value"]

    def with_figure(name: str, title: str, matrix: Matrix) -> dict[str, Any] | None:
        if not (matrix and study.count):
            return None
        rows = [
            [svg.caption(study.words.fill(title), font_weight="bold")],
            [matrix_panel(matrix, study.numbers)],
        ]
        return {"rows": matrix, "numbers": study.numbers, "figure": folder.add_figure(name, rows)}

    return {
        "findings": main_findings(study),
        "limits": {row.cluster: limits_of(study, row) for row in study.table.itertuples()},
        "distances": with_figure(
            "distances", "Distance of each cluster from each {unit}", distance_matrix(study)
        ),
        "overlaps": with_figure(
            "overlaps", "{Sites} of each cluster in each {unit}", overlap_matrix(study)
        ),
        "crossed": _crossed(study, folder, crossed, grounds) if crossed else None,
        "choice": _choice(study, folder, indexes),
        "external": [
            (title, chosen[name], higher)
            for name, (title, _, higher) in EXTERNAL.items()
            if name in chosen
        ],
        "unusual": unusual_places(study),
        "units_of": units_of,
        "left_out": left_out(study),
        "features": features_of(study),
        "settings": settings_of(study),
        "method_names": METHOD_NAMES,
        "safe_colours": SAFE_COLOURS,
    }


def _crossed(
    study: ReportedStudy, folder: Folder, rows: list[list[int]], grounds: dict[int, Ground]
) -> dict[str, Any]:
    panels, lighting = site_pictures(study, rows, grounds)
    units = [study.units[study.codes[pair[0]]] for pair in rows]
    clusters = [int(study.labels[row]) for row in rows[0]]
    sheet = []
    for unit, pair in zip(units, panels, strict=True):
        title = svg.clipped(f"{unit.symbol} {unit.description}", 56)
        sheet += [[svg.caption(title, font_weight="bold")], pair]
    sheet += [
        [svg.caption(line, font_size=12)] for line in lighting.replace(". ", ".\n").split("\n")
    ]
    shared = study.comparison.shared
    return {
        "rows": list(zip(units, panels, strict=True)),
        "clusters": clusters,
        "counts": [shared[study.ranks[i], study.codes[i]] for pair in rows for i in pair],
        "lighting": lighting,
        "figure": folder.add_figure("units-and-clusters", sheet),
    }


def _choice(study: ReportedStudy, folder: Folder, indexes: pd.DataFrame) -> dict[str, Any]:
    methods = list(dict.fromkeys([study.findings.clusters.recipe.method, *indexes["method"]]))
    picks = choices(indexes)
    panels = index_panels(indexes, picks, methods) if indexes["chosen"].any() else []
    keys, scores = method_keys(methods), indexes[indexes["chosen"]].set_index("index")["value"]
    rows = [keys, *(panels[i : i + 3] for i in range(0, len(panels), 3))]
    by_index = picks.pivot(index="index", columns="method", values="k").reindex(columns=methods)
    titles = {name: index.title for name, index in INDEXES.items() if is_shown(name)}
    return {
        "panels": panels,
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
