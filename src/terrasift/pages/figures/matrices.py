"""The clusters-by-units tables of distances and of shared sites, for the page and as figures."""

from dataclasses import dataclass

import numpy as np

from terrasift.pages.figures import svg
from terrasift.pages.figures.palette import INK, MUTED, heat_colour, ink_on
from terrasift.pages.shown_units import ShownUnit
from terrasift.pages.text.formats import fixed
from terrasift.report.study import ReportedStudy

ROW_HEIGHT = 21
# Distances are shaded on one logarithmic scale in every report.
NEAR, FAR = 0.1, 30


@dataclass(frozen=True)
class Cell:
    """A value as it is printed. A ``marked`` one is the best of its column."""

    text: str
    fill: str
    marked: bool


Matrix = list[tuple[ShownUnit, list[Cell]]]


def distance_matrix(study: ReportedStudy) -> Matrix:
    """A row for each compared unit, in legend order. Nearer is darker."""
    found = study.comparison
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


def distance_cell(distance: float, marked: bool = False) -> Cell:
    """Darker for nearer."""
    nearness = np.log(FAR / np.clip(np.nan_to_num(distance, nan=FAR), NEAR, FAR)) / np.log(
        FAR / NEAR
    )
    return Cell(
        fixed(distance, 2 if distance < 1 else 1 if distance < 100 else 0),
        heat_colour(nearness),
        marked,
    )


def overlap_matrix(study: ReportedStudy) -> Matrix:
    """A row for each unit that has sites, and one for the rest. Shaded by share of the cluster."""
    shared, sizes = study.comparison.shared.T, study.comparison.sites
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


def matrix_panel(matrix: Matrix, numbers: list[int]) -> svg.Panel:
    """A matrix as a figure, with a column for each of these clusters."""
    left = 30 + svg.LETTER_WIDTH * min(max(len(unit.symbol) for unit, _ in matrix), 30)
    width = 12 + 7 * max(4, *(len(cell.text) for _, cells in matrix for cell in cells))
    parts = [svg.badge(left + (j + 0.5) * width, 10, n) for j, n in enumerate(numbers)]
    for i, (unit, cells) in enumerate(matrix):
        y = 24 + i * ROW_HEIGHT
        parts.append(svg.rect(0, y + 3, 14, 14, unit.colour, stroke=MUTED))
        parts.append(svg.symbol(20, y + 15, svg.clipped(unit.symbol, 30)))
        for j, cell in enumerate(cells):
            x, edge = left + j * width, INK if cell.marked else "none"
            style = {"fill": ink_on(cell.fill), "font_weight": 700 if cell.marked else 400}
            parts.append(svg.rect(x + 1, y + 1, width - 2, ROW_HEIGHT - 2, cell.fill, stroke=edge))
            parts.append(
                svg.text(x + width / 2, y + 15, cell.text, "middle", font_size=12, **style)
            )
    return svg.Panel(left + len(numbers) * width, 24 + len(matrix) * ROW_HEIGHT, parts)
