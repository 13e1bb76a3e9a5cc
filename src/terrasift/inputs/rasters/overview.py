"""A coarse look at a whole DEM, for map backgrounds."""

from pathlib import Path

import numpy as np
import rasterio
from scipy.ndimage import map_coordinates

from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.mosaic import GDAL_CACHE_BYTES
from terrasift.inputs.rasters.raster import open_raster


def coarse_heights(
    tiles: list[Tile], lon: np.ndarray, lat: np.ndarray, spacing_m: float
) -> np.ndarray:
    """Heights at points about ``spacing_m`` apart, reading no more pixels than that needs."""
    heights = np.full(lon.shape, np.nan)
    for tile in sorted(tiles, key=lambda tile: tile.resolution_m):
        size = tile.placement
        rows, columns = (axis + 0.5 for axis in size.pixels(lon, lat))
        wanted = (rows >= 0) & (rows <= size.height) & (columns >= 0) & (columns <= size.width)
        wanted &= np.isnan(heights)
        if not wanted.any():
            continue
        rows, columns = rows[wanted], columns[wanted]
        down, across = (
            range(max(int(axis.min()) - 1, 0), min(int(axis.max()) + 2, limit))
            for axis, limit in ((rows, size.height), (columns, size.width))
        )
        stride = max(spacing_m / tile.pixel_m, 1)
        shape = (int(np.ceil(len(down) / stride)), int(np.ceil(len(across) / stride)))
        with rasterio.Env(GDAL_CACHEMAX=GDAL_CACHE_BYTES), open_raster(Path(tile.path)) as dataset:
            coarse = tile.heights_m(dataset, down, across, shape)
        place = [
            (rows - down.start) * shape[0] / len(down) - 0.5,
            (columns - across.start) * shape[1] / len(across) - 0.5,
        ]
        heights[wanted] = map_coordinates(coarse, place, order=1, mode="nearest")
    return heights
