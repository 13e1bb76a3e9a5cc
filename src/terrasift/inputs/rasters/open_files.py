"""Reading any number of tiles, with only a few of their files open at a time."""

from collections import OrderedDict
from pathlib import Path

import numpy as np
from rasterio.io import DatasetReader

from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.lone_tiff import is_lone_tiff
from terrasift.inputs.rasters.raster import open_alone, open_raster

# macOS allows a process 256 files, and one tile may be several.
MOST_OPEN = 48
# Asking GDAL for a window costs as much as decoding a tile this small, so those are kept whole.
SMALL_TILE_PX, MOST_KEPT_PX = 2**17, 2**23


class OpenFiles:
    """The tiles that were read last: large ones as open files, and small ones as their heights."""

    def __init__(self) -> None:
        self._open: OrderedDict[str, DatasetReader] = OrderedDict()
        self._kept: OrderedDict[str, np.ndarray] = OrderedDict()
        self._kept_px = 0

    def dataset(self, tile: Tile) -> DatasetReader:
        """The tile's file, for its pixels: it may not know where they lie."""
        if tile.path not in self._open:
            if len(self._open) == MOST_OPEN:
                self._open.popitem(last=False)[1].close()
            path = Path(tile.path)
            self._open[tile.path] = (
                open_alone(path, GEOREF_SOURCES="NONE") if is_lone_tiff(path) else open_raster(path)
            )
        self._open.move_to_end(tile.path)
        return self._open[tile.path]

    def heights_m(self, tile: Tile, rows: range, columns: range) -> np.ndarray:
        """A window of the tile, which is not to be written to."""
        size = tile.placement
        if size.height * size.width > SMALL_TILE_PX:
            return tile.heights_m(self.dataset(tile), rows, columns)
        if tile.path not in self._kept:
            whole = tile.heights_m(self.dataset(tile), range(size.height), range(size.width))
            whole.flags.writeable = False
            self._kept[tile.path] = whole
            self._kept_px += whole.size
            while self._kept_px > MOST_KEPT_PX:
                self._kept_px -= self._kept.popitem(last=False)[1].size
        self._kept.move_to_end(tile.path)
        return self._kept[tile.path][rows.start : rows.stop, columns.start : columns.stop]

    def spaced_heights_m(self, tile: Tile, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Those in rows and columns that are evenly spaced, from the file's overviews if any."""
        size = tile.placement
        if size.height * size.width <= SMALL_TILE_PX:
            return self.heights_m(tile, range(size.height), range(size.width))[
                rows[:, None], columns
            ]
        spans = []
        for axis, limit in ((rows, size.height), (columns, size.width)):
            half = int(np.ptp(axis) / max(len(axis) - 1, 1) / 2)
            spans.append(range(max(axis[0] - half, 0), min(axis[-1] + half + 1, limit)))
        return tile.heights_m(self.dataset(tile), spans[0], spans[1], (len(rows), len(columns)))

    def close(self) -> None:
        """Let go of every file and height."""
        self._kept.clear()
        while self._open:
            self._open.popitem()[1].close()
