"""Cut cells into connected parcels of like ground, round seeds that are fixed beforehand.

The method is SLIC (Achanta et al. 2012): k-means on position and values, in which a cell chooses
among the seeds near it. scikit-image's needs a flat raster, and scales the values and places the
seeds by the raster that it is given. This one runs on any cells that know their neighbours, and
looks only a few seeds away, so a planet can be cut block by block.
"""

from typing import Any

import numpy as np

from terrasift.ground.parcels.sides import NORTH, SOUTH, three_by_three
from terrasift.runtime.compiled import kernel

ROUNDS = 2
# A step of one parcel's width counts as much as this difference in the values.
COMPACTNESS = 1.5
# A smaller piece, as a share of a typical parcel, joins its neighbours.
LEAST_SHARE = 0.2


def cut(
    values: np.ndarray,
    positions: np.ndarray,
    sides: np.ndarray,
    home: np.ndarray,
    seed_sides: np.ndarray,
    width_cells: float,
) -> np.ndarray:
    """The seed of each cell, or -1 for a speck that gaps cut off from all others.

    ``values`` is (cells, values), with no NaN, in units in which 1 is a plain change of ground.
    ``positions`` is (cells, axes), in widths of a parcel. ``home`` is the seed on whose ground each
    cell starts. ``sides`` are the neighbours of the cells, and ``seed_sides`` those of the seeds.
    """
    points = np.ascontiguousarray(np.hstack([values, COMPACTNESS * positions], dtype=np.float32))
    labels, centres = _settle(points, home, three_by_three(seed_sides), ROUNDS)
    return _connected(points, labels, centres, sides, LEAST_SHARE * width_cells**2)


@kernel()
def despeckled(values: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """The median of each cell and the eight round it, which moves no edge.

    A missing neighbour counts as the cell nearest to it.
    """
    medians, rows = np.empty_like(values), np.empty((3, 3), np.int32)
    for i in range(len(values)):
        for line, middle in enumerate((sides[i, NORTH], np.int32(i), sides[i, SOUTH])):
            rows[line] = middle if middle >= 0 else i
            for side in range(2):
                if sides[rows[line, 2], side] >= 0:
                    rows[line, side] = sides[rows[line, 2], side]
        for v in range(values.shape[1]):
            a = _ordered(values[rows[0, 0], v], values[rows[0, 1], v], values[rows[0, 2], v])
            b = _ordered(values[rows[1, 0], v], values[rows[1, 1], v], values[rows[1, 2], v])
            c = _ordered(values[rows[2, 0], v], values[rows[2, 1], v], values[rows[2, 2], v])
            low, high = max(a[0], b[0], c[0]), min(a[2], b[2], c[2])
            medians[i, v] = _ordered(low, _ordered(a[1], b[1], c[1])[1], high)[1]
    return medians


@kernel(inline="always")
def _ordered(a: float, b: float, c: float) -> tuple[float, float, float]:
    low, high = min(a, b), max(a, b)
    return min(low, c), max(low, min(high, c)), max(high, c)


@kernel(inline="always")
def _distance(points: np.ndarray, cell: int, centres: np.ndarray, seed: int) -> Any:
    total = np.float32(0)
    for axis in range(points.shape[1]):
        total += (points[cell, axis] - centres[seed, axis]) ** 2
    return total


@kernel()
def _settle(
    points: np.ndarray, home: np.ndarray, choices: np.ndarray, rounds: int
) -> tuple[np.ndarray, np.ndarray]:
    labels = home.astype(np.int32)
    centres = np.empty((len(choices), points.shape[1]), np.float32)
    for _ in range(rounds):
        sums, counts = np.zeros(centres.shape), np.zeros(len(centres))
        for cell, seed in enumerate(labels):
            counts[seed] += 1
            for axis in range(points.shape[1]):
                sums[seed, axis] += points[cell, axis]
        for seed, count in enumerate(counts):
            for axis in range(points.shape[1]):
                centres[seed, axis] = sums[seed, axis] / count if count else np.inf
        for cell in range(len(points)):
            least, best = np.inf, labels[cell]
            for choice in range(choices.shape[1]):
                seed = choices[home[cell], choice]
                distance = _distance(points, cell, centres, seed) if seed >= 0 else np.inf
                if distance < least:
                    least, best = distance, seed
            labels[cell] = best
    return labels, centres


@kernel()
def _connected(
    points: np.ndarray, labels: np.ndarray, centres: np.ndarray, sides: np.ndarray, least: float
) -> np.ndarray:
    """Each seed keeps its largest piece. The rest go, from the outside in, to the most alike."""
    piece = _pieces(labels, sides)
    sizes, largest = np.zeros(len(labels), np.int32), np.full(len(centres), -1, np.int32)
    for cell in range(len(labels)):
        sizes[piece[cell]] += 1
    for cell, seed in enumerate(labels):
        if piece[cell] == cell and (largest[seed] < 0 or sizes[cell] > sizes[largest[seed]]):
            largest[seed] = cell
    kept = np.full(len(labels), -1, np.int32)
    loose, joins = np.empty(len(labels), np.int32), np.empty(len(labels), np.int32)
    # A small piece stands only if no large one reaches it, as on an island.
    for enough in (least, 0.0):
        count = 0
        for cell, seed in enumerate(labels):
            if kept[cell] < 0 and piece[cell] == largest[seed] and sizes[piece[cell]] >= enough:
                kept[cell] = seed
            loose[count] = cell
            count += kept[cell] < 0
        before = count + 1
        while count < before:
            for i in range(count):
                cell, nearest, joins[i] = int(loose[i]), np.inf, -1
                for side in range(4):
                    seed = kept[sides[cell, side]] if sides[cell, side] >= 0 else -1
                    distance = _distance(points, cell, centres, seed) if seed >= 0 else np.inf
                    if distance < nearest:
                        nearest, joins[i] = distance, seed
            before, count = count, 0
            for i in range(before):
                kept[loose[i]], loose[count] = joins[i], loose[i]
                count += joins[i] < 0
    return kept


@kernel()
def _pieces(labels: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """For each cell, the first of those of its label that it is joined to."""
    first = np.arange(len(labels))
    for cell in range(len(labels)):
        for side in range(4):
            one, other = cell, int(sides[cell, side])
            if other >= 0 and labels[other] == labels[cell]:
                while first[one] != one:
                    one = first[one]
                while first[other] != other:
                    other = first[other]
                first[max(one, other)] = first[cell] = min(one, other)
    for cell in range(len(labels)):
        first[cell] = first[first[cell]]
    return first
