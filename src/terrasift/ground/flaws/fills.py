"""Ground that was filled in, not measured: interpolated across a gap, or dead flat.

Both are known by being exact, not by being smooth, so that a real plain is never taken for one.
These are kernels because they look at every pixel, and can dismiss nearly all at a glance.
"""

import numpy as np

from terrasift.ground.flaws.kinds import Flaw
from terrasift.runtime.compiled import kernel

REACH_PX = 17
# Twice the rounding of single precision, as a share of a height, and the height that is its floor.
ROUNDING, LEAST_HEIGHT_M = 2.5e-7, 500.0
# Of 25 pixels, so many are straight one way while they bend another by so many tolerances.
ALL_STRAIGHT, BEND_IF_ALL = 25, 6.0
MOST_STRAIGHT, BEND_IF_MOST = 15, 100.0
# Rounding makes terraces of a plain, but they end in single steps, and a lake ends in a shore.
FLAT_PX, SHORE_STEPS = (7, 11, REACH_PX), 4


def find_fills(heights_m: np.ndarray, precision_m: float, narrowing: np.ndarray) -> np.ndarray:
    """The ``Flaw`` of each pixel, which depends on those within ``REACH_PX`` of it.

    ``narrowing`` is, by row, how many times as tall as wide a pixel is on the ground.
    """
    interpolated, flat = np.zeros((2, *heights_m.shape), dtype=bool)
    ways = _straight_ways(heights_m, precision_m)
    _mark_interpolated(heights_m, ways, precision_m, narrowing, interpolated)
    _mark_flat(heights_m, precision_m, flat)
    return flat * np.uint8(Flaw.FLAT) | (interpolated & ~flat) * np.uint8(Flaw.INTERPOLATED)


@kernel(inline="always")
def _tolerance(height_m: float, precision_m: float) -> float:
    return precision_m + ROUNDING * (abs(height_m) + LEAST_HEIGHT_M)


@kernel(inline="always")
def _bends(z: np.ndarray, row: int, column: int) -> tuple[float, float, float, float]:
    """Second differences along the row, the column and the two diagonals."""
    # Unsigned indexes spare the check for negative ones.
    up, at, down = np.uintp(row - 1), np.uintp(row), np.uintp(row + 1)
    left, on, right = np.uintp(column - 1), np.uintp(column), np.uintp(column + 1)
    twice = 2 * z[at, on]
    return (
        z[at, left] + z[at, right] - twice,
        z[up, on] + z[down, on] - twice,
        z[up, left] + z[down, right] - twice,
        z[up, right] + z[down, left] - twice,
    )


@kernel(inline="always")
def _bend(z: np.ndarray, row: int, column: int) -> float:
    a, b, c, d = _bends(z, row, column)
    return 0.0 if np.isnan(c + d + a + b) else max(abs(a), abs(b), abs(c) / 2, abs(d) / 2)


@kernel()
def _straight_ways(z: np.ndarray, precision_m: float) -> np.ndarray:
    """A bit for each of the four ways in which a pixel is the mean of two, and one for of four."""
    ways = np.zeros(z.shape, np.uint8)
    for row in range(1, z.shape[0] - 1):
        for left in range(z.shape[1] - 2):
            a, b, c, d = _bends(z, row, left + 1)
            most = _tolerance(z[row, left + 1], precision_m)
            ways[row, left + 1] = (
                (abs(a) <= most)
                | (abs(b) <= most) << 1
                | (abs(c) <= most) << 2
                | (abs(d) <= most) << 3
                | (abs(a + b) <= 2 * most) << 4
            )
    return ways


@kernel()
def _mark_interpolated(
    z: np.ndarray, ways: np.ndarray, precision_m: float, narrowing: np.ndarray, marks: np.ndarray
) -> None:
    shared = np.zeros(z.shape[1], np.uint8)
    for row in range(3, z.shape[0] - 3):
        above, here, below = ways[row - 1], ways[row], ways[row + 1]
        for at in range(z.shape[1] - 2):
            shared[at + 1] = above[at + 1] & here[at] & here[at + 1] & here[at + 2] & below[at + 1]
        for column in np.flatnonzero(shared[3:-3]) + 3:
            tolerance = _tolerance(z[row, column], precision_m)
            # Rounded heights lie on a plane wherever the ground is smooth. Others never do.
            is_plane = shared[column] == 31 and tolerance > 2 * precision_m
            for way in (1, 2, 4, 8, 16):
                # Near a pole the rows of any DEM are nearly straight, as their pixels are narrow.
                unit = tolerance * (narrowing[row] ** 2 if way == 1 else 1.0)
                if shared[column] & way and (
                    is_plane or _bend(z, row, column) >= BEND_IF_ALL / 2 * unit
                ):
                    count, bend = 0, 0.0
                    for i in range(row - 2, row + 3):
                        for j in range(column - 2, column + 3):
                            if ways[i, j] & way:
                                count += 1
                                bend += _bend(z, i, j) / unit
                    if (count == ALL_STRAIGHT and (is_plane or bend >= BEND_IF_ALL * count)) or (
                        count >= MOST_STRAIGHT and bend >= BEND_IF_MOST * count
                    ):
                        _mark_block(ways, way, row, column, marks)


@kernel()
def _mark_block(ways: np.ndarray, way: int, row: int, column: int, marks: np.ndarray) -> None:
    for i in range(row - 2, row + 3):
        for j in range(column - 2, column + 3):
            if ways[i, j] & way:
                marks[i, j] = True


@kernel()
def _mark_flat(z: np.ndarray, precision_m: float, marks: np.ndarray) -> None:
    # The side of the largest level square that ends at each pixel of this row, and of the last.
    sides, above = np.ones(z.shape[1], np.int64), np.ones(z.shape[1], np.int64)
    for row in range(1, z.shape[0]):
        sides, above = above, sides
        for column in range(1, z.shape[1]):
            height = z[row, column]
            # One test, where three in turn would often be mispredicted on rounded heights.
            is_level = (z[row, column - 1] == height) & (z[row - 1, column] == height)
            if not is_level & (z[row - 1, column - 1] == height):
                sides[column] = 1
                continue
            sides[column] = 1 + min(sides[column - 1], above[column], above[column - 1])
            for side in FLAT_PX[::-1]:
                top, left = row - side + 1, column - side + 1
                if sides[column] >= side and (
                    side == REACH_PX or _has_shore(z, top, left, side, precision_m)
                ):
                    marks[top : row + 1, left : column + 1] = True
                    break


@kernel()
def _has_shore(z: np.ndarray, top: int, left: int, side: int, precision_m: float) -> bool:
    least = SHORE_STEPS * precision_m
    for row in range(max(top - 1, 0), min(top + side + 1, z.shape[0])):
        for column in range(max(left - 1, 0), min(left + side + 1, z.shape[1])):
            if abs(z[row, column] - z[top, left]) > least:
                return True
    return False
