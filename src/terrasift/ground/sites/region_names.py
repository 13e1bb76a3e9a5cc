"""Saying where a region is, from all of its ground."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shapely
from scipy.spatial import KDTree

from terrasift.ground.sites.grid import lattice
from terrasift.ground.sites.place_names import (
    apart_km,
    features_holding,
    from_landmark,
    inside_of,
    is_notable,
    place_name,
    spoken,
    surely_in,
)
from terrasift.inputs.tables.names import Names

MOST_TAKEN_IN, MOST_IN_NAME, MOST_TRIED = 3, 2, 40
# A region takes in a feature if it holds this share of it, and is in one that holds this of it.
TAKEN_SHARE, HELD_SHARE = 2 / 3, 0.9
# A feature that is narrower than this share of a region does not say where the region is.
LEAST_NAMING_WIDTH = 0.2
# A crater's rim and ejecta reach to about twice its radius, and touch sites that reach farther.
LEAST_CRATER_SHARE, MOST_CRATER_SHARE = 0.12, 2
FOOTPRINT_POINTS = 55
Holds = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Place:
    """Where a finding is. It is chosen once, so that every page and table says the same.

    ``lon`` and ``lat`` are a point deep in it. ``crater`` is the one crater that it mostly is.
    """

    lon: float
    lat: float
    name: str = ""
    takes_in: tuple[str, ...] = ()
    crater: str = ""


@dataclass(frozen=True)
class RegionGround:
    """A region's area, and whether it ``holds`` any points. ``size_km`` is the width of a site."""

    holds: Holds
    area_km2: float
    radius_km: float
    size_km: float


def innermost(points: np.ndarray, rows: np.ndarray, pairs: np.ndarray) -> int:
    """The row of a region that is farthest from its edge, and of those the most central."""
    inside = np.zeros(len(points), dtype=bool)
    inside[rows] = True
    on_edge = np.bincount(pairs[inside[pairs].all(axis=1)].ravel(), minlength=len(points))[rows]
    on_edge = on_edge < np.maximum(np.bincount(pairs.ravel(), minlength=len(points))[rows], 5)
    own = points[rows]
    depth = KDTree(own[on_edge]).query(own)[0] if on_edge.any() else np.zeros(len(own))
    return int(rows[np.where(depth >= 0.9 * depth.max(), own @ own.mean(axis=0), -2).argmax()])


def place_of_region(
    names: Names | None,
    region: RegionGround,
    heart: tuple[float, float],
    lon: np.ndarray,
    lat: np.ndarray,
) -> Place:
    """``heart`` is its position, and ``lon`` and ``lat`` are points spread evenly over it."""
    heart = float(heart[0]), float(heart[1])
    if names is None or not len(lon):
        return Place(*heart)
    scale_km = region.radius_km, region.size_km
    taken = _taken_in(names, region)
    least_km = LEAST_NAMING_WIDTH * np.sqrt(region.area_km2)
    chief = [i for i in taken if names.prominence[i] >= least_km or not names.has_sizes]
    holders = [
        i
        for i in features_holding(names, *heart, *scale_km)
        if i not in taken and surely_in(names, i, lon, lat, region.radius_km).mean() >= HELD_SHARE
    ]
    said = [inside_of(names, i) for i in holders[:1]]
    if chief:
        said.append(f"around {' and '.join(spoken(names, i) for i in chief[:MOST_IN_NAME])}")
    elif holders and (offset := from_landmark(names, *heart, *scale_km, holders)):
        said.append(f"centred {offset}")
    elif not holders and (point := place_name(names, *heart, *scale_km)):
        said.append(f"centred {point}")
    return Place(
        *heart,
        name=", ".join(said),
        takes_in=tuple(spoken(names, i) for i in taken),
        crater=_lone_crater(names, region, lon, lat),
    )


def names_within(names: Names | None, region: RegionGround) -> list[str]:
    """The most prominent features that lie mostly in a region."""
    return [spoken(names, i) for i in _taken_in(names, region)] if names else []


def _taken_in(names: Names, region: RegionGround) -> list[int]:
    rows = np.flatnonzero(names.diameter_km <= 3 * np.sqrt(region.area_km2))
    rows = rows[is_notable(names, rows, region.size_km)]
    rows = rows[region.holds(names.lon[rows], names.lat[rows])]
    rows = rows[np.argsort(-names.prominence[rows], kind="stable")[:MOST_TRIED]]
    taken: list[int] = []
    for i in rows.tolist():
        if region.holds(*_footprint(names, i, region.radius_km)).mean() >= TAKEN_SHARE:
            taken.append(i)
        if len(taken) == MOST_TAKEN_IN:
            break
    return taken


def _footprint(names: Names, i: int, radius_km: float) -> tuple[np.ndarray, np.ndarray]:
    """Points spread over all the ground that a feature may have: its outline, box or disc."""
    across, up = lattice(FOOTPRINT_POINTS)
    if (outline := names.outline[i]) is not None:
        parts = shapely.get_parts(outline)
        west, south, east, north = shapely.bounds(parts).T[:, :, None]
        lon = (west + across * (east - west)).ravel()
        lat = (south + up * (north - south)).ravel()
        is_inside = shapely.intersects_xy(outline, lon, lat)
        return np.append(lon[is_inside], names.lon[i]), np.append(lat[is_inside], names.lat[i])
    east_of = np.sqrt(up) * np.cos(2 * np.pi * across)
    north_of = np.sqrt(up) * np.sin(2 * np.pi * across)
    if names.has_box[i]:
        west, south, east, north = names.bounds[i]
        lon = (west + east + east_of * (east - west)) / 2
        return lon, (south + north + north_of * (north - south)) / 2
    radius_deg = np.degrees(names.diameter_km[i] / 2 / radius_km)
    lat = np.clip(names.lat[i] + north_of * radius_deg, -89.99, 89.99)
    return names.lon[i] + east_of * radius_deg / np.cos(np.radians(lat)), lat


def _lone_crater(names: Names, region: RegionGround, lon: np.ndarray, lat: np.ndarray) -> str:
    """The named crater that, with its ejecta, is most of a region. Empty if there is none."""
    share = np.pi / 4 * names.diameter_km**2 / region.area_km2
    # A region that is a small part of a great basin is not that basin.
    fits = names.is_crater & (share >= LEAST_CRATER_SHARE) & (share <= MOST_CRATER_SHARE)
    rows = np.flatnonzero(fits)
    rows = rows[region.holds(names.lon[rows], names.lat[rows])]
    for i in rows[np.argsort(-share[rows], kind="stable")].tolist():
        reach_km = names.diameter_km[i] + region.size_km / 2
        if (apart_km(names, i, lon, lat, region.radius_km) <= reach_km).mean() >= TAKEN_SHARE:
            return str(names.name[i])
    return ""
