"""The clusters-by-units tables of distances and of shared sites, for the page and as figures."""

from dataclasses import dataclass

import numpy as np

from terrasift.inputs.maps.legend import Unit
from terrasift.report.figures import svg
from terrasift.report.figures.palette import INK, MUTED, heat_colour, ink_on
from terrasift.report.study import ReportedStudy
from terrasift.report.text.formats import fixed

ROW_HEIGHT = 21
# Distances are shaded on one logarithmic scale in every report.
NEAR, FAR = 0.1, 30


@dataclass(frozen=True)
class Cell:
    """A value as it is printed. A ``marked`` one is the best of its column."""

    text: str
    fill: str
    marked: bool


Matrix = list[tuple[Unit, list[Cell]]]


def distance_matrix(study: ReportedStudy) -> Matrix:
    """A row for each compared unit, in legend order. Nearer is darker."""
    found = study.comparison
    distances, nearest = found.distance.T, found.nearest
    nearness = np.log(FAR / np.clip(np.nan_to_num(distances, nan=FAR), NEAR, FAR))
    return [
        (
            study.units[i],
            [
                Cell(fixed(d, 2 if d < 1 else 1 if d < 100 else 0), heat_colour(shade), best == i)
                for d, shade, best in zip(
                    distances[i], nearness[i] / np.log(FAR / NEAR), nearest, strict=True
                )
            ],
        )
        for i in np.flatnonzero(found.compared)
    ]


def overlap_matrix(study: ReportedStudy) -> Matrix:
    """A row for each unit that has sites, and one for the rest. Shaded by share of the cluster."""
    found = study.comparison
    shared, sizes = found.shared.T, found.sites
    if not shared.any():
        return []
    most = np.where(shared.any(axis=0), shared.argmax(axis=0), -1)
    units = [*study.units, Unit("none", study.words.fill("{Sites} with no {unit}"), "#ffffff")]
    return [
        (
            units[i],
            [
                Cell(f"{n:,}" if n else "", heat_colour(np.sqrt(n / max(size, 1))), best == i)
                for n, size, best in zip(counts, sizes, most, strict=True)
            ],
        )
        for i, counts in enumerate([*shared, sizes - shared.sum(axis=0)])
        if counts.any()
    ]


def matrix_panel(matrix: Matrix, numbers: list[int]) -> svg.Panel:
    """A matrix as a figure, with a column for each of these clusters."""
    left = 30 + svg.LETTER_WIDTH * min(max(len(unit.symbol) for unit, _ in matrix), 30)
    width = 12 + 7 * max(4, *(len(cell.text) for _, cells in matrix for cell in cells))
    parts = [svg.badge(left + (j + 0.5) * width, 10, n) for j, n in enumerate(numbers)]
    for i, (unit, cells) in enumerate(matrix):
        y = 24 + i * ROW_HEIGHT
        parts.append(svg.rect(0, y + 3, 14, 14, unit.colour, stroke=MUTED))
        parts.append(svg.text(20, y + 15, svg.clipped(unit.symbol, 30)))
        for j, cell in enumerate(cells):
            x, edge = left + j * width, INK if cell.marked else "none"
            style = {"fill": ink_on(cell.fill), "font_weight": 700 if cell.marked else 400}
            parts.append(svg.rect(x + 1, y + 1, width - 2, ROW_HEIGHT - 2, cell.fill, stroke=edge))
            parts.append(
                svg.text(x + width / 2, y + 15, cell.text, "middle", font_size=12, **style)
            )
    return svg.Panel(left + len(numbers) * width, 24 + len(matrix) * ROW_HEIGHT, parts)
