"""The four neighbours of each cell, on the banded grid of a sphere."""

import numpy as np

from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.space.neighbours import distinct
from terrasift.runtime.compiled import kernel

WEST, EAST, NORTH, SOUTH = range(4)


def sides_on_sphere(grid: SiteGrid, cells: np.ndarray) -> np.ndarray:
    """For ``cells`` (ids, in order), the row of the one on each side, or -1: (cells, 4).

    Bands are offset like bricks, so the cell to the north is the one due north of the centre.
    """
    sides = np.full((len(cells), 4), -1, np.int32)
    _find_sides(cells, grid.starts, sides)
    return sides


def three_by_three(sides: np.ndarray) -> np.ndarray:
    """The rows of each cell itself and of the eight round it, or -1: (cells, 9)."""
    padded = np.vstack([sides, np.full((1, 4), -1, np.int32)])
    corners = padded[sides[:, NORTH], :NORTH], padded[sides[:, SOUTH], :NORTH]
    return np.column_stack([np.arange(len(sides), dtype=np.int32), sides, *corners])


def touching(sides: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The pairs of labels that meet, each once and the lower first. -1 is no label."""
    padded = np.append(labels, -1)
    ones, others = [], []
    for side in sides.T:
        other = padded[side]
        cells = np.flatnonzero((other != labels) & (other >= 0) & (labels >= 0))
        ones.append(labels[cells])
        others.append(other[cells])
    return distinct_pairs(np.concatenate(ones), np.concatenate(others))


def distinct_pairs(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Pairs of rows, each once and the lower first: (pairs, 2)."""
    keys = distinct(np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other))
    return np.column_stack([keys >> 32, keys & (2**32 - 1)]).astype(np.int32)


@kernel()
def _find_sides(cells: np.ndarray, starts: np.ndarray, sides: np.ndarray) -> None:
    # Each side's ids rise with the cells' own, so one pointer a side spares a search for each cell.
    last, near = len(cells) - 1, np.zeros(4, np.int64)
    band = np.searchsorted(starts, cells[0], side="right") - 1 if len(cells) else 0
    for i, cell in enumerate(cells):
        while cell >= starts[band + 1]:
            band += 1
        place, count = cell - starts[band], starts[band + 1] - starts[band]
        for side in range(4):
            if side == WEST:
                wanted = cell - 1 if place else cell + count - 1
            elif side == EAST:
                wanted = cell + 1 if place < count - 1 else starts[band]
            else:
                other = band - 1 if side == NORTH else band + 1
                if not 0 <= other < len(starts) - 1:
                    continue
                across = starts[other + 1] - starts[other]
                wanted = starts[other] + int((place + 0.5) * across / count)
            j = near[side]
            while j > 0 and cells[j] > wanted:
                j -= 1
            while j < last and cells[j] < wanted:
                j += 1
            near[side] = j
            if cells[j] == wanted and j != i:
                sides[i, side] = j
