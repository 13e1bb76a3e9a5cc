"""Slope, curvature and geomorphons on cells that need not be square.

A cell's neighbours are those nearest to the points of a square lattice on the ground, so that a
measure has the same baseline in every direction and at every latitude. Each kernel measures the
rows ``first`` to ``stop`` of a grid whose ``margin`` of rows and columns is only read, and puts
them in arrays of that many rows.
"""

import numpy as np

from terrasift.landforms.metric import Metric
from terrasift.runtime.compiled import kernel

REACH_STEPS = 10
# Enough for full reach to 88 degrees of latitude.
MAX_MARGIN = 300
RUN = 512
# The second four are opposite to the first four.
WAYS = ((0, 1), (1, 0), (1, 1), (1, -1), (0, -1), (-1, 0), (-1, -1), (-1, 1))


def margin_for(metric: Metric) -> tuple[int, int]:
    """The rows and columns beyond a window that its cells look at."""
    width, shear, height = np.moveaxis(metric.steps_m, -1, 0)
    reach_m = REACH_STEPS * np.maximum(width, height)
    rows, columns = reach_m / height, reach_m * (1 + np.abs(shear) / height) / width
    return min(int(rows.max()) + 1, MAX_MARGIN), min(int(columns.max()) + 1, MAX_MARGIN)


@kernel(nogil=True)
def _neighbour(
    steps: np.ndarray, way: tuple[int, int], count: int, margin: tuple[int, int]
) -> tuple[int, int, float, float]:
    """The rows and columns to the cell ``count`` steps away, and the metres each way."""
    width, shear, height = steps
    reach = count * max(width, height)
    down = min(max(round(way[0] * reach / height), -margin[0]), margin[0])
    across = min(max(round((way[1] * reach - down * shear) / width), -margin[1]), margin[1])
    return down, across, down * height, across * width + down * shear


@kernel(nogil=True, error_model="numpy")
def slope_and_curvature(
    heights: np.ndarray,
    metric: tuple[np.ndarray, int, int],
    margin: tuple[int, int],
    first: int,
    stop: int,
    slope: np.ndarray,
    curvature: np.ndarray,
) -> None:
    """The tangent of the slope, and minus the Laplacian per metre, which is positive on crests.

    The slope is that of a plane fitted by least squares, with half weight for the corners. That
    is Horn's (1981) method where all eight neighbours are known, and needs none in particular.
    """
    steps, tall, wide = metric
    end, zero = heights.shape[1] - margin[1], np.float32(0)
    sums = np.empty((7, RUN), np.float32)
    xx, xy, yy, xz, yz, bend, pairs = sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6]
    for row in range(first, stop):
        left = margin[1]
        while left < end:
            count = min(RUN, end - left, wide - left % wide)
            own, here = steps[row // tall, left // wide], heights[row, left:]
            sums[:, :count] = 0
            for k in range(4):
                down, across, y_m, x_m = _neighbour(own, WAYS[k], 1, margin)
                ahead, behind = heights[row + down, left + across :], heights[row - down]
                behind = behind[left - across :]
                x, y, weight = np.float32(x_m), np.float32(y_m), np.float32(1 if k < 2 else 0.5)
                per_m2 = np.float32(2 / max(x_m**2 + y_m**2, 1e-12))
                for i in range(count):
                    a, b = ahead[i] - here[i], behind[i] - here[i]
                    known = weight * (np.float32(a == a) + np.float32(b == b))
                    rise = weight * ((a if a == a else zero) - (b if b == b else zero))
                    xx[i] += known * x * x
                    xy[i] += known * x * y
                    yy[i] += known * y * y
                    xz[i] += rise * x
                    yz[i] += rise * y
                    both = a + b
                    bend[i] += both * per_m2 if both == both else zero
                    pairs[i] += np.float32(both == both)
            rises, bends = slope[row - first, left:], curvature[row - first, left:]
            for i in range(count):
                # Neighbours in one line leave the slope across it unknown, and this makes it 0.
                tiny = 1e-6 * (xx[i] + yy[i]) + 1e-30
                p, q, r = xx[i] + tiny, yy[i] + tiny, np.float64(xy[i])
                east, south = q * xz[i] - r * yz[i], p * yz[i] - r * xz[i]
                rises[i] = np.sqrt(east * east + south * south) / (p * q - r * r)
                bends[i] = -bend[i] / max(pairs[i], np.float32(1))
            left += count


@kernel(nogil=True)
def geomorphon_counts(
    heights: np.ndarray,
    metric: tuple[np.ndarray, int, int],
    margin: tuple[int, int],
    first: int,
    stop: int,
    flat: np.float32,
    higher: np.ndarray,
    lower: np.ndarray,
) -> None:
    """Add up the directions, of eight, in which the ground is higher and in which it is lower.

    The rule is that of ``terrain.landforms.geomorphons``. A direction with no ground is neither.
    """
    steps, tall, wide = metric
    end = heights.shape[1] - margin[1]
    highest, lowest = np.empty(RUN, np.float32), np.empty(RUN, np.float32)
    for row in range(first, stop):
        left = margin[1]
        while left < end:
            count = min(RUN, end - left, wide - left % wide)
            own, here = steps[row // tall, left // wide], heights[row, left:]
            above, below = higher[row - first, left:], lower[row - first, left:]
            for way in WAYS:
                highest[:count], lowest[:count] = -np.inf, np.inf
                for distance in range(1, REACH_STEPS + 1):
                    down, across, y_m, x_m = _neighbour(own, way, distance, margin)
                    there = heights[row + down, left + across :]
                    per_m = np.float32(1 / max(np.sqrt(x_m**2 + y_m**2), 1e-6))
                    for i in range(count):
                        tangent = (there[i] - here[i]) * per_m
                        highest[i] = max(highest[i], tangent) + np.float32(0)
                        lowest[i] = min(lowest[i], tangent) + np.float32(0)
                for i in range(count):
                    total = highest[i] + lowest[i]
                    limit = flat * (np.float32(1) - highest[i] * lowest[i])
                    above[i] += np.uint8((total > limit) & (total > 0))
                    below[i] += np.uint8((total < -limit) & (total < 0))
            left += count
