"""Choosing the sites that stand for a group."""

import numpy as np

from terrasift.inputs.coordinates import directions
from terrasift.pages.study import ShownStudy

GALLERY_SITES, CANDIDATES, APART_SITES = 4, 200, 2.5


def typical_rows(
    study: ShownStudy, group: np.ndarray, among: np.ndarray | None = None
) -> list[int]:
    """The sites nearest a group's median features; whole and well apart if there are enough."""
    rows = np.flatnonzero(group if among is None else among)
    if not rows.size:
        return []
    features, x = study.features, study.scaled
    spread = np.maximum(x[group].std(axis=0), 1e-9)
    unlike = (((x[rows] - np.median(x[group], axis=0)) / spread) ** 2).sum(axis=1)
    has_gaps = features.survey.coverage.valid_share < 1 if features.survey else ~group
    rows = rows[np.lexsort((unlike, has_gaps[rows]))]
    if not (ground := study.footprints):
        return rows[:GALLERY_SITES].tolist()
    rows = rows[: np.clip(len(rows) // 3, GALLERY_SITES, CANDIDATES)]
    points = directions(ground.lon[rows], ground.lat[rows])
    apart: list[int] = []
    for i, point in enumerate(points):
        chords = np.linalg.norm(points[apart] - point, axis=1)
        if (chords > APART_SITES * np.radians(ground.size_deg)).all():
            apart.append(i)
    return rows[list(dict.fromkeys([*apart, *range(len(rows))]))[:GALLERY_SITES]].tolist()
