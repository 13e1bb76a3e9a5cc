"""Each cluster's largest connected regions, and the named features in or near them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from terrasift.inputs.coordinates import directions
from terrasift.inputs.tables.names import Names
from terrasift.sites.footprints import Cells

REGIONS, NAMES = 5, 3
NEAR_SITES = 10


@dataclass(frozen=True)
class Region:
    """Touching sites of one cluster. ``lon`` and ``lat`` are those of its innermost site."""

    cluster: int
    sites: int
    area_km2: float
    lon: float
    lat: float
    place: str


def largest_regions(
    cells: Cells, labels: np.ndarray, names: Names | None
) -> dict[int, list[Region]]:
    """By cluster, largest first. Sites touch along an edge, across the seam too."""
    beside = _neighbours(cells)
    alike = (beside >= 0) & (labels[beside] == labels)
    own = np.broadcast_to(np.arange(len(labels)), beside.shape)
    links = coo_array((np.ones(alike.sum(), bool), (own[alike], beside[alike])), (len(labels),) * 2)
    parts = connected_components(links, directed=False)[1]
    sizes, points = np.bincount(parts), directions(cells.lon, cells.lat)
    under_names = cells.rows_at(names.lon, names.lat) if names else np.empty(0, int)
    found: dict[int, list[Region]] = {}
    for cluster in np.setdiff1d(labels, [0]).tolist():
        found[cluster] = []
        candidates = np.unique(parts[labels == cluster])
        for part in candidates[np.argsort(-sizes[candidates], kind="stable")[:REGIONS]]:
            rows = np.flatnonzero(parts == part)
            heart = rows[_innermost(points[rows], ~alike[:, rows].all(axis=0))]
            lon, lat = float(cells.lon[heart]), float(cells.lat[heart])
            area_km2, place = len(rows) * cells.grid.area_km2, ""
            if names:
                place = _names_inside(names, np.isin(under_names, rows), area_km2) or nearest_name(
                    names, lon, lat, cells.grid.radius_m / 1000, cells.grid.size_km
                )
            found[cluster].append(Region(cluster, len(rows), area_km2, lon, lat, place))
    return found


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


def _names_inside(names: Names, centred: np.ndarray, area_km2: float) -> str:
    # The centre of a province can fall in a patch that is no real part of it.
    fitting = np.flatnonzero(centred & (names.diameter_km <= 3 * np.sqrt(area_km2)))
    largest = fitting[np.argsort(-names.diameter_km[fitting], kind="stable")[:NAMES]]
    return f"around {', '.join(names.name[largest])}" if largest.size else ""


def _neighbours(cells: Cells) -> np.ndarray:
    """The rows of the sites just outside each site's edges: an array of (8, sites)."""
    west, south, east, north = cells.grid.bounds(cells.sites)
    across, up = (east - west) * 1e-3, (north - south) * 1e-3
    probes = [(west - across, (south + north) / 2), (east + across, (south + north) / 2)]
    probes += [
        (lon, lat)
        for lon in (west + across, cells.lon, east - across)
        for lat in (south - up, north + up)
    ]
    return np.stack([cells.rows_at(*probe) for probe in probes])


def _innermost(points: np.ndarray, on_edge: np.ndarray) -> int:
    """The farthest from the edge, and of those the most central. A mean can lie outside."""
    depth = KDTree(points[on_edge]).query(points)[0] if on_edge.any() else np.zeros(len(points))
    return int(np.where(depth >= 0.9 * depth.max(), points @ points.mean(axis=0), -2).argmax())
