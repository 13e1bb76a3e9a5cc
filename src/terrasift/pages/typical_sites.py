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
    own = study.scaled[group]
    spread = np.maximum(own.std(axis=0), 1e-9)
    offsets = (own if among is None else study.scaled[rows]) - np.median(own, axis=0)
    unlike = np.einsum("ij,ij,j->i", offsets, offsets, spread**-2.0)
    survey = study.features.survey
    has_gaps = survey.coverage.valid_share[rows] < 1 if survey else ~group[rows]
    rows = rows[np.lexsort((unlike, has_gaps))]
    if not (ground := study.footprints):
        return rows[:GALLERY_SITES].tolist()
    rows = rows[: np.clip(len(rows) // 3, GALLERY_SITES, CANDIDATES)]
    points = directions(ground.lon[rows], ground.lat[rows])
    apart: list[int] = []
    is_free = np.ones(len(rows), bool)
    while is_free.any() and len(apart) < GALLERY_SITES:
        apart.append(int(is_free.argmax()))
        chords = np.linalg.norm(points - points[apart[-1]], axis=1)
        is_free &= chords > APART_SITES * np.radians(ground.size_deg)
    chosen = list(dict.fromkeys([*apart, *range(len(rows))]))[:GALLERY_SITES]
    return rows[chosen].tolist()
