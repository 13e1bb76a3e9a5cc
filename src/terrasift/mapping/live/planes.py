"""The planes that the page draws on, and windows of pixels in them. Lengths are in radii.

A region and the poles are the report's own views. A planet is a cylinder that turns without end,
so that a stroke crosses the seam as it does any other meridian.
"""

from dataclasses import dataclass, replace

import numpy as np

from terrasift.ground.parcels.record import Parcels
from terrasift.pages.maps.views import View, views_of

CYLINDER = "eqc"
MOST_SAMPLED = 5000
# The far side of an azimuthal plane is its rim, where the pole itself would have no bearing.
NEAR_POLE_DEG = 90 - 1e-6


def planes_of(parcels: Parcels, west: float) -> dict[str, View]:
    """By name. The first is the one that opens."""
    step = len(parcels) // MOST_SAMPLED + 1
    size_deg = np.degrees(1000 * parcels.size_km / parcels.radius_m)
    first, *poles = views_of(parcels.lon[::step], parcels.lat[::step], size_deg)
    if poles:
        left = float(np.radians(west))
        first = replace(
            first, kind=CYLINDER, bounds=(left, left + 2 * np.pi, -np.pi / 2, np.pi / 2)
        )
    return {plane.name: plane for plane in (first, *poles)}


def on_plane(plane: View, lon: np.ndarray, lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The x and y of places. On the cylinder, longitudes stay in the turn that they are in."""
    if plane.kind == CYLINDER:
        return np.radians(lon), np.radians(lat)
    return plane.projected(lon, lat.clip(-NEAR_POLE_DEG, NEAR_POLE_DEG))


def on_body(plane: View, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inverse. It is not finite off the body."""
    if plane.kind == CYLINDER:
        return np.degrees(x), np.where(np.abs(y) <= np.pi / 2 + 1e-12, np.degrees(y), np.inf)
    return plane.projection(x, y, inverse=True)


@dataclass(frozen=True)
class Window:
    """Square pixels, from the corner at ``left`` and ``top``."""

    plane: View
    left: float
    top: float
    pixel: float
    width: int
    height: int

    @classmethod
    def whole(cls, plane: View, across: int) -> "Window":
        """All of a plane, in so many pixels along its longer side."""
        left, right, bottom, top = plane.bounds
        pixel = max(right - left, top - bottom) / across
        width, height = round((right - left) / pixel), round((top - bottom) / pixel)
        return cls(plane, left, top, pixel, width, height)

    def points(self) -> tuple[np.ndarray, np.ndarray]:
        """The longitude and latitude of each pixel, and NaN off the body."""
        if self.plane.kind != CYLINDER:
            right, bottom = self.left + self.width * self.pixel, self.top - self.height * self.pixel
            bounds = self.left, right, bottom, self.top
            return replace(self.plane, name="region", bounds=bounds, pixel=self.pixel).points()
        lon = np.degrees(self.left + (np.arange(self.width) + 0.5) * self.pixel) % 360
        lat = np.degrees(self.top - (np.arange(self.height)[:, None] + 0.5) * self.pixel)
        is_on_body = np.broadcast_to(np.abs(lat) <= 90, (self.height, self.width))
        return np.where(is_on_body, lon, np.nan), np.where(is_on_body, lat, np.nan)

    def widened(self, pixels: int) -> "Window":
        """With a margin all round."""
        return replace(
            self,
            left=self.left - pixels * self.pixel,
            top=self.top + pixels * self.pixel,
            width=self.width + 2 * pixels,
            height=self.height + 2 * pixels,
        )

    def coarser(self, times: int) -> "Window":
        """Of pixels so many times as wide, from the same corner."""
        width, height = -(-self.width // times), -(-self.height // times)
        return replace(self, pixel=self.pixel * times, width=width, height=height)
