"""The parcel under each of many vectors.

Testing a map's contacts looks up tens of millions, on which ``Runs.rows_at`` spends most of its
time in binary searches and in finding latitudes. Here a table narrows each search to a step or two.
"""

import math
from dataclasses import dataclass

import numpy as np

from terrasift.ground.parcels.runs import Runs
from terrasift.runtime.compiled import kernel

# Rising keys, the last that is at or below the start of each bucket, and a bucket's width in bits.
Index = tuple[np.ndarray, np.ndarray, int]
# With many more buckets than keys, most searches take no step.
FEWEST_BUCKETS = 2**14


@dataclass(frozen=True)
class Finder:
    """Runs, with the first cell of each band and of each run indexed."""

    runs: Runs
    bands: Index
    firsts: Index

    @classmethod
    def of(cls, runs: Runs) -> "Finder":
        """It takes about as much memory as the runs do."""
        return cls(runs, _index(runs.grid.starts), _index(runs.first))

    def rows_under(self, points: np.ndarray) -> np.ndarray:
        """For vectors of any length along the last axis: the parcel's row, or -1."""
        rows = np.empty(points.shape[:-1], np.int64)
        flat, runs = np.ascontiguousarray(points).ravel(), self.runs
        _find(flat, *self.bands, *self.firsts, runs.length, runs.parcel, rows.reshape(-1))
        return rows


def _index(keys: np.ndarray) -> Index:
    keys = keys.astype(np.int64, copy=False)
    bits = int((keys[-1] - keys[0]) // max(len(keys), FEWEST_BUCKETS)).bit_length()
    starts = keys[0] + (np.arange(((keys[-1] - keys[0]) >> bits) + 2) << bits)
    return keys, np.searchsorted(keys, starts, side="right") - 1, bits


@kernel()
def _last_up_to(keys: np.ndarray, buckets: np.ndarray, bits: int, key: int) -> int:
    bucket = np.uint64(min(max(key - keys[0], 0) >> bits, len(buckets) - 2))
    low, high = buckets[bucket], buckets[bucket + np.uint64(1)]
    while low < high:
        middle = (low + high + 1) >> 1
        is_past = keys[np.uint64(middle)] > key
        low, high = low if is_past else middle, middle - 1 if is_past else high
    return low


@kernel(error_model="numpy", inline="always")
def _turn(x: float, y: float) -> float:
    """Longitude, from 0 to 1, to twelve places. The library's arctangent takes one at a time."""
    near, far = min(abs(x), abs(y)), max(abs(x), abs(y), 1e-300)
    # Measured from the nearest axis or diagonal, the angle is small, and its series short.
    is_diagonal = near > 0.4142 * far
    tangent = (near - far if is_diagonal else near) / (near + far if is_diagonal else far)
    series = 0.0
    for power in range(25, 0, -2):
        series = 1 / power - tangent * tangent * series
    turn = tangent * series / (2 * math.pi) + (0.125 if is_diagonal else 0)
    turn = 0.25 - turn if abs(y) > abs(x) else turn
    turn = 0.5 - turn if x < 0 else turn
    return 1 - turn if y < 0 else turn


@kernel(error_model="numpy", fastmath={"contract"})
def _find(
    points: np.ndarray,
    starts: np.ndarray,
    band_buckets: np.ndarray,
    band_bits: int,
    first: np.ndarray,
    run_buckets: np.ndarray,
    run_bits: int,
    length: np.ndarray,
    parcel: np.ndarray,
    rows: np.ndarray,
) -> None:
    total = starts[-1]
    turns = np.empty(len(rows))
    # The arithmetic has a loop of its own, which the processor does for several points at once.
    for i in range(len(rows)):
        x, y, z = points[3 * i], points[3 * i + 1], points[3 * i + 2]
        # Cells have equal areas, so the area to the north of a point counts them.
        rows[i] = int((1 - z / math.sqrt(x * x + y * y + z * z)) / 2 * total)
        turns[i] = _turn(x, y)
    for i in range(len(rows)):
        band = np.uint64(_last_up_to(starts, band_buckets, band_bits, min(rows[i], total - 1)))
        count = starts[band + np.uint64(1)] - starts[band]
        rows[i] = starts[band] + min(int(turns[i] * count), count - 1)
    for i in range(len(rows)):
        run = np.uint64(_last_up_to(first, run_buckets, run_bits, rows[i]))
        rows[i] = parcel[run] if 0 <= rows[i] - first[run] < length[run] else -1
