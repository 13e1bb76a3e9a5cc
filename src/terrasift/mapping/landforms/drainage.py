"""Flooding and contributing area, with descent and area measured on the body."""

import numpy as np
from scipy.ndimage import label

from terrasift.ground.terrain.routing import OUTLET, flood
from terrasift.mapping.landforms.metric import Metric
from terrasift.runtime.compiled import kernel


def drain(heights_m: np.ndarray, metric: Metric) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The filled surface, and contributing area in square metres before and after filling.

    Water leaves at the grid's edge, and through gaps that reach it. It crosses an enclosed gap, or
    one missing pixel would empty a crater. ``heights_m`` is changed meanwhile, and restored.
    """
    gaps = np.isnan(heights_m)
    if gaps.any():
        _bridge(heights_m, _enclosed(gaps))
    filled, receiver = flood(heights_m)
    filled = np.ascontiguousarray(filled)
    # Level ground keeps the flood's way to its spill point.
    filled_area = _contributing_area(filled, receiver, metric)
    receiver[:] = OUTLET
    area = _contributing_area(heights_m, receiver, metric)
    for layer in (heights_m, filled, area, filled_area):
        layer[gaps] = np.nan
    return filled, area, filled_area


def _enclosed(gaps: np.ndarray) -> np.ndarray:
    patches, count = label(gaps, np.ones((3, 3)))
    enclosed = np.arange(count + 1) > 0
    for edge in (patches[0], patches[-1], patches[:, 0], patches[:, -1]):
        enclosed[edge] = False
    return enclosed[patches]


def _bridge(heights_m: np.ndarray, holes: np.ndarray) -> None:
    for row in np.flatnonzero(holes.any(axis=1)):
        known, missing = np.flatnonzero(~np.isnan(heights_m[row])), np.flatnonzero(holes[row])
        heights_m[row, missing] = np.interp(missing, known, heights_m[row, known])


def _contributing_area(heights_m: np.ndarray, receiver: np.ndarray, metric: Metric) -> np.ndarray:
    area = np.empty_like(heights_m)
    _descend(heights_m, metric.steps_m, metric.tall, metric.wide, receiver, area)
    _accumulate(receiver.ravel(), area.ravel())
    return area


@kernel()
def _descend(
    heights: np.ndarray,
    steps: np.ndarray,
    tall: int,
    wide: int,
    receiver: np.ndarray,
    area: np.ndarray,
) -> None:
    """Point each cell that has a lower neighbour down its steepest slope, and set its own area."""
    rows, columns = heights.shape
    steepest = np.empty(wide, np.float32)
    for row in range(rows):
        for left in range(0, columns, wide):
            width, shear, height = steps[row // tall, left // wide]
            area[row, left : left + wide] = width * height
            steepest[:] = 0
            for down in range(max(-1, -row), min(2, rows - row)):
                for across in range(-1, 2):
                    if down == 0 and across == 0:
                        continue
                    per_m = np.float32(1 / np.hypot(across * width + down * shear, down * height))
                    start, stop = max(left, -across), min(left + wide, columns - max(across, 0))
                    here, there = heights[row, start:], heights[row + down, start + across :]
                    best, target = steepest[start - left :], receiver[row, start:]
                    first = np.int32((row + down) * columns + start + across)
                    for i in range(stop - start):
                        slope = (here[i] - there[i]) * per_m
                        steeper = slope > best[i]
                        best[i] = slope if steeper else best[i]
                        target[i] = np.int32(first + i) if steeper else target[i]


@kernel()
def _accumulate(receiver: np.ndarray, area: np.ndarray) -> None:
    """Walk down from each source, as far as the first cell that still waits for a donor."""
    waiting = np.zeros(receiver.size, np.int8)
    for below in receiver:
        if below != OUTLET:
            waiting[below] += 1
    for source in range(receiver.size):
        cell = source
        while waiting[cell] == 0 and receiver[cell] != OUTLET:
            waiting[cell] = -1
            area[receiver[cell]] += area[cell]
            cell = receiver[cell]
            waiting[cell] -= 1
