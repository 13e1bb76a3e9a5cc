"""Contacts as lines, traced on the map itself and not along the edges of sites."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shapely
from pyproj import Geod

from terrasift.ground.sites.footprints import Cells

PIXELS_PER_SITE, SITES_PER_PASS, PIXELS_PER_PASS = 8, 4096, 2**18
# Just over the height of a step, so that a staircase of pixels becomes the line that it stands for.
STRAIGHTENED_PX = 1.01
LONGEST_EDGE_PX = 8


@dataclass(frozen=True)
class Trace:
    """The contact of two units. Each of its ``points`` is a longitude and latitude on a line.

    ``lines`` numbers the line of each point. Each has the ``first`` unit on its left, and none
    crosses longitude 0 or 180.
    """

    first: int
    second: int
    length_km: float
    points: np.ndarray
    lines: np.ndarray


def trace_contacts(
    ground: Cells, near: np.ndarray, units_at: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> list[Trace]:
    """Every contact within the sites of rows ``near``, on pixels an eighth of a site wide."""
    if not len(near):
        return []
    step_y = ground.size_deg / PIXELS_PER_SITE
    widest = max(np.cos(np.radians(np.abs(ground.lat[near]).min())), np.radians(ground.size_deg))
    width = 2 * int(np.ceil(180 * widest / step_y))
    steps = np.array([360 / width, 180 / np.ceil(180 / step_y)])
    parts = np.array_split(ground.sites[near], len(near) // SITES_PER_PASS + 1)
    pixels = np.concatenate([_pixels(ground, sites, steps, width) for sites in parts])
    pixels.sort()
    codes = np.empty(len(pixels), np.int32)
    for start in range(0, len(pixels), PIXELS_PER_PASS):
        row, column = np.divmod(pixels[start : start + PIXELS_PER_PASS], width)
        centres = (column + 0.5) * steps[0], (row + 0.5) * steps[1] - 90
        codes[start : start + PIXELS_PER_PASS] = units_at(*centres)
    edges, sides = _edges(pixels, codes, width)
    kinds, which = np.unique(sides.astype(np.int64) @ (2**32, 1), return_inverse=True)
    sphere, traces = Geod(a=ground.grid.radius_m / 1000, f=0), []
    for i, kind in enumerate(kinds.tolist()):
        own, (first, second) = edges[which == i], divmod(kind, 2**32)
        halves = (
            own[is_east == (own[:, :, 0].min(axis=1) < width / 2)] for is_east in (True, False)
        )
        merged = [
            shapely.line_merge(shapely.multilinestrings(half), directed=True)
            for half in halves
            if len(half)
        ]
        lines = shapely.segmentize(
            shapely.simplify(shapely.get_parts(merged), STRAIGHTENED_PX), LONGEST_EDGE_PX
        )
        points, owners = shapely.get_coordinates(lines, return_index=True)
        points = points * steps - (0, 90)
        lengths = np.array(sphere.line_lengths(*points.T))[np.diff(owners) == 0]
        traces.append(Trace(first, second, float(lengths.sum()), points, owners))
    return traces


def _pixels(ground: Cells, sites: np.ndarray, steps: np.ndarray, width: int) -> np.ndarray:
    """Row times ``width`` plus column, of each pixel that is centred in these sites."""
    west, south, east, north = ground.grid.bounds(sites)
    left, right = (np.ceil(edge / steps[0] - 0.5).astype(np.int64) for edge in (west, east))
    low, high = (np.ceil((edge + 90) / steps[1] - 0.5).astype(np.int64) for edge in (south, north))
    counts = (right - left) * (high - low)
    site = np.repeat(np.arange(len(sites)), counts)
    row, column = np.divmod(
        np.arange(len(site)) - (counts.cumsum() - counts)[site], (right - left)[site]
    )
    return (low[site] + row) * width + left[site] + column


def _edges(pixels: np.ndarray, codes: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The sides between pixels of two units, as (sides, 2, 2) corners, and those units.

    Each side runs with the lower of its units on the left.
    """
    edges, sides = [], []
    for corners in ([(1, 0), (1, 1)], [(1, 1), (0, 1)]):
        for start in range(0, len(pixels), PIXELS_PER_PASS):
            own = slice(start, start + PIXELS_PER_PASS)
            row, column = np.divmod(pixels[own], width)
            beyond = pixels[own] + width if corners[0][1] else row * width + (column + 1) % width
            other = np.minimum(np.searchsorted(pixels, beyond), len(pixels) - 1)
            low, high = np.minimum(codes[own], codes[other]), np.maximum(codes[own], codes[other])
            kept = (pixels[other] == beyond) & (low >= 0) & (low != high)
            ends = np.column_stack([column[kept], row[kept]])[:, None] + corners
            is_on_left = (codes[own] == low)[kept, None, None]
            edges.append(np.where(is_on_left, ends, ends[:, ::-1]))
            sides.append(np.column_stack([low[kept], high[kept]]))
    return np.concatenate(edges).astype(float), np.concatenate(sides)
