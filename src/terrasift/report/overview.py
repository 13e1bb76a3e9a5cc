"""What the overview page shows."""

from typing import Any

import pandas as pd

from terrasift.novelty.separation import MIN_GAP_SD
from terrasift.report import svg
from terrasift.report.charts import METHOD_NAMES, index_panels, is_shown, method_keys
from terrasift.report.folder import Folder
from terrasift.report.matrices import Matrix, distance_matrix, matrix_panel, overlap_matrix
from terrasift.report.palette import SAFE_COLOURS
from terrasift.report.portraits import Ground, portraits
from terrasift.report.record import features_of, left_out, settings_of
from terrasift.report.subject import Subject
from terrasift.report.wording import limits_of, main_findings
from terrasift.tables import indexes_table
from terrasift.validity.choice import choices
from terrasift.validity.external import EXTERNAL
from terrasift.validity.internal import INDEXES


def overview(
    subject: Subject, folder: Folder, crossed: list[list[int]], grounds: dict[int, Ground]
) -> dict[str, Any]:
    """Write the overview's figures, and return its content."""
    indexes = indexes_table(subject.findings.clusters, subject.findings.units)
    chosen = indexes[indexes["chosen"]].set_index("index")["value"]

    def with_figure(name: str, title: str, matrix: Matrix) -> dict[str, Any] | None:
        if not (matrix and subject.count):
            return None
        rows = [
            [svg.caption(subject.say(title), font_weight="bold")],
            [matrix_panel(matrix, subject.numbers)],
        ]
        return {"rows": matrix, "numbers": subject.numbers, "figure": folder.add_figure(name, rows)}

    return {
        "findings": main_findings(subject),
        "limits": {row.cluster: limits_of(subject, row) for row in subject.table.itertuples()},
        "distances": with_figure(
            "distances", "Distance of each cluster from each unit", distance_matrix(subject)
        ),
        "overlaps": with_figure(
            "overlaps", "Sites of each cluster in each unit", overlap_matrix(subject)
        ),
        "crossed": _crossed(subject, folder, crossed, grounds) if crossed else None,
        "choice": _choice(subject, folder, indexes),
        "external": [
            (title, chosen[name], higher)
            for name, (title, _, higher) in EXTERNAL.items()
            if name in chosen
        ],
        "left_out": left_out(subject),
        "features": features_of(subject),
        "settings": settings_of(subject),
        "method_names": METHOD_NAMES,
        "min_gap_sd": MIN_GAP_SD,
        "safe_colours": SAFE_COLOURS,
    }


def _crossed(
    subject: Subject, folder: Folder, rows: list[list[int]], grounds: dict[int, Ground]
) -> dict[str, Any]:
    panels, lighting = portraits(subject, rows, grounds)
    units = [subject.units[subject.codes[pair[0]]] for pair in rows]
    clusters = [int(subject.labels[row]) for row in rows[0]]
    sheet = []
    for unit, pair in zip(units, panels, strict=True):
        title = svg.clipped(f"{unit.symbol} {unit.description}", 56)
        sheet += [[svg.caption(title, font_weight="bold")], pair]
    sheet += [
        [svg.caption(line, font_size=12)] for line in lighting.replace(". ", ".\n").split("\n")
    ]
    shared = subject.findings.novelty["shared"].values
    return {
        "rows": list(zip(units, panels, strict=True)),
        "clusters": clusters,
        "counts": [shared[subject.ranks[i], subject.codes[i]] for pair in rows for i in pair],
        "lighting": lighting,
        "figure": folder.add_figure("units-and-clusters", sheet),
    }


def _choice(subject: Subject, folder: Folder, indexes: pd.DataFrame) -> dict[str, Any]:
    methods = list(dict.fromkeys([subject.findings.clusters.attrs["method"], *indexes["method"]]))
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
