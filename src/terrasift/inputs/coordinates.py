"""Longitude and latitude on a body, to and from a file's own coordinates."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from pyproj import CRS, Proj

from terrasift.errors import InputError


@dataclass(frozen=True)
class Extent:
    """A box in degrees. ``east`` exceeds ``west`` by at most 360, so it may lie beyond 360."""

    west: float
    south: float
    east: float
    north: float

    def __str__(self) -> str:
        return f"{self.west:.4g} to {self.east:.4g} E, {self.south:.4g} to {self.north:.4g} N"

    @classmethod
    def from_edges(cls, west: float, south: float, east: float, north: float) -> "Extent":
        """The box that runs eastward from ``west`` to ``east``, across the seam if need be."""
        if not -90 <= south < north <= 90 or west == east:
            raise InputError(
                f"region: {[west, south, east, north]} is not a box. "
                "Give west, south, east and north, in degrees."
            )
        return cls(west, south, west + ((east - west) % 360 or 360), north)

    def clipped(self, other: "Extent") -> list["Extent"]:
        """The ground that both boxes cover, whichever longitude convention each uses."""
        south, north = max(self.south, other.south), min(self.north, other.north)
        start, width = self.west + (other.west - self.west) % 360, other.east - other.west
        spans = [(max(self.west, w), min(self.east, w + width)) for w in (start - 360, start)]
        return [Extent(w, south, e, north) for w, e in spans if w < e and south < north]

    def holds(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """Which points lie inside."""
        inside = (lon - self.west) % 360 <= self.east - self.west
        return inside & (lat >= self.south) & (lat <= self.north)

    def widened(self, degrees: float) -> "Extent":
        """A box that holds all ground within an arc of ``degrees`` of this one."""
        south, north = max(self.south - degrees, -90), min(self.north + degrees, 90)
        margin = degrees / np.cos(np.radians(max(-south, north)))
        if self.east - self.west + 2 * margin >= 360:
            return Extent(0, south, 360, north)
        return Extent(self.west - margin, south, self.east + margin, north)


def directions(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Unit vectors, along a new last axis."""
    lon, lat = np.broadcast_arrays(np.radians(lon), np.radians(lat))
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def extent_of_points(lon: np.ndarray, lat: np.ndarray) -> Extent:
    """The narrowest box round the points, which may cross the seam."""
    around = np.unique(lon % 360)
    gaps = np.diff(around, append=around[0] + 360)
    widest = int(gaps.argmax())
    west = float(around[(widest + 1) % len(around)])
    return Extent(west, float(lat.min()), west + 360 - float(gaps[widest]), float(lat.max()))


def check_crs(crs: CRS, path: Path) -> None:
    """Refuse coordinate systems that would put the data in the wrong place."""
    if crs.ellipsoid is None:
        raise InputError(
            f"{path}: its coordinate system ({crs.name}) is local and names no body. "
            "Export the file with a planetary coordinate system."
        )
    if any(axis.direction == "west" for axis in crs.axis_info):
        raise InputError(
            f"{path}: its longitudes are west-positive ({crs.name}). "
            "Reproject it to east-positive, planetocentric coordinates."
        )


@cache
def projection(wkt: str) -> Proj:
    """A map projection to and from the longitudes and latitudes of its own sphere.

    No datum is changed, so two spheres of one body give the same longitudes and latitudes.
    """
    return Proj(CRS(wkt))
