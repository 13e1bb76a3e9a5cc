"""A view's parallels and meridians, with their labels."""

from dataclasses import dataclass

import numpy as np
import shapely

from terrasift.inputs.coordinates import extent_of_points
from terrasift.pages.maps.views import POLAR_LATITUDE, View
from terrasift.pages.text.formats import round_below

SAMPLES, STRAIGHT_WITHIN = 241, 3e-4


@dataclass(frozen=True)
class Graticule:
    """Lines as (x, y) and labels as (x, y, text), from 0 to 1 across and down the map."""

    lines: list[tuple[np.ndarray, np.ndarray]]
    labels: list[tuple[float, float, str]]


def graticule_of(view: View) -> Graticule:
    """A few lines each way, at round angles."""
    west, south, east, north = _extent(view)
    round_pole = view.kind == "laea" and east - west >= 360
    lon, lat = np.linspace(west, east, SAMPLES), np.linspace(south, north, SAMPLES)
    found = Graticule([], [])
    for angle in _angles(south, north).tolist():
        if abs(angle) < 90:
            x, y = view.place(lon, np.full(SAMPLES, angle))
            # Round a pole, labels go between two meridians.
            order = np.abs(lon - 30) if round_pole else x
            _add(found, x, y, order, f"{abs(angle):.8g}°{'S' if angle < 0 else 'N' * (angle > 0)}")
    for angle in _angles(west, east):
        x, y = view.place(np.full(SAMPLES, angle), lat)
        unlabelled = abs(angle) == 180 and view.kind == "eqearth"
        if not (round_pole and angle == -180):
            label = "" if unlabelled else f"{angle % 360:.8g}°E"
            _add(found, x, y, np.abs(lat) if round_pole else -y, label)
    return found


def _add(found: Graticule, x: np.ndarray, y: np.ndarray, order: np.ndarray, label: str) -> None:
    on_map = np.flatnonzero(~np.isnan(x))
    if len(on_map) < SAMPLES // 10:
        return
    for run in np.split(on_map, np.flatnonzero(np.diff(on_map) > 1) + 1):
        if len(run) > 1:
            line = shapely.linestrings(x[run], y[run]).simplify(STRAIGHT_WITHIN)
            found.lines.append(tuple(shapely.get_coordinates(line).T))
    at = on_map[order[on_map].argmin()]
    spot = float(np.clip(x[at], 0.05, 0.95)), float(np.clip(y[at], 0.025, 0.975))
    crowded = any(abs(spot[0] - a) < 0.07 and abs(spot[1] - b) < 0.04 for a, b, _ in found.labels)
    if label and not crowded:
        found.labels.append((*spot, label))


def _extent(view: View) -> tuple[float, float, float, float]:
    if view.kind == "eqearth":
        return -180, -90, 180, 90
    if view.is_cap:
        south, north = sorted((view.lat, float(np.copysign(POLAR_LATITUDE, view.lat))))
        return -180, south, 180, north
    left, right, bottom, top = view.bounds
    x, y = np.meshgrid(np.linspace(left, right, 65), np.linspace(bottom, top, 65))
    lon, lat = view.projection(x, y, inverse=True)
    box = extent_of_points(lon[np.isfinite(lon)], lat[np.isfinite(lon)])
    has_south, has_north = ~np.isnan(view.place(np.zeros(2), np.array([-90.0, 90.0]))[0])
    if has_south or has_north:
        return -180, -90 if has_south else box.south, 180, 90 if has_north else box.north
    return box.west, box.south, box.east, box.north


def _angles(low: float, high: float) -> np.ndarray:
    span = high - low
    step = 60 if span > 200 else 30 if span > 100 else round_below(span / 2.5)
    return (np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step).round(8) + 0.0
