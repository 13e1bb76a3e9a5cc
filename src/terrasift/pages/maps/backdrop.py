"""What lies under each pixel of a view, and the pictures that are coloured from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter, maximum_filter, minimum_filter

from terrasift.ground.sites.footprints import Footprints
from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.overview import coarse_heights
from terrasift.pages.figures.palette import BARE, channels
from terrasift.pages.figures.shading import SUN_ELEVATION, hillshade, typical_slope
from terrasift.pages.maps.views import View

if TYPE_CHECKING:
    from terrasift.inputs.maps.geology import GeologicMap

SHOWN_SLOPE, CONTRAST, LEVEL = 0.28, 150, 128
MAP_STRIDE = 4


@dataclass(frozen=True)
class Backdrop:
    """Arrays the shape of a view.

    ``light`` is 128 on level ground. ``rows`` holds the site under each pixel, and ``units`` the
    mapped unit if there is a map, both -1 for none. ``blank`` is where there is no ground to show.
    """

    view: View
    heights_m: np.ndarray
    exaggeration: float
    light: np.ndarray
    blank: np.ndarray
    rows: np.ndarray
    units: np.ndarray | None = None

    @classmethod
    def of(cls, view: View, heights_m: np.ndarray, radius_m: float) -> "Backdrop":
        """Of relief alone, exaggerated so that its usual slopes show."""
        spacing_m, stride = view.pixel * radius_m, MAP_STRIDE // 2
        slope = typical_slope(heights_m[::stride, ::stride], stride * spacing_m)
        stretch = min(SHOWN_SLOPE / slope, 1000)
        light, nowhere = light_of(heights_m, spacing_m, stretch), np.broadcast_to(-1, view.shape)
        return cls(view, heights_m, stretch, light, np.isnan(heights_m), nowhere)

    def by_site(self, values: np.ndarray) -> np.ndarray:
        """Each site's value under its pixels, and -1 elsewhere."""
        return np.append(values, -1).astype(np.int16)[self.rows]

    def flat(self, codes: np.ndarray, colours: Sequence[str]) -> Image.Image:
        """Plain colours by code, with bare ground for -1."""
        palette = np.array([channels(c) for c in ("#ffffff", BARE, *colours)], dtype=np.uint8)
        index = np.where(self.blank & (codes < 0), 0, codes + 2)
        if len(palette) > 256:
            return Image.fromarray(palette[index])
        image = Image.fromarray(index.astype(np.uint8))
        image.putpalette(palette.tobytes())
        return image


def read_backdrop(
    view: View, footprints: Footprints, tiles: list[Tile], geology: "GeologicMap | None"
) -> Backdrop:
    """Read the relief and the map under a view."""
    lon, lat = view.points()
    radius_m = tiles[0].body.radius_m if tiles else 1.0
    if tiles:
        heights = _smooth_heights(tiles, lon, lat, view.pixel * radius_m)
    else:
        heights = np.where(np.isnan(lon), np.float32(np.nan), np.float32(0))
    lon[np.isnan(heights)] = np.nan
    units = _units(geology, lon, lat) if geology else None
    del lon, lat
    rows = view.looked_up(footprints.rows_at)
    return replace(Backdrop.of(view, heights, radius_m), rows=rows, units=units)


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


def _units(geology: "GeologicMap", lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Looks up every fourth pixel, and then all those that lie near a contact."""

    def look_up(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        known, found = ~np.isnan(lon), np.full(lon.shape, -1, dtype=np.int16)
        if known.any():
            found[known] = geology.units_at(lon[known], lat[known])
        return found

    def spread(coarse: np.ndarray) -> np.ndarray:
        return coarse.repeat(MAP_STRIDE, 0).repeat(MAP_STRIDE, 1)[: len(lon), : lon.shape[1]]

    coarse = look_up(lon[::MAP_STRIDE, ::MAP_STRIDE], lat[::MAP_STRIDE, ::MAP_STRIDE])
    # The four corners of each block.
    highest, lowest = (f(coarse, 2, origin=-1) for f in (maximum_filter, minimum_filter))
    units, mixed = spread(coarse), spread(highest != lowest)
    units[mixed] = look_up(lon[mixed], lat[mixed])
    return np.where(np.isnan(lon), -1, units)
