"""The clusters-by-units tables of distances and of shared sites."""

import numpy as np

from terrasift.novelty.pages.study import Judged
from terrasift.pages.figures.matrices import Cell, Matrix, distance_cell
from terrasift.pages.figures.palette import heat_colour
from terrasift.pages.shown_units import ShownUnit


def distance_matrix(judged: Judged) -> Matrix:
    """A row for each compared unit, in legend order. Nearer is darker."""
    study = judged.study
    found = judged.comparison
    return [
        (
            unit,
            [
                distance_cell(d, best == unit.code)
                for d, best in zip(found.distance[:, unit.code], found.nearest, strict=True)
            ],
        )
        for unit in study.legend
        if found.compared[unit.code]
    ]


def overlap_matrix(judged: Judged) -> Matrix:
    """A row for each unit that has sites, and one for the rest. Shaded by share of the cluster."""
    study = judged.study
    shared, sizes = judged.comparison.shared.T, judged.comparison.sites
    if not shared.any():
        return []
    counts = np.vstack([shared, sizes - shared.sum(axis=0)])
    why = "No class" if study.is_table else "Sites that are mixed, or mostly unmapped"
    return [
        (
            unit,
            [
                Cell(f"{n:,}" if n else "", heat_colour(np.sqrt(n / max(size, 1))), 0 < n == most)
                for n, size, most in zip(counts[unit.code], sizes, counts.max(axis=0), strict=True)
            ],
        )
        for unit in [*study.legend, ShownUnit(len(shared), "", "none", why, "#ffffff")]
        if counts[unit.code].any()
    ]
