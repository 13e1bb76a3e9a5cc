"""A coarse look at a whole DEM, for map backgrounds."""

import numpy as np
from scipy.ndimage import map_coordinates

from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.mosaic import Mosaic, open_mosaics

# Round a pole every column is in view, and the pixels there are narrow.
MOST_PIXELS_PER_POINT = 8
POINTS_PER_PASS = 2**16


def coarse_heights(
    tiles: list[Tile], lon: np.ndarray, lat: np.ndarray, spacing_m: float
) -> np.ndarray:
    """Heights at points about ``spacing_m`` apart, reading no more pixels than that needs.

    They are as the tiles give them, so a seam shows.
    """
    heights = np.full(lon.shape, np.nan, np.float32)
    with open_mosaics(tiles) as mosaics:
        for mosaic in mosaics:
            wanted = np.isnan(heights) & np.isfinite(lon)
            if len(mosaics) > 1 and len(mosaic.members) == 1:
                wanted &= mosaic.extents[0].widened(0.01).holds(lon, lat)
            if wanted.any():
                heights[wanted] = _sampled(mosaic, _pixels(mosaic, lon, lat, wanted), spacing_m)
    return heights


def _pixels(mosaic: Mosaic, lon: np.ndarray, lat: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Rows and columns from the mosaic's corner. A whole map at once would need far more memory."""
    found, done = np.empty((2, wanted.sum())), 0
    for start in range(0, wanted.size, POINTS_PER_PASS):
        own = start + np.flatnonzero(wanted.ravel()[start : start + POINTS_PER_PASS])
        found[:, done : done + len(own)] = mosaic.placement.pixels(lon.take(own), lat.take(own))
        done += len(own)
    found += 0.5
    return found


def _sampled(mosaic: Mosaic, place: np.ndarray, spacing_m: float) -> np.ndarray:
    """The heights at the rows and columns in ``place``, which is used up."""
    top, left, height, width = mosaic.boxes
    limits = [(top.min(), (top + height).max()), (left.min(), (left + width).max())]
    if period := mosaic.period:
        # Columns run on past the seam, round the tiles if they leave a gap, or else the view.
        is_part, columns = limits[1][1] - limits[1][0] < period, place[1]
        first = int(sum(limits[1]) / 2 if is_part else columns[len(columns) // 2]) - period // 2
        columns -= period * np.floor((columns - first) / period)
        limits[1] = limits[1] if is_part else (first - 1, first + period + 1)
    inside = np.ones(place.shape[1], dtype=bool)
    for axis, (low, high) in zip(place, limits, strict=True):
        inside &= (axis >= low) & (axis <= high)
    heights = np.full(len(inside), np.nan, np.float32)
    if not inside.any():
        return heights
    place = place if inside.all() else place[:, inside]
    down, across = (
        range(max(int(np.floor(axis.min())) - 1, low), min(int(np.floor(axis.max())) + 2, high))
        for axis, (low, high) in zip(place, limits, strict=True)
    )
    tall, wide = (int(np.ceil(len(n) / max(spacing_m / mosaic.pixel_m, 1))) for n in (down, across))
    wide = min(wide, max(MOST_PIXELS_PER_POINT * len(inside) // tall, 2048))
    for axis, whole, count in zip(place, (down, across), (tall, wide), strict=True):
        axis *= count / len(whole)
        axis -= whole.start * count / len(whole) + 0.5
    coarse = mosaic.read_coarse(down, across, (tall, wide))
    heights[inside] = map_coordinates(coarse, place, np.float32, order=1, mode="nearest")
    return heights
