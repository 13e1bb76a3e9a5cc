"""Reading any number of tiles, with only a few of their files open at a time."""

from collections import OrderedDict
from pathlib import Path
from threading import Lock

import numpy as np
from rasterio.io import DatasetReader

from terrasift.inputs.rasters.chunks import Chunks
from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.lone_tiff import is_lone_tiff
from terrasift.inputs.rasters.raster import open_briefly, open_raster

# macOS allows a process 256 files, and one tile may be several.
MOST_OPEN = 48
# Asking GDAL for a window costs as much as decoding a tile this small, so those are kept whole.
SMALL_TILE_PX, MOST_KEPT_PX = 2**17, 2**23


class _SmallTiles:
    """The heights of those that the process read last. A report looks at each many times."""

    def __init__(self) -> None:
        self._heights: OrderedDict[object, np.ndarray] = OrderedDict()
        self._pixels, self._lock = 0, Lock()

    def heights_m(self, tile: Tile, mark: object) -> np.ndarray:
        with self._lock:
            if (whole := self._heights.get(mark)) is not None:
                self._heights.move_to_end(mark)
                return whole
            with open_briefly(Path(tile.path), for_pixels=True) as dataset:
                whole = tile.heights_m(dataset, range(dataset.height), range(dataset.width))
            whole.flags.writeable = False
            self._heights[mark] = whole
            self._pixels += whole.size
            while self._pixels > MOST_KEPT_PX:
                self._pixels -= self._heights.popitem(last=False)[1].size
            return whole


_KEPT = _SmallTiles()


def _mark(tile: Tile) -> tuple[object, ...]:
    """It changes if the heights may have. Only a lone TIFF's own file shows that for certain."""
    if not is_lone_tiff(path := Path(tile.path)):
        return (object(),)
    status = path.stat()
    how = tile.scale, tile.offset_m, tile.gaps, tile.placement.south_first
    return tile.path, status.st_ino, status.st_ctime_ns, hash(how)


class OpenFiles:
    """The large tiles that were read last, as open files.

    If they are ``swept``, nearly all the ground near a window is wanted too, and more than once.
    """

    def __init__(self, swept: bool = False) -> None:
        self._chunks = Chunks(self._read) if swept else None
        self._open: OrderedDict[str, DatasetReader] = OrderedDict()
        self._marks: dict[str, tuple[object, ...]] = {}

    def dataset(self, tile: Tile) -> DatasetReader:
        """The tile's file."""
        if tile.path not in self._open:
            if len(self._open) == MOST_OPEN:
                self._open.popitem(last=False)[1].close()
            self._open[tile.path] = open_raster(Path(tile.path))
        self._open.move_to_end(tile.path)
        return self._open[tile.path]

    def heights_m(self, tile: Tile, rows: range, columns: range) -> np.ndarray:
        """A window of the tile, which is not to be written to."""
        size = tile.placement
        if size.height * size.width > SMALL_TILE_PX:
            read = self._chunks.heights_m if self._chunks else self._read
            return read(tile, rows, columns)
        if tile.path not in self._marks:
            self._marks[tile.path] = _mark(tile)
        whole = _KEPT.heights_m(tile, self._marks[tile.path])
        return whole[rows.start : rows.stop, columns.start : columns.stop]

    def spaced_heights_m(self, tile: Tile, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Those in rows and columns that are evenly spaced, from the file's overviews if any."""
        size = tile.placement
        if size.height * size.width <= SMALL_TILE_PX:
            whole = self.heights_m(tile, range(size.height), range(size.width))
            return whole[rows[:, None], columns]
        spans = []
        for axis, limit in ((rows, size.height), (columns, size.width)):
            half = int(np.ptp(axis) / max(len(axis) - 1, 1) / 2)
            spans.append(range(max(axis[0] - half, 0), min(axis[-1] + half + 1, limit)))
        return tile.heights_m(self.dataset(tile), spans[0], spans[1], (len(rows), len(columns)))

    def close(self) -> None:
        """Let go of every file and chunk."""
        while self._open:
            self._open.popitem()[1].close()
        self._chunks = None

    def _read(self, tile: Tile, rows: range, columns: range) -> np.ndarray:
        return tile.heights_m(self.dataset(tile), rows, columns)
