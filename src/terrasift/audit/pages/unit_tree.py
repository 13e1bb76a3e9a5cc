"""The distances between all units as a matrix, in the order of a tree that joins the most alike."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup
from scipy.cluster.hierarchy import dendrogram, linkage
from scipy.spatial.distance import squareform

from terrasift.pages.figures import svg
from terrasift.pages.figures.matrices import distance_cell
from terrasift.pages.figures.palette import INK, MUTED, ink_on
from terrasift.pages.shown_units import ShownUnit

TREE_WIDTH, CELL, MOST_WITH_NUMBERS, KEYED = 90, 24, 50, (0.1, 0.5, 2, 4.5, 10, 30)


def tree_panel(units: Sequence[ShownUnit], distances: np.ndarray) -> svg.Panel:
    """For two units or more. A distance is a squared length, so the tree averages their roots."""
    merges = linkage(squareform(np.sqrt(distances), checks=False), "average", optimal_ordering=True)
    tree = dendrogram(merges, no_plot=True)
    order, letters = tree["leaves"], min(max(len(unit.symbol) for unit in units), 16)
    top = 8 + svg.LETTER_WIDTH * letters
    left, height = TREE_WIDTH + 22 + top, max(merges[-1, 2], 1e-9)
    across, down = (
        TREE_WIDTH * (1 - np.array(tree["dcoord"]) / height),
        top + CELL * np.array(tree["icoord"]) / 10,
    )
    parts = [svg.lines(zip(across + 1, down, strict=True), INK)]
    for i, row in enumerate(order):
        y, x, symbol = top + i * CELL, left + (i + 0.7) * CELL, svg.clipped(units[row].symbol, 16)
        parts += [
            svg.rect(TREE_WIDTH + 4, y + 5, 14, 14, units[row].colour, stroke=MUTED),
            svg.symbol(TREE_WIDTH + 23, y + 17, symbol),
            svg.symbol(x, top - 5, symbol, transform=f"rotate(-90 {x:.2f} {top - 5:.2f})"),
        ]
        for j, column in enumerate(order):
            parts += _cell(
                left + j * CELL, y, distances[row, column], len(order) <= MOST_WITH_NUMBERS
            )
    y = top + len(order) * CELL + 10
    parts += [part for i, d in enumerate(KEYED) for part in _cell(left + i * CELL, y, d, True)]
    parts.append(svg.text(left + len(KEYED) * CELL + 8, y + 16, "Distance: darker is more alike"))
    width = left + max(len(order) * CELL, len(KEYED) * CELL + 200)
    return svg.Panel(
        width, y + CELL, parts, "The distance between every two units, ordered by a tree"
    )


def _cell(x: float, y: float, distance: float, has_number: bool) -> list[Markup]:
    fill, words = distance_cell(distance).fill, f"{distance:.{int(distance < 9.95)}f}"
    box = svg.rect(x, y, CELL - 1, CELL - 1, fill)
    number = svg.text(x + CELL / 2 - 0.5, y + 15, words, "middle", font_size=10, fill=ink_on(fill))
    return [box, number] if has_number and distance else [box]
