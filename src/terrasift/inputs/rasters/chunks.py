"""Large tiles as fixed chunks of heights, for a job that sweeps across them.

Measuring a site reads its ground five times or more: for its flaws, for itself, and as the
surroundings of others. GDAL keeps the stored values, but turning them to heights is most of a read.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterator

import numpy as np

from terrasift.inputs.rasters.dem import Tile

CHUNK_ROWS, CHUNK_COLUMNS = 128, 1024
MOST_KEPT_PX = 2**23


class Chunks:
    """The chunks that were used last. ``read`` gives any window of a tile."""

    def __init__(self, read: Callable[[Tile, range, range], np.ndarray]) -> None:
        self._read = read
        self._kept: OrderedDict[tuple[str, int, int], np.ndarray] = OrderedDict()
        self._pixels = 0

    def heights_m(self, tile: Tile, rows: range, columns: range) -> np.ndarray:
        """A window of the tile, as a new array."""
        heights = np.empty((len(rows), len(columns)))
        for top, to_rows, from_rows in _parts(rows, CHUNK_ROWS):
            for left, to_columns, from_columns in _parts(columns, CHUNK_COLUMNS):
                heights[to_rows, to_columns] = self._chunk(tile, top, left)[from_rows, from_columns]
        return heights

    def _chunk(self, tile: Tile, top: int, left: int) -> np.ndarray:
        key = tile.path, top, left
        if key not in self._kept:
            rows = range(top, min(top + CHUNK_ROWS, tile.placement.height))
            columns = range(left, min(left + CHUNK_COLUMNS, tile.placement.width))
            self._kept[key] = self._read(tile, rows, columns)
            self._pixels += self._kept[key].size
            while self._pixels > MOST_KEPT_PX:
                self._pixels -= self._kept.popitem(last=False)[1].size
        self._kept.move_to_end(key)
        return self._kept[key]


def _parts(wanted: range, size: int) -> Iterator[tuple[int, slice, slice]]:
    """Along one axis: where each chunk starts, and their shared part in ``wanted`` and in it."""
    for start in range(wanted.start // size * size, wanted.stop, size):
        first = max(wanted.start, start)
        stop = min(wanted.stop, start + size)
        in_wanted = slice(first - wanted.start, stop - wanted.start)
        yield start, in_wanted, slice(first - start, stop - start)
