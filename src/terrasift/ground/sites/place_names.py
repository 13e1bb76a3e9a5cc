"""Saying where a point is: in a named feature if that is certain, or else how far from one.

Most gazetteers give a feature only a centre, a diameter and a box. That outlines a crater, and
shows the middle of a plain or a volcano. It says nothing of the ground of a valley or of hills.
"""

import numpy as np
import shapely

from terrasift.inputs.coordinates import directions
from terrasift.inputs.tables.names import Names, outward

# The shares of its radius within which a point is surely in a crater, and in another whole area.
CRATER_FLOOR, CORE = 0.9, 0.5
NEAR_SITES, NEAR_DIAMETERS = 10, 3
# In sites: the least width of a feature that a place is said to be in, and to be near.
LEAST_HOLDER, LEAST_LANDMARK = 1 / 4, 1 / 10
# A larger landmark is no better than one of this many sites, as its middle is vaguer.
AMPLE_SITES = 3
RAISED = ("mons", "tholus")
COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")
BRIEF_COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")


def place_name(
    names: Names, lon: float, lat: float, radius_km: float, size_km: float, brief: bool = False
) -> str:
    """Such as "in Gale crater" or "90 km north of Becquerel crater". Empty if nothing is near.

    ``size_km`` is the scale that matters, as a site's width. A ``brief`` one suits a caption.
    """
    holders = features_holding(names, lon, lat, radius_km, size_km)
    if not holders:
        return from_landmark(names, lon, lat, radius_km, size_km, brief=brief)
    is_wide = names.is_province[holders] | (names.diameter_km[holders] > NEAR_SITES * size_km)
    # A crater is known better, and bounded more surely, than a plain on its floor.
    best = (names.is_crater[holders] & ~is_wide).argmax()
    holder = holders[best]
    if brief or not is_wide[best]:
        return inside_of(names, holder)
    offset = from_landmark(names, lon, lat, radius_km, size_km, holders)
    return ", ".join(filter(None, [inside_of(names, holder), offset]))


def features_holding(
    names: Names, lon: float, lat: float, radius_km: float, size_km: float
) -> list[int]:
    """Those that a point is surely in, smallest first."""
    rows = names.near(lon, lat, 0, radius_km)
    is_within = apart_km(names, rows, lon, lat, radius_km) <= names.diameter_km[rows] / 2
    rows = np.union1d(rows[is_within], names.outlined_at(lon, lat))
    rows = rows[is_notable(names, rows, size_km)]
    at = np.array([lon]), np.array([lat])
    rows = rows[np.argsort(names.diameter_km[rows], kind="stable")]
    return [i for i in rows.tolist() if surely_in(names, i, *at, radius_km).all()]


def surely_in(
    names: Names, i: int, lon: np.ndarray, lat: np.ndarray, radius_km: float
) -> np.ndarray:
    """Whether each point is in one feature, beyond doubt."""
    if (outline := names.outline[i]) is not None:
        return shapely.intersects_xy(outline, (lon + 180) % 360 - 180, lat)
    from_centre_km = apart_km(names, i, lon, lat, radius_km)
    if names.is_crater[i]:
        return from_centre_km < CRATER_FLOOR * names.diameter_km[i] / 2
    # With no box, its diameter may be the length of something narrow.
    if not (names.is_one_area[i] and names.has_box[i]):
        return np.zeros(len(lon), dtype=bool)
    is_inside = from_centre_km < CORE * names.diameter_km[i] / 2
    is_inside &= np.hypot(*outward(names.bounds[i], lon, lat)) < CORE
    # A great province's box holds lesser ones that are no part of it.
    if names.is_province[i] and is_inside.any():
        for lesser in names.lesser_provinces(i):
            is_inside &= outward(names.bounds[lesser], lon, lat).max(axis=0) > 1
    return is_inside


def from_landmark(
    names: Names,
    lon: float,
    lat: float,
    radius_km: float,
    size_km: float,
    holders: list[int] | None = None,
    brief: bool = False,
) -> str:
    """The distance and direction from the centre of a feature nearby, other than ``holders``."""
    rows = names.near(lon, lat, NEAR_SITES * size_km, radius_km, NEAR_DIAMETERS)
    distances_km = apart_km(names, rows, lon, lat, radius_km)
    reach_km = np.maximum(NEAR_SITES * size_km, NEAR_DIAMETERS * names.diameter_km[rows])
    if holders:
        # A landmark that is farther off than its holder is wide adds nothing.
        reach_km = np.minimum(reach_km, names.diameter_km[holders[0]])
    # To give a province as the landmark would suggest that the place is in it.
    serves = (distances_km <= reach_km) & ~names.is_province[rows]
    serves &= is_notable(names, rows, size_km, LEAST_LANDMARK) & ~np.isin(rows, holders or [])
    if not serves.any():
        return ""
    fame = np.sqrt(np.minimum(names.prominence[rows], AMPLE_SITES * size_km) + 1)
    best = np.where(serves, fame / (distances_km + size_km / 10) ** 1.5, -1).argmax()
    i, distance_km = int(rows[best]), float(distances_km[best])

    # From close by, a bare distance would be taken as from its edge.
    is_close = distance_km < names.diameter_km[i]
    if brief and distance_km < names.diameter_km[i] / 2:
        return f"near {spoken(names, i)}"
    landmark = f"the middle of {spoken(names, i)}" if is_close and not brief else spoken(names, i)
    if distance_km < size_km / 20:
        return f"at {landmark}"
    point = round(_bearing_deg(names.lon[i], names.lat[i], lon, lat) / 45) % len(COMPASS)
    if brief:
        side = f"{BRIEF_COMPASS[point]} of {names.name[i]}"
        return side if is_close else f"{_length(distance_km)} {side}"
    return f"{_length(distance_km)} {COMPASS[point]} of {landmark}"


def is_notable(
    names: Names, rows: np.ndarray, size_km: float, least: float = LEAST_HOLDER
) -> np.ndarray:
    """A speck is not what a site is of, and an albedo feature has no ground to be near."""
    if not names.has_sizes:
        return np.ones(len(rows), dtype=bool)
    return (names.prominence[rows] >= least * size_km) & (names.kind[rows] != "albedo")


def apart_km(
    names: Names,
    rows: np.ndarray | int,
    lon: np.ndarray | float,
    lat: np.ndarray | float,
    radius_km: float,
) -> np.ndarray:
    """From the centres of some features to one point, or from that of one to some points."""
    chords = names.directions[rows] - directions(np.asarray(lon), np.asarray(lat))
    return 2 * radius_km * np.arcsin(np.minimum(np.linalg.norm(chords, axis=-1) / 2, 1))


def inside_of(names: Names, i: int) -> str:
    """Such as "in Gale crater" or "on Olympus Mons"."""
    return f"{'on' if names.kind[i] in RAISED else 'in'} {spoken(names, i)}"


def spoken(names: Names, i: int) -> str:
    """A crater's name alone is that of a person or a town."""
    is_bare = names.is_crater[i] and not names.name[i].lower().endswith("crater")
    return f"{names.name[i]} crater" if is_bare else str(names.name[i])


def _bearing_deg(from_lon: float, from_lat: float, lon: float, lat: float) -> float:
    """Of the course that keeps one bearing, so that "north of" holds on the map near a pole too."""
    northings = np.arcsinh(np.tan(np.radians(np.clip([from_lat, lat], -89.99, 89.99))))
    east = np.radians((lon - from_lon + 180) % 360 - 180)
    return float(np.degrees(np.arctan2(east, northings[1] - northings[0])))


def _length(km: float) -> str:
    rounded_km = float(f"{km:.2g}")
    return f"{rounded_km:,g} km" if rounded_km >= 1 else f"{1000 * rounded_km:g} m"
