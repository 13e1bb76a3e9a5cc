"""Where a catalogue is complete, and down to what size, as far as its own craters show it."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from terrasift.inputs.coordinates import Extent, directions, extent_of_points

BIN_RATIO = 2**0.25
# Counts that fall off gradually peak where a third or so of the craters are already missed.
SAFETY = 1.7
ROUNDING = 0.985
# Too few craters show neither a peak nor the shape of the ground that was searched.
FEWEST_TO_JUDGE = 30
# Nature leaves one or two craters in the bin of the largest.
MOST_IN_LAST_BIN = 30
# So narrow a gap at a pole, or round the body, is likelier to be young ground than unsearched.
WIDEST_GAP_DEG = 10
# A hull is used if it has less than this share of the box: a slanting strip, or a round area.
HULL_SHARE = 0.9
WHOLE_BODY = Extent(0, -90, 360, 90)


@dataclass(frozen=True)
class Searched:
    """A box, less any ground behind one of the planes through the centre with these ``normals``."""

    box: Extent
    normals: np.ndarray

    @property
    def is_whole(self) -> bool:
        """Whether it is all of the body."""
        return self.box == WHOLE_BODY

    def holds(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """Which points lie on it."""
        inside = self.box.holds(lon, lat)
        if len(self.normals):
            points = directions(lon[inside], lat[inside])
            inside[inside] = np.all([points @ normal >= 0 for normal in self.normals], axis=0)
        return inside


def least_complete_km(diameters_km: np.ndarray) -> float:
    """The size at which the catalogue was cut off, or else one safely above its counts' peak.

    Small craters are always made faster than large ones, so counts that fall toward small sizes
    have lost some.
    """
    sizes = np.sort(diameters_km)
    if len(sizes) < FEWEST_TO_JUDGE:
        return _rounded_up(sizes[0])
    starts, before = np.unique(sizes, return_index=True)
    counts = np.searchsorted(sizes, starts * BIN_RATIO) - before
    most = counts.max()
    first = int(np.argmax(counts >= most - 2 * np.sqrt(most)))
    # A few strays may lie below a cut, and so the cut itself a little above the first full bin.
    ahead = np.arange(first, np.searchsorted(starts, starts[first] * BIN_RATIO))
    just_above = np.searchsorted(sizes, starts[ahead] * BIN_RATIO**0.25) - before[ahead]
    cut = ahead[np.argmax(just_above >= 0.8 * just_above.max())] if first else 0
    if before[cut] <= 0.15 * most:
        # Rounding leaves the very first size half full, so it may be just under that.
        return _rounded_up(sizes[np.searchsorted(sizes, ROUNDING * starts[cut])])
    return _rounded_up(SAFETY * starts[counts.argmax()])


def most_complete_km(diameters_km: np.ndarray) -> float:
    """The size at which the catalogue was cut off, or infinity if its counts just thin out."""
    largest_km = diameters_km.max()
    is_cut = np.count_nonzero(diameters_km > largest_km / BIN_RATIO) >= MOST_IN_LAST_BIN
    is_cut &= largest_km > BIN_RATIO * diameters_km.min()
    return _rounded_up(largest_km) if is_cut else np.inf


def searched_ground(lon: np.ndarray, lat: np.ndarray) -> Searched:
    """The ground that some craters span, or all of it if they are too few to tell.

    The outermost lie a little inside its true edge, so it is widened by their spacing.
    """
    if len(lon) < FEWEST_TO_JUDGE:
        return Searched(WHOLE_BODY, np.empty((0, 3)))
    span = extent_of_points(lon, lat)
    spare = 1 / (len(lon) - 1)
    across = spare * (span.east - span.west)
    up = spare * (span.north - span.south)
    west, east = span.west - across, span.east + across
    south, north = max(span.south - up, -90), min(span.north + up, 90)
    if east - west > 360 - WIDEST_GAP_DEG:
        west, east = 0, 360
        south = -90 if south < WIDEST_GAP_DEG - 90 else south
        north = 90 if north > 90 - WIDEST_GAP_DEG else north
    box = Extent(west, south, east, north)
    return Searched(box, _hull(directions(lon, lat), box))


def _hull(points: np.ndarray, box: Extent) -> np.ndarray:
    """The inward normals of the points' convex hull, or none if the box serves as well."""
    none = np.empty((0, 3))
    centre = points.mean(axis=0)
    centre /= np.linalg.norm(centre) or 1
    heights = points @ centre
    if heights.min() < 0.5:
        return none
    # On the plane that touches the sphere at the centre, great circles are straight.
    axes = np.linalg.svd(centre[None])[2][1:]
    flat = points @ axes.T / heights[:, None]
    try:
        hull = ConvexHull(flat)
    except QhullError:
        return none
    # Ripley and Rasson's (1977) allowance for the ground beyond the outermost points.
    growth = 1 / max(1 - len(hull.vertices) / len(points), 0.5)
    box_area = np.radians(box.east - box.west) * np.ptp(np.sin(np.radians([box.south, box.north])))
    if hull.volume * growth > HULL_SHARE * box_area:
        return none
    middle = flat[hull.vertices].mean(axis=0)
    corners = centre + (middle + (flat[hull.vertices] - middle) * np.sqrt(growth)) @ axes
    normals = np.cross(corners, np.roll(corners, -1, axis=0) - corners)
    return normals * np.sign(normals @ (centre + middle @ axes))[:, None]


def _rounded_up(km: float) -> float:
    """To two figures. A catalogue whose smallest crater is 5.0004 km starts at 5."""
    step = 10 ** (np.floor(np.log10(km)) - 1)
    return float(f"{np.ceil(0.995 * km / step) * step:.2g}")
