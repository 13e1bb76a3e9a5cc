"""The heights round cells, on flat rasters that are tangent to fixed patches of the sphere.

A cell always takes the same patch, so what is measured of it does not depend on the job that asks.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from terrasift.ground.parcels.layout import ParcelLayout
from terrasift.ground.parcels.sampling import sample_heights
from terrasift.ground.sites.window import Window
from terrasift.inputs.coordinates import directions
from terrasift.inputs.rasters.mosaic import Mosaic

# The widest filter's reach, in heights.
MARGIN = 18


@dataclass(frozen=True)
class Patch:
    """Some ``cells``, by row. Each covers two by two ``heights_m``, from its ``corners``.

    ``north`` is the angle in radians from the raster's up to true north, clockwise, at each cell.
    """

    cells: np.ndarray
    corners: np.ndarray
    north: np.ndarray
    heights_m: np.ndarray


def patches_under(
    mosaics: list[Mosaic], layout: ParcelLayout, patch: np.ndarray, points: np.ndarray
) -> Iterator[Patch]:
    """For cells with these patch ids and unit vectors."""
    order = np.argsort(patch, kind="stable")
    for cells in np.split(order, np.flatnonzero(np.diff(patch[order], prepend=-1)))[1:]:
        lon, lat = map(float, layout.patches.centres(patch[cells[0]]))
        axes = directions(np.array([lon, lon + 90]), np.array([lat - 90, 0]))
        east_of, latitudes = _positions(layout, int(layout.patches.band_of(patch[cells[0]])))
        own = points.take(cells, axis=0)
        along = _along(own, axes)
        offsets = _arcs(along) * (layout.radius_m / layout.spacing_m)
        corners = np.floor(offsets + (len(latitudes) - 1) / 2).astype(np.int32)
        low, high = corners.min(axis=0) - MARGIN, corners.max(axis=0) + MARGIN + 2
        crop = slice(low[0], high[0]), slice(low[1], high[1])
        heights = sample_heights(mosaics, lon, east_of[crop], latitudes[crop], layout.spacing_m)
        # The pole's direction, less its part along each cell's own vertical.
        to_pole = axes[:, 2] - own[:, 2:] * along
        north = np.arctan2(to_pole[:, 1], -to_pole[:, 0]).astype(np.float32)
        yield Patch(cells, np.ascontiguousarray(corners - low), north, heights)


def _along(points: np.ndarray, axes: np.ndarray) -> np.ndarray:
    # A matrix product rounds differently for different numbers of points.
    # Each axis is kept contiguous, as NumPy is slow on rows of two.
    return np.array([sum(points[:, i] * axis[i] for i in range(3)) for axis in axes]).T


def _arcs(along: np.ndarray) -> np.ndarray:
    """Azimuthal equidistant coordinates in radians, from unit vectors' parts along two axes."""
    sine = np.sqrt(along[:, 0] ** 2 + along[:, 1] ** 2).clip(1e-12)
    return along * (np.arcsin(sine) / sine)[:, None]


@lru_cache(maxsize=1)
def _positions(layout: ParcelLayout, band: int) -> tuple[np.ndarray, np.ndarray]:
    """Those of a raster that holds any patch of the band, and a margin."""
    grid = layout.patches
    lat, half = grid.latitudes[band], 180 / grid.counts[band]
    rim = directions(np.linspace(0, half, 9), grid.edges[band : band + 2, None]).reshape(-1, 3)
    axes = directions(np.array([0, 90]), np.array([lat - 90, 0]))
    reach_m = np.abs(_arcs(_along(rim, axes))).max() * layout.radius_m
    count = 2 * (int(reach_m / layout.spacing_m) + MARGIN + 3)
    return Window(layout.radius_m, count * layout.spacing_m / 1000, count).positions(lat)
