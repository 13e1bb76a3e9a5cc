"""Shaded tables of units by clusters, for the page and as figures."""

import math
from dataclasses import dataclass

from terrasift.pages.figures import svg
from terrasift.pages.figures.palette import INK, MUTED, heat_colour, ink_on
from terrasift.pages.shown_units import ShownUnit
from terrasift.pages.text.formats import fixed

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


def distance_cell(distance: float, marked: bool = False) -> Cell:
    """Darker for nearer."""
    shaded = FAR if math.isnan(distance) else min(max(distance, NEAR), FAR)
    nearness = math.log(FAR / shaded) / math.log(FAR / NEAR)
    decimals = 2 if distance < 1 else 1 if distance < 100 else 0
    return Cell(fixed(distance, decimals), heat_colour(nearness), marked)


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
