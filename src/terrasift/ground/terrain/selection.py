"""Quantiles of long rows, without sorting them.

Values are counted into bins by their leading bits, and only the bins that hold a level are kept.
For a median of 7,000 values that is twice as fast as numpy's sort with AVX2, and nine times as fast
as with AVX-512 on an AMD EPYC.
"""

import numpy as np

from terrasift.runtime.compiled import kernel

# Sizes from 2**-14 up have 2**BIN_BITS bins to each doubling, as far as BINS reach.
LEAST_EXPONENT, BIN_BITS, BINS = -14, 5, 1024


def either_side(rows: np.ndarray, levels: np.ndarray) -> tuple[np.ndarray, ...]:
    """The values just below and above each level, and how far between them it lies."""
    found = np.full((2 * len(levels), len(rows)), np.nan, rows.dtype)
    beyond, scratch = np.zeros((len(levels), len(rows))), np.empty(rows.shape[1] + 1, rows.dtype)
    _select(rows, rows.view(f"i{rows.itemsize}"), levels, scratch, found, beyond)
    return found[::2], found[1::2], beyond


@kernel()
def _select(
    rows: np.ndarray,
    bits: np.ndarray,
    levels: np.ndarray,
    chosen: np.ndarray,
    found: np.ndarray,
    beyond: np.ndarray,
) -> None:
    """``bits`` are the rows of floats, viewed as integers."""
    width = 8 * rows.itemsize
    fraction = 23 if width == 32 else 52
    least = ((1 << width - fraction - 2) - 1 + LEAST_EXPONENT) << BIN_BITS
    bins, ranks = np.empty(rows.shape[1], np.uint16), np.empty(len(found), np.int64)
    homes, sizes = np.empty(len(found), np.int64), np.empty(len(found), np.int64)
    below, wanted = np.empty(2 * BINS + 2, np.int64), np.empty(2 * BINS + 1, np.uint16)
    for grid in range(len(rows)):
        row, words = rows[grid], bits[grid]
        for i in range(len(row)):
            size = (words[i] & (1 << width - 1) - 1) >> fraction - BIN_BITS
            size = min(max(size - least, 0), BINS - 1)
            signed = BINS - 1 - size if words[i] < 0 else BINS + size
            bins[i] = 2 * BINS if np.isnan(row[i]) else signed
        below[:], wanted[:] = 0, 0
        for i in range(len(row)):
            below[bins[i] + 1] += 1
        for i in range(2 * BINS):
            below[i + 1] += below[i]
        last = below[2 * BINS] - 1
        if last < 0:
            continue
        for j in range(len(found)):
            ranks[j], home = min(int(levels[j // 2] * last) + j % 2, last), 0
            beyond[j // 2, grid], step = levels[j // 2] * last % 1, BINS
            while step:
                home, step = home + step * (below[home + step] <= ranks[j]), step // 2
            homes[j], sizes[j] = home, 0 if wanted[home] else below[home + 1] - below[home]
            wanted[home] = 1
        count = 0
        for i in range(len(row)):
            chosen[count] = row[i]
            count += wanted[bins[i]]
        for j in range(len(found)):
            rank = ranks[j] - below[homes[j]]
            for other in range(len(found)):
                rank += sizes[other] * (homes[other] < homes[j])
            found[j, grid] = _at_rank(chosen, count, rank)


@kernel()
def _at_rank(values: np.ndarray, count: int, rank: int) -> float:
    """Among the first ``count``, which it reorders: Hoare's selection."""
    first, last = 0, count - 1
    while first < last:
        pivot, low, high = values[rank], first, last
        while low <= high:
            while values[low] < pivot:
                low += 1
            while values[high] > pivot:
                high -= 1
            if low <= high:
                values[low], values[high] = values[high], values[low]
                low, high = low + 1, high - 1
        first, last = low if high < rank else first, high if rank < low else last
    return values[rank]
