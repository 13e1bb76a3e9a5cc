"""Saying where a site or a region is: its innermost site, and the named features there."""

import numpy as np
from pyproj import Geod
from scipy.spatial import KDTree

from terrasift.ground.sites.footprints import Cells
from terrasift.inputs.coordinates import directions
from terrasift.inputs.tables.names import Names

NAMES, NEAR_SITES = 3, 10
# A crater's rim and ejecta reach to about twice its radius, and touch sites that reach farther.
LEAST_CRATER_SHARE = 0.12
PROVINCES = ("terra", "planitia", "vastitas", "planum", "mare", "oceanus")
COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")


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
    """The most prominent features that are centred in a region."""
    # The centre of a province can fall in a patch that is no real part of it.
    fits = names.diameter_km <= 3 * np.sqrt(len(rows) * cells.grid.area_km2)
    inside = np.flatnonzero(fits & np.isin(cells.rows_at(names.lon, names.lat), rows))
    chosen = inside[np.argsort(-names.prominence[inside], kind="stable")[:NAMES]]
    return [_spoken(names, i) for i in chosen]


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
    """A place as a geologist would give it: the landform and the province that hold it.

    Where none does, it is told from a prominent feature nearby. Empty if there is none.
    """
    names, apart_km = _candidates(names, lon, lat, radius_km, size_km)
    outward = _outward(names, lon, lat, apart_km)
    is_province = np.array([kind in PROVINCES for kind in names.kind.tolist()], bool)
    holds = outward <= 1
    # A crater fills its bounds, and a valley only threads them.
    is_valley = (names.kind == "fossa") | (names.kind == "vallis")
    filling = np.where(names.is_crater, 50, np.where(is_valley, 0.4, 1))
    claim = np.minimum(names.prominence, 6 * size_km) * filling / (0.3 + outward)
    province = _best(names, holds & is_province, -outward)
    if landform := _best(names, holds & ~is_province, claim):
        return ", ".join(filter(None, [landform, province]))
    is_ring = names.bounds[:, 2] - names.bounds[:, 0] >= 360
    near = ~(holds | is_ring)
    near &= apart_km <= np.maximum(NEAR_SITES * size_km, names.diameter_km)
    if not near.any():
        return province
    i = int(np.where(near, np.sqrt(names.prominence + 1) / (apart_km + 1), -1).argmax())
    if apart_km[i] < size_km / 2:
        return ", ".join(filter(None, [f"at {_spoken(names, i)}", province]))
    azimuth = Geod(a=1, b=1).inv(names.lon[i], names.lat[i], lon, lat)[0]
    side = f"{COMPASS[round(azimuth / 45) % len(COMPASS)]} of {_spoken(names, i)}"
    return f"{province}, {side}" if province else side


def _candidates(
    names: Names, lon: float, lat: float, radius_km: float, size_km: float
) -> tuple[Names, np.ndarray]:
    """The few features that could hold a place or be near it, and how far their centres are."""
    cosines = names.directions @ directions(np.array(lon), np.array(lat))
    apart_km = radius_km * np.arccos(np.clip(cosines, -1, 1))
    is_near = apart_km <= np.maximum(NEAR_SITES * size_km, names.diameter_km)
    is_abreast = (names.bounds[:, 1] <= lat) & (lat <= names.bounds[:, 3])
    # A speck beside a site's centre is not what the site is of.
    is_known = (names.prominence >= size_km / 4) | ~names.diameter_km.any()
    rows = np.flatnonzero(is_known & (is_near | is_abreast))
    return names.only(rows), apart_km[rows]


def _outward(names: Names, lon: float, lat: float, apart_km: np.ndarray) -> np.ndarray:
    """How far out a point is in each feature, where 1 is the ellipse in its bounds, or its disc."""
    west, south, east, north = names.bounds.T
    with np.errstate(divide="ignore", invalid="ignore"):
        across = ((lon - (west + east) / 2 + 180) % 360 - 180) * 2 / (east - west)
        up = (2 * lat - south - north) / (north - south)
        found = np.hypot(np.where(east - west >= 360, 0, across), up)
        found = np.where(np.isfinite(found), found, 2 * apart_km / names.diameter_km)
    return np.where(np.isnan(found), np.inf, found)


def _best(names: Names, among: np.ndarray, score: np.ndarray) -> str:
    return _spoken(names, int(np.where(among, score, -np.inf).argmax())) if among.any() else ""


def _spoken(names: Names, i: int) -> str:
    is_bare = names.kind[i] == "crater" and not names.name[i].lower().endswith("crater")
    return names.name[i] + " crater" * bool(is_bare)
