"""What lies under each pixel of a view, and the pictures that are coloured from it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter, maximum_filter, minimum_filter

from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.overview import coarse_heights
from terrasift.pages.figures.shading import SUN_ELEVATION, hillshade, typical_slope
from terrasift.pages.maps.views import View

SHOWN_SLOPE, CONTRAST, LEVEL = 0.28, 150, 128
SLOPE_STRIDE = 2
# The code of the mapped unit at longitudes and latitudes, or -1.
UnitsAt = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Backdrop:
    """A view's ground. ``light`` is 128 where it is level, and ``blank`` marks its gaps."""

    view: View
    heights_m: np.ndarray
    exaggeration: float
    light: np.ndarray
    blank: np.ndarray

    @classmethod
    def of(cls, view: View, heights_m: np.ndarray, radius_m: float) -> "Backdrop":
        """Exaggerated so that its usual slopes show."""
        spacing_m, stride = view.pixel * radius_m, SLOPE_STRIDE
        slope = typical_slope(heights_m[::stride, ::stride], stride * spacing_m)
        stretch = min(SHOWN_SLOPE / slope, 1000)
        light = light_of(heights_m, spacing_m, stretch)
        return cls(view, heights_m, stretch, light, np.isnan(heights_m))


def read_backdrop(view: View, tiles: list[Tile]) -> Backdrop:
    """Read the relief under a view. With no ``tiles`` it is level."""
    lon, lat = view.points()
    if not tiles:
        return Backdrop.of(view, np.where(np.isnan(lon), np.float32(np.nan), np.float32(0)), 1.0)
    radius_m = tiles[0].body.radius_m
    return Backdrop.of(view, _smooth_heights(tiles, lon, lat, view.pixel * radius_m), radius_m)


def light_of(heights_m: np.ndarray, spacing_m: float, exaggeration: float) -> np.ndarray:
    """Shaded relief as bytes, with level ground and gaps at 128."""
    shade = hillshade(heights_m.astype(np.float32, copy=False), spacing_m, exaggeration)
    return np.rint(LEVEL + CONTRAST * np.nan_to_num(shade - math.sin(SUN_ELEVATION))).astype(
        np.uint8
    )


def _smooth_heights(
    tiles: list[Tile], lon: np.ndarray, lat: np.ndarray, spacing_m: float
) -> np.ndarray:
    heights = coarse_heights(tiles, lon, lat, spacing_m)
    # Where the map is finer than the DEM, shading would show each DEM pixel as a facet.
    if (blur := 0.35 * min(tile.pixel_m for tile in tiles) / spacing_m) > 0.5:
        known = ~np.isnan(heights)
        weights = gaussian_filter(known.astype(np.float32), blur)
        heights = gaussian_filter(np.nan_to_num(heights), blur) / np.where(known, weights, np.nan)
    return heights


def units_on(backdrop: Backdrop, units_at: UnitsAt) -> np.ndarray:
    """The unit under each pixel. Every fourth is looked up, and then more near the contacts."""
    lon, lat = backdrop.view.points()
    units = np.full(lon.shape, -1, np.int16)
    is_open = np.ones(lon.shape, bool)
    for stride in (4, 2, 1):
        spaced = np.s_[::stride, ::stride]
        found, is_gap = units[spaced], backdrop.blank[spaced]
        wanted = is_open[spaced] & ~is_gap
        if wanted.any():
            found[wanted] = units_at(lon[spaced][wanted], lat[spaced][wanted])
        found[is_gap] = -1
        if stride > 1:
            # A block whose four corners agree is taken to be all of that unit.
            is_mixed = maximum_filter(found, 2, origin=-1) != minimum_filter(found, 2, origin=-1)
            units = _spread(found, stride, lon.shape)
            is_open = _spread(is_mixed, stride, lon.shape)
            is_open[spaced] = False
    return units


def _spread(coarse: np.ndarray, stride: int, shape: tuple[int, ...]) -> np.ndarray:
    return coarse.repeat(stride, 1).repeat(stride, 0)[: shape[0], : shape[1]]
