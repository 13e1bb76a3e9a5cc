"""Longitude and latitude on a body, to and from a file's own coordinates."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pyproj import CRS, Proj
from rasterio import Affine

from terrasift.errors import InputError
from terrasift.inputs.body import stated_radius_m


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
    def from_edges(
        cls, west: float, south: float, east: float, north: float, *, key: str = "region"
    ) -> "Extent":
        """The box that runs eastward from ``west`` to ``east``, across the seam if need be."""
        if not -90 <= south < north <= 90 or west == east:
            raise InputError(
                f"{key}: {[west, south, east, north]} is not a box. "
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


def checked_crs(crs: CRS, path: Path) -> CRS:
    """The horizontal part of a coordinate system, unless it would put data in the wrong place."""
    while crs.is_compound or crs.is_bound:
        crs = crs.sub_crs_list[0] if crs.is_compound else CRS(crs.source_crs)
    if crs.ellipsoid is None:
        raise InputError(
            f"{path}: its coordinate system ({crs.name}) is local and names no body. "
            "Export the file with a planetary coordinate system."
        )
    # GeoTIFF cannot store a westward axis, so there only the IAU's name for the system shows it.
    names = _names(crs)
    planetographic = re.search(r"(?i)(?<![a-z])(planet)?ographic", names) and "Earth" not in names
    if planetographic or any(axis.direction == "west" for axis in crs.axis_info):
        raise InputError(
            f"{path}: its coordinates are west-positive or planetographic ({crs.name}). "
            "Reproject it to east-positive, planetocentric ones, or correct a mistaken tag."
        )
    in_degrees = crs.is_projected or np.isclose(
        crs.axis_info[0].unit_conversion_factor, np.pi / 180
    )
    if not in_degrees or (crs.prime_meridian and crs.prime_meridian.longitude):
        raise InputError(
            f"{path}: its longitudes are not degrees from the body's prime meridian ({crs.name}). "
            "Reproject it to the body's usual coordinates."
        )
    return crs


def is_earth_default(crs: CRS) -> bool:
    """Whether it is degrees on WGS 84, which programs write when they are told of no other."""
    return crs.is_geographic and crs.ellipsoid is not None and crs.ellipsoid.name == "WGS 84"


def is_placeholder(crs: CRS) -> bool:
    """Whether it is what a format writes for no coordinate system at all."""
    if crs.is_engineering:
        return bool(re.match("(?i)undefined|unknown|unnamed|arbitrary|non-?earth", crs.name))
    return crs.name.lower().startswith("undefined")


def is_cylindrical(crs: CRS) -> bool:
    """Whether it is equirectangular, so that its coordinates are degrees on another scale."""
    operation = crs.coordinate_operation
    is_named = bool(operation and operation.method_name.startswith("Equidistant Cylindrical"))
    return is_named and not _projects_the_ellipsoid(crs)


def _projects_the_ellipsoid(crs: CRS) -> bool:
    """Whether it is one of the IAU's planetocentric systems on a flattened body.

    Those project the planetographic latitude. Most formats keep only the name to show it.
    """
    is_flattened = crs.ellipsoid is not None and crs.ellipsoid.inverse_flattening > 0
    return is_flattened and bool(re.search(r"(?i)(?<![a-z])ocentric", _names(crs)))


def _names(crs: CRS) -> str:
    return f"{crs.name} {crs.geodetic_crs.name if crs.geodetic_crs else ''}"


def degrees_from_metres(crs: CRS) -> Affine:
    """From equirectangular coordinates to longitude and latitude, with no wrap at any seam."""
    assert crs.coordinate_operation is not None
    stated = {
        p.name: float(p.value) * p.unit_conversion_factor for p in crs.coordinate_operation.params
    }
    parallel = stated.get("Latitude of 1st standard parallel", 0.0)
    per_metre = np.degrees(1 / stated_radius_m(crs))
    return (
        Affine.translation(
            np.degrees(stated.get("Longitude of natural origin", 0.0)),
            np.degrees(stated.get("Latitude of natural origin", 0.0)),
        )
        @ Affine.scale(per_metre / np.cos(parallel), per_metre)
        @ Affine.translation(-stated.get("False easting", 0.0), -stated.get("False northing", 0.0))
        @ Affine.scale(crs.axis_info[0].unit_conversion_factor)
    )


@cache
def projection(wkt: str) -> Proj:
    """A map projection to and from the longitudes and latitudes of its own sphere.

    No datum is changed, so two spheres of one body give the same longitudes and latitudes.
    """
    crs = CRS(wkt)
    return _PlanetocentricProj(crs) if _projects_the_ellipsoid(crs) else Proj(crs)


class _PlanetocentricProj(Proj):
    """It takes and gives planetocentric latitudes, where PROJ's own are planetographic."""

    def __call__(self, x: Any, y: Any, inverse: bool = False) -> Any:  # type: ignore[override]
        assert self.crs.ellipsoid is not None
        squeeze = (self.crs.ellipsoid.semi_minor_metre / self.crs.ellipsoid.semi_major_metre) ** 2
        if not inverse:
            return super().__call__(x, _with_tangent_scaled(y, 1 / squeeze))
        lon, lat = super().__call__(x, y, inverse=True)
        return lon, _with_tangent_scaled(lat, squeeze)


def _with_tangent_scaled(lat: np.ndarray, factor: float) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        angle = np.radians(lat)
        scaled = np.degrees(np.arctan2(factor * np.sin(angle), np.cos(angle)))
    return np.where(np.abs(lat) < 90, scaled, lat)
