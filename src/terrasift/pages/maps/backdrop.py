"""What lies under each pixel of a view, and the pictures that are coloured from it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter, maximum_filter, minimum_filter

from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.overview import coarse_heights
from terrasift.pages.figures.palette import BARE, channels
from terrasift.pages.figures.shading import SUN_ELEVATION, hillshade, typical_slope
from terrasift.pages.maps.views import View

SHOWN_SLOPE, CONTRAST, LEVEL = 0.28, 150, 128
MAP_STRIDE = 4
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
        spacing_m, stride = view.pixel * radius_m, MAP_STRIDE // 2
        slope = typical_slope(heights_m[::stride, ::stride], stride * spacing_m)
        stretch = min(SHOWN_SLOPE / slope, 1000)
        light = light_of(heights_m, spacing_m, stretch)
        return cls(view, heights_m, stretch, light, np.isnan(heights_m))

    def flat(self, codes: np.ndarray, colours: Sequence[str]) -> Image.Image:
        """Plain colours by code, with bare ground for -1."""
        palette = np.array([channels(c) for c in ("#ffffff", BARE, *colours)], dtype=np.uint8)
        index = np.where(self.blank & (codes < 0), 0, codes + 2)
        if len(palette) > 256:
            return Image.fromarray(palette[index])
        image = Image.fromarray(index.astype(np.uint8))
        image.putpalette(palette.tobytes())
        return image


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
    """The unit under each pixel. Every fourth is looked up, and then all those near a contact."""
    lon, lat = backdrop.view.points()

    def look_up(lon: np.ndarray, lat: np.ndarray, is_ground: np.ndarray) -> np.ndarray:
        found = np.full(lon.shape, -1, dtype=np.int16)
        if is_ground.any():
            found[is_ground] = units_at(lon[is_ground], lat[is_ground])
        return found

    def spread(coarse: np.ndarray) -> np.ndarray:
        return coarse.repeat(MAP_STRIDE, 0).repeat(MAP_STRIDE, 1)[: len(lon), : lon.shape[1]]

    spaced = np.s_[::MAP_STRIDE, ::MAP_STRIDE]
    coarse = look_up(lon[spaced], lat[spaced], ~backdrop.blank[spaced])
    # The four corners of each block.
    highest = maximum_filter(coarse, 2, origin=-1)
    lowest = minimum_filter(coarse, 2, origin=-1)
    is_mixed = spread(highest != lowest)
    units = np.where(is_mixed, look_up(lon, lat, is_mixed & ~backdrop.blank), spread(coarse))
    units[backdrop.blank] = -1
    return units
