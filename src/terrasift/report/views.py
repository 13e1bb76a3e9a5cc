"""The map projections of a report, as grids of pixels that know where they are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pyproj import Proj

from terrasift.inputs.coordinates import Extent, extent_of_points
from terrasift.sites.grid import SiteGrid

GLOBAL_PIXELS, POLAR_PIXELS, REGIONAL_PIXELS = 2000, 800, 1400
POLAR_LATITUDE = 55


@dataclass(frozen=True)
class View:
    """An equal-area map: Equal Earth (``eqearth``) or Lambert azimuthal (``laea``).

    ``bounds`` is left, right, bottom and top, in radii of the body.
    """

    name: str
    title: str
    kind: str
    lon: float
    lat: float
    bounds: tuple[float, float, float, float]
    pixel: float

    @cached_property
    def projection(self) -> Proj:
        """To and from a sphere of radius one."""
        return Proj(proj=self.kind, lon_0=self.lon, lat_0=self.lat, R=1)

    @cached_property
    def points(self) -> tuple[np.ndarray, np.ndarray]:
        """The longitude and latitude of each pixel, NaN off the map."""
        left, right, bottom, top = self.bounds
        columns, rows = round((right - left) / self.pixel), round((top - bottom) / self.pixel)
        x, y = np.meshgrid(
            left + (np.arange(columns) + 0.5) * (right - left) / columns,
            top - (np.arange(rows) + 0.5) * (top - bottom) / rows,
        )
        lon, lat = self.projection(x, y, inverse=True)
        # Beyond its outline a projection wraps round instead of failing.
        back_x, back_y = self.projection(lon, lat)
        on_map = np.hypot(back_x - x, back_y - y) < self.pixel
        if self.name in ("north", "south"):
            on_map &= np.abs(lat) >= POLAR_LATITUDE
        return np.where(on_map, lon, np.nan), np.where(on_map, lat, np.nan)


def views_of(grid: SiteGrid, lon: np.ndarray, lat: np.ndarray) -> list[View]:
    """The whole body and both poles, or the sites' own region if one hemisphere holds it."""
    centre_lon, centre_lat = _centre(extent_of_points(lon, lat))
    x, y = Proj(proj="laea", lon_0=centre_lon, lat_0=centre_lat, R=1)(lon, lat)
    if np.hypot(x, y).max() < 1.3:
        margin = 1.5 * np.radians(grid.size_deg)
        bounds = (x.min() - margin, x.max() + margin, y.min() - margin, y.max() + margin)
        pixel = max(bounds[1] - bounds[0], bounds[3] - bounds[2]) / REGIONAL_PIXELS
        return [View("region", "Study area", "laea", centre_lon, centre_lat, bounds, pixel)]
    wide, tall, cap = 2.7067, 1.3174, 2 * np.sin(np.radians(90 - POLAR_LATITUDE) / 2)
    square = (-cap, cap, -cap, cap)
    return [
        View(
            "global",
            "Global",
            "eqearth",
            0,
            0,
            (-wide, wide, -tall, tall),
            2 * wide / GLOBAL_PIXELS,
        ),
        View("north", "North pole", "laea", 0, 90, square, 2 * cap / POLAR_PIXELS),
        View("south", "South pole", "laea", 0, -90, square, 2 * cap / POLAR_PIXELS),
    ]


def _centre(box: Extent) -> tuple[float, float]:
    if box.east - box.west > 200:
        return 0.0, float(np.copysign(90, box.north + box.south))
    return ((box.west + box.east) / 2 + 180) % 360 - 180, (box.south + box.north) / 2
