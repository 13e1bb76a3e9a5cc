"""The map projections of a report, as grids of pixels that know where they are."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import quote, urlencode

import numpy as np
from pyproj import Proj

from terrasift.inputs.coordinates import Extent, extent_of_points

GLOBAL_PIXELS, REGIONAL_PIXELS, PIXELS_PER_SITE = (2000, 3000), 1500, 5
POLAR_LATITUDE, POLAR_SHARE = 55, 0.4
ROWS_PER_PASS = 64
PAST_EDGE_DEG = 3
# The page's script makes this view from the global one. It is used where it is so much narrower.
FAR_SIDE, NARROWER = "far", 0.7
# A frame is so many times the size of its subject, and so many sites more.
ROOM, ROOM_SITES = 1.15, 2.5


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

    def projected(self, lon: np.ndarray, lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of points, in radii of the body."""
        if self.kind == "eqearth":
            return self.projection(lon, lat)
        return azimuthal(self.kind, self.lon, self.lat, lon, lat)

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns of pixels."""
        left, right, bottom, top = self.bounds
        return round((top - bottom) / self.pixel), round((right - left) / self.pixel)

    def points(
        self,
        down: range | np.ndarray | None = None,
        across: range | np.ndarray | None = None,
        past_edge: bool = False,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The longitude and latitude of each pixel, or of a window of them. NaN off the map.

        With ``past_edge`` a global map runs on a little, so that its two edges can be joined.
        """
        (left, right, bottom, top), (rows, columns) = self.bounds, self.shape
        x = (
            left
            + (np.array(range(columns) if across is None else across) + 0.5)
            * (right - left)
            / columns
        )
        y = (
            top
            - (np.array(range(rows) if down is None else down)[:, None] + 0.5)
            * (top - bottom)
            / rows
        )
        if self.kind == "eqearth":
            # Parallels are straight and evenly divided, so one point a row places them all.
            probe = 1e-3
            east, north = self.projection(np.full(y.shape, probe), y, inverse=True)
            lon, lat = np.broadcast_arrays(east * x / probe, north)
            on_map = np.abs(lon) <= 180 + PAST_EDGE_DEG * past_edge
        else:
            # The closed form is several times as quick as PROJ on these millions of pixels.
            squared, centre = np.minimum(x * x + y * y, 4), np.radians(self.lat)
            up, out = 1 - squared / 2, np.sqrt(1 - squared / 4)
            east = np.arctan2(x * out, np.cos(centre) * up - y * out * np.sin(centre))
            north = np.arcsin(np.clip(up * np.sin(centre) + y * out * np.cos(centre), -1, 1))
            lon, lat = self.lon + np.degrees(east), np.degrees(north)
            on_map = squared <= (right if self.is_cap else 1.99) ** 2
        return np.where(on_map, lon, np.nan), np.where(on_map, lat, np.nan)

    def looked_up(self, value_at: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """The whole number at each pixel's longitude and latitude, and -1 off the map."""
        found = np.full(self.shape, -1, np.int32)
        for top in range(0, len(found), ROWS_PER_PASS):
            strip = found[top : top + ROWS_PER_PASS]
            lon, lat = self.points(range(top, top + len(strip)))
            on_map = ~np.isnan(lon)
            strip[on_map] = value_at(lon[on_map], lat[on_map])
        return found

    @property
    def is_cap(self) -> bool:
        """Whether it is the round view of a pole that goes with a global map."""
        return self.name in ("north", "south")

    def place(self, lon: np.ndarray, lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far across and down the map points lie, from 0 to 1. NaN off the map."""
        left, right, bottom, top = self.bounds
        x, y = self.projected(lon, lat)
        on_map = (x >= left) & (x <= right) & (y >= bottom) & (y <= top)
        if self.is_cap:
            on_map &= np.hypot(x, y) <= right * (1 + 1e-9)
        x, y = np.where(on_map, x, np.nan), np.where(on_map, y, np.nan)
        return (x - left) / (right - left), (top - y) / (top - bottom)


def azimuthal(
    kind: str, centre_lon: float, centre_lat: float, lon: np.ndarray, lat: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Points on an equal-area (``laea``) or equidistant (``aeqd``) map of a sphere of radius one.

    PROJ takes a millisecond to set up each centre, and a report has hundreds.
    """
    turn, north, centre = np.radians(lon - centre_lon), np.radians(lat), np.radians(centre_lat)
    level, height = np.cos(north), np.sin(north)
    ahead = level * np.cos(turn)
    x = level * np.sin(turn)
    y = np.cos(centre) * height - np.sin(centre) * ahead
    cosine = np.sin(centre) * height + np.cos(centre) * ahead
    arc = np.arctan2(np.hypot(x, y), cosine)
    reach = 2 * np.sin(arc / 2) if kind == "laea" else arc
    bearing = np.arctan2(x, y)
    return reach * np.sin(bearing), reach * np.cos(bearing)


def views_of(lon: np.ndarray, lat: np.ndarray, size_deg: float) -> list[View]:
    """The whole body and both poles, or the sites' own region if one hemisphere holds it."""
    centre_lon, centre_lat = _centre(extent_of_points(lon, lat))
    x, y = Proj(proj="laea", lon_0=centre_lon, lat_0=centre_lat, R=1)(lon, lat)
    if np.hypot(x, y).max() < 1.3:
        margin = 3 * np.radians(size_deg) + 0.04 * max(np.ptp(x), np.ptp(y))
        wide, tall = np.ptp(x) + margin, np.ptp(y) + margin
        # A narrow strip leaves no room for a scale bar and labels.
        wide, tall = max(wide, 0.7 * tall), max(tall, 0.4 * wide)
        left, bottom = (x.min() + x.max() - wide) / 2, (y.min() + y.max() - tall) / 2
        bounds = (left, left + wide, bottom, bottom + tall)
        pixel = max(wide, tall) / REGIONAL_PIXELS
        return [View("region", "Study area", "laea", centre_lon, centre_lat, bounds, pixel)]
    wide, tall, cap = 2.7067, 1.3173, 2 * np.sin(np.radians(90 - POLAR_LATITUDE) / 2)
    whole, square = (-wide, wide, -tall, tall), (-cap, cap, -cap, cap)
    pixels = np.clip(PIXELS_PER_SITE * 360 / size_deg, *GLOBAL_PIXELS)
    return [
        View("global", "Global", "eqearth", 0, 0, whole, 2 * wide / pixels),
        View("north", "North pole", "laea", 0, 90, square, 2 * cap / (POLAR_SHARE * pixels)),
        View("south", "South pole", "laea", 0, -90, square, 2 * cap / (POLAR_SHARE * pixels)),
    ]


def _centre(box: Extent) -> tuple[float, float]:
    if box.east - box.west > 200:
        return 0.0, float(np.copysign(90, box.north + box.south))
    return ((box.west + box.east) / 2 + 180) % 360 - 180, (box.south + box.north) / 2


def close_up(
    views: list[View], lon: np.ndarray, lat: np.ndarray, size_deg: float
) -> dict[str, str]:
    """The view, and the map's ``at``, that hold all of some sites with ground round them."""
    view, reach = views[0], np.radians(size_deg)
    # The global view stretches high latitudes past recognition, and cuts at 180 degrees.
    if len(views) > 1 and (lat.min() if lat[0] > 0 else -lat.max()) > POLAR_LATITUDE + size_deg / 2:
        view = views[1 if lat[0] > 0 else 2]
    box = _box_round(view, lon, lat, reach)
    if view.kind == "eqearth":
        turned = replace(view, name=FAR_SIDE, lon=180)
        other = _box_round(view, lon - 180, lat, reach)
        if other[1] - other[0] < NARROWER * (box[1] - box[0]):
            view, box = turned, other
    left, right, bottom, top = box
    east, north = view.projection((left + right) / 2, (bottom + top) / 2, inverse=True)
    sides = np.degrees(ROOM * np.array([right - left, top - bottom]) + ROOM_SITES * reach)
    return {"view": view.name, "at": f"{east:.6f},{north:.6f},{sides[0]:.5g},{sides[1]:.5g}"}


def _box_round(view: View, lon: np.ndarray, lat: np.ndarray, reach: float) -> list[float]:
    """The left, right, bottom and top of points, and of the ground within an arc of them."""
    x, y = view.projected(lon, lat)
    # An equal-area cylinder stretches the ground from east to west toward the poles.
    wide = reach / np.maximum(np.cos(np.radians(lat)), reach) if view.kind == "eqearth" else reach
    left, right, bottom, top = view.bounds
    return [
        max((x - wide).min(), left),
        min((x + wide).max(), right),
        max(y.min() - reach, bottom),
        min(y.max() + reach, top),
    ]


def map_link(**state: object) -> str:
    """The link that puts a page's map in this state."""
    return f"#map&{urlencode(state, safe=',:', quote_via=quote)}"


def mark_at(lon: float, lat: float, label: object) -> str:
    """The map's ``mark``, which labels what a link leads to."""
    return f"{lon:.6f},{lat:.6f},{label}"
