"""A coarse look at a whole DEM, for map backgrounds."""

import numpy as np
from scipy.ndimage import map_coordinates

from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.mosaic import Mosaic, open_mosaics

# Round a pole every column is in view, and the pixels there are narrow.
MOST_PIXELS_PER_POINT = 8


def coarse_heights(
    tiles: list[Tile], lon: np.ndarray, lat: np.ndarray, spacing_m: float
) -> np.ndarray:
    """Heights at points about ``spacing_m`` apart, reading no more pixels than that needs.

    They are as the tiles give them, so a seam shows.
    """
    heights = np.full(lon.shape, np.nan)
    with open_mosaics(tiles) as mosaics:
        for mosaic in mosaics:
            wanted = np.isnan(heights) & np.isfinite(lon)
            if len(mosaics) > 1 and len(mosaic.members) == 1:
                wanted &= mosaic.extents[0].widened(0.01).holds(lon, lat)
            if wanted.any():
                heights[wanted] = _sampled(mosaic, lon[wanted], lat[wanted], spacing_m)
    return heights


def _sampled(mosaic: Mosaic, lon: np.ndarray, lat: np.ndarray, spacing_m: float) -> np.ndarray:
    rows, columns = (axis + 0.5 for axis in mosaic.placement.pixels(lon, lat))
    top, left, height, width = mosaic.boxes
    limits = [(top.min(), (top + height).max()), (left.min(), (left + width).max())]
    if period := mosaic.period:
        # Columns run on past the seam, round the tiles if they leave a gap, or else the view.
        is_part = limits[1][1] - limits[1][0] < period
        first = int(sum(limits[1]) / 2 if is_part else columns[len(columns) // 2]) - period // 2
        columns = (columns - first) % period + first
        limits[1] = limits[1] if is_part else (first - 1, first + period + 1)
    inside = np.ones(len(lon), dtype=bool)
    for axis, (low, high) in zip((rows, columns), limits, strict=True):
        inside &= (axis >= low) & (axis <= high)
    heights = np.full(len(lon), np.nan)
    if not inside.any():
        return heights
    rows, columns = rows[inside], columns[inside]
    down, across = (
        range(max(int(np.floor(axis.min())) - 1, low), min(int(np.floor(axis.max())) + 2, high))
        for axis, (low, high) in zip((rows, columns), limits, strict=True)
    )
    tall, wide = (int(np.ceil(len(n) / max(spacing_m / mosaic.pixel_m, 1))) for n in (down, across))
    wide = min(wide, max(MOST_PIXELS_PER_POINT * len(lon) // tall, 2048))
    place = [
        (rows - down.start) * tall / len(down) - 0.5,
        (columns - across.start) * wide / len(across) - 0.5,
    ]
    coarse = mosaic.read_coarse(down, across, (tall, wide))
    heights[inside] = map_coordinates(coarse, place, order=1, mode="nearest")
    return heights
