"""Depression filling and D8 flow routing.

Filling is the priority flood of Barnes, Lehman and Mulla (2014). The cells are sorted once, which
replaces the priority queue without quantising any height, and the order in which the flood takes
them is also the order in which flow is accumulated.
"""

from dataclasses import dataclass

import numpy as np

from terrasift.runtime.compiled import kernel

OUTLET = -1


@dataclass(frozen=True)
class Flow:
    """Arrays of (grids, rows, columns). Area and length are 0 in gaps.

    ``receiver`` is the flat index, in its own grid, of the cell that each cell drains to, or
    ``OUTLET``. ``area_cells`` and ``length_cells`` (the longest upstream path) count the cell.
    """

    filled_m: np.ndarray
    receiver: np.ndarray
    area_cells: np.ndarray
    length_cells: np.ndarray


def route(heights_m: np.ndarray) -> Flow:
    """Fill and route a stack of grids. Water leaves at the edges and into gaps (NaN).

    A cell drains to its steepest lower neighbour on the filled surface. On a flat it takes the
    fewest steps to the spill point, so flats make no pits.
    """
    grids, rows, columns = heights_m.shape
    filled = _bordered(heights_m)
    flat = filled.reshape(grids, -1)
    keys, spare = np.empty((2, flat.shape[1]), dtype=np.uint64)
    order = np.empty(rows * columns, dtype=np.int32)
    receiver = np.full(heights_m.shape, OUTLET, dtype=np.int32)
    area = np.zeros(heights_m.shape, dtype=np.float32)
    length = np.zeros(heights_m.shape, dtype=np.float32)
    for i in range(grids):
        drains_to, rising = receiver[i].ravel(), _sorted_keys(flat[i], keys, spare)
        valid = _flood(flat[i], rising, columns, drains_to, order)
        _descend(filled[i], receiver[i])
        accumulate(drains_to, order[:valid], columns, area[i].ravel(), length[i].ravel())
    return Flow(filled[:, 1:-1, 1:-1], receiver, area, length)


def _bordered(heights_m: np.ndarray) -> np.ndarray:
    grids, rows, columns = heights_m.shape
    bordered = np.full((grids, rows + 2, columns + 2), np.nan, dtype=np.float32)
    bordered[:, 1:-1, 1:-1] = heights_m
    return bordered


@kernel()
def accumulate(
    receiver: np.ndarray, order: np.ndarray, columns: int, area: np.ndarray, length: np.ndarray
) -> None:
    """Fill in ``area`` and ``length``, which start at zero. ``order`` lists receivers first."""
    for i in range(order.size - 1, -1, -1):
        cell = np.uint32(order[i])
        area[cell] += 1
        length[cell] = max(length[cell], np.float32(1))
        if receiver[cell] != OUTLET:
            below, apart = np.uint32(receiver[cell]), abs(receiver[cell] - order[i])
            step = np.float32(1 if apart == 1 or apart == columns else np.sqrt(2))
            area[below] += area[cell]
            length[below] = max(length[below], length[cell] + step)


@kernel()
def _make_keys(heights: np.ndarray, keys: np.ndarray) -> tuple[int, np.int64]:
    """Height in the upper half and index in the lower. Returns their count, and the bits used."""
    bits, count, varying = heights.view(np.uint32), 0, np.int64(0)
    for cell in range(heights.size):
        word = np.int64(bits[cell])
        rank = 2**32 - word if heights[cell] < 0 else word | 2**31
        keys[count] = np.uint64(rank) << np.uint64(32) | np.uint64(cell)
        if not np.isnan(heights[cell]):
            count, varying = count + 1, varying | rank
    return count, varying


@kernel()
def _sorted_keys(heights: np.ndarray, keys: np.ndarray, spare: np.ndarray) -> np.ndarray:
    """By a radix sort, which keeps ties in order."""
    (count, varying), lowest = _make_keys(heights, keys), 0
    while lowest < 31 and not varying >> lowest & 1:  # Whole metres leave the low bits empty.
        lowest += 1
    width = 11 if count > 2**12 else 8
    starts, mask = np.empty(2**width, dtype=np.uint32), np.uint64(2**width - 1)
    for shift in range(32 + lowest, 64, width):
        starts[:] = 0
        for key in keys[:count]:
            starts[key >> np.uint64(shift) & mask] += 1
        total = np.uint32(0)
        for digit in range(starts.size):
            starts[digit], total = total, np.uint32(total + starts[digit])
        for key in keys[:count]:
            place = key >> np.uint64(shift) & mask
            spare[starts[place]] = key
            starts[place] += 1
        keys, spare = spare, keys
    return keys[:count]


@kernel()
def _flood(
    heights: np.ndarray, keys: np.ndarray, columns: int, receiver: np.ndarray, order: np.ndarray
) -> int:
    """Fill a flattened grid that has a border of NaN. ``receiver`` and ``order`` have no border."""
    unseen, waiting, done = 0, 1, 2
    width = columns + 2
    # Sides come before corners, so that paths across flats are short in metres too.
    around = (-width, -1, 1, width, -width - 1, -width + 1, width - 1, width + 1)
    inside = (-columns, -1, 1, columns, -columns - 1, -columns + 1, columns - 1, columns + 1)
    state = np.zeros(heights.size, dtype=np.uint8)
    for cell in range(heights.size):
        if np.isnan(heights[cell]):
            state[cell] = done
            for step in around:
                if 0 <= cell + step < heights.size and state[cell + step] == unseen:
                    state[cell + step] = waiting
    queue = np.empty(order.size, dtype=np.int32)
    taken = 0
    for key in keys:
        spill = np.uint32(key)
        if state[spill] != waiting:
            continue
        level = heights[spill]
        state[spill] = done
        # The queue starts afresh for each lake, so most of its memory is never touched.
        queue[0], head, tail = spill, 0, 1
        order[taken] = spill - 2 * np.int32(spill // np.uint32(width)) - columns - 1
        while head < tail:
            cell, inner = queue[head], order[taken + head]
            head += 1
            for k in range(8):
                neighbour = np.uint32(cell + around[k])
                if state[neighbour] == unseen:
                    state[neighbour] = waiting
                    receiver[np.uint32(inner + inside[k])] = inner
                    if heights[neighbour] <= level:
                        heights[neighbour] = level
                        state[neighbour] = done
                        queue[tail], order[taken + tail] = neighbour, inner + inside[k]
                        tail += 1
        taken += tail
    return taken


@kernel()
def _descend(filled: np.ndarray, receiver: np.ndarray) -> None:
    """Point every cell that has a lower neighbour down its steepest slope."""
    rows, columns = receiver.shape
    for row in range(rows):
        for column in range(columns):
            here, steepest, target = (
                filled[row + 1, column + 1],
                np.float32(0),
                receiver[row, column],
            )
            for down in range(3):
                for across in range(3):
                    per_step = np.float32(1 if down == 1 or across == 1 else np.sqrt(0.5))
                    slope = (here - filled[row + down, column + across]) * per_step
                    there = np.int32((row + down - 1) * columns + column + across - 1)
                    target = there if slope > steepest else target
                    steepest = slope if slope > steepest else steepest
            receiver[row, column] = target
