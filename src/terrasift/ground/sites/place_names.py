"""Saying where a site or a region is: its innermost site, and the named features there."""

import numpy as np
from scipy.spatial import KDTree

from terrasift.ground.sites.footprints import Cells
from terrasift.inputs.coordinates import directions
from terrasift.inputs.tables.names import Names

NAMES, NEAR_SITES = 3, 10
# A crater's rim and ejecta reach to about twice its radius, and touch sites that reach farther.
LEAST_CRATER_SHARE = 0.12


def innermost(points: np.ndarray, rows: np.ndarray, pairs: np.ndarray) -> int:
    """The row of a region that is farthest from its edge, and of those the most central."""
    inside = np.zeros(len(points), dtype=bool)
    inside[rows] = True
    on_edge = np.bincount(pairs[inside[pairs].all(axis=1)].ravel(), minlength=len(points))[rows]
    on_edge = on_edge < np.maximum(np.bincount(pairs.ravel(), minlength=len(points))[rows], 5)
    own = points[rows]
    depth = KDTree(own[on_edge]).query(own)[0] if on_edge.any() else np.zeros(len(own))
    return int(rows[np.where(depth >= 0.9 * depth.max(), own @ own.mean(axis=0), -2).argmax()])


def names_within(names: Names, cells: Cells, rows: np.ndarray) -> list[str]:
    """The largest features that are centred in a region."""
    # The centre of a province can fall in a patch that is no real part of it.
    fits = names.diameter_km <= 3 * np.sqrt(len(rows) * cells.grid.area_km2)
    inside = np.flatnonzero(fits & np.isin(cells.rows_at(names.lon, names.lat), rows))
    return list(names.name[inside[np.argsort(-names.diameter_km[inside], kind="stable")[:NAMES]]])


def region_name(names: Names, cells: Cells, rows: np.ndarray, heart: int) -> str:
    """The largest features that are centred in a region, or else the nearest to its heart."""
    if within := names_within(names, cells, rows):
        return f"around {', '.join(within)}"
    scale_km = cells.grid.radius_m / 1000, cells.grid.size_km
    return nearest_name(names, cells.lon[heart], cells.lat[heart], *scale_km)


def lone_crater(names: Names, cells: Cells, rows: np.ndarray) -> str:
    """The named crater that, with its ejecta, is most of a region. Empty if there is none."""
    region, radius_km = directions(cells.lon[rows], cells.lat[rows]), cells.grid.radius_m / 1000
    share = np.pi / 4 * names.diameter_km**2 / (len(rows) * cells.grid.area_km2)
    for i in np.argsort(-share, kind="stable")[: (share >= LEAST_CRATER_SHARE).sum()]:
        cosines = region @ directions(names.lon[i], names.lat[i])
        reach_km = names.diameter_km[i] + cells.grid.size_km / 2
        within = radius_km * np.arccos(np.clip(cosines, -1, 1)) <= reach_km
        # A region that is a small part of a great basin is not that basin.
        if names.is_crater[i] and within.mean() >= 2 / 3 and share[i] <= 2:
            return str(names.name[i])
    return ""


def nearest_name(names: Names, lon: float, lat: float, radius_km: float, size_km: float) -> str:
    """How far a point is from the nearest named centre. Empty if none is within a few sites."""
    cosines = directions(names.lon, names.lat) @ directions(np.array(lon), np.array(lat))
    apart_km = radius_km * np.arccos(np.clip(cosines, -1, 1))
    near = np.flatnonzero(apart_km <= np.maximum(NEAR_SITES * size_km, names.diameter_km / 2))
    if not near.size:
        return ""
    best = near[apart_km[near].argmin()]
    if apart_km[best] < size_km / 2:
        return f"at {names.name[best]}"
    return f"{float(f'{apart_km[best]:.2g}'):,g} km from the centre of {names.name[best]}"
