"""Polygons that do not overlap, filled into a window of pixels.

rasterio takes each polygon through GeoJSON for every window, which costs more than a whole stroke
may. Here the edges stay in arrays: each adds its polygon's value where it crosses a row of pixels,
or takes it away, and a running sum along the row gives the rest.
"""

from dataclasses import dataclass

import numpy as np
import shapely

from terrasift.ground.parcels.runs import counted_from
from terrasift.mapping.live.planes import CYLINDER, Window, on_plane

# An edge that is straight in degrees is curved on the other planes.
LONGEST_EDGE_DEG = 0.5


@dataclass(frozen=True)
class Outlines:
    """The corners of all rings. ``steps`` is the value left of the edge from each, or 0."""

    lon: np.ndarray
    lat: np.ndarray
    steps: np.ndarray

    @classmethod
    def of(cls, shapes: np.ndarray, values: np.ndarray) -> "Outlines":
        """From polygons within one turn of longitude, and a value from 0 to 255 for each."""
        parts, owners = shapely.get_parts(np.array(shapes), return_index=True)
        rings, part = shapely.get_rings(shapely.orient_polygons(parts), return_index=True)
        rings = shapely.segmentize(rings, LONGEST_EDGE_DEG)
        corners, ring = shapely.get_coordinates(rings, return_index=True)
        steps = np.where(np.diff(ring, append=-1) == 0, values[owners[part[ring]]], 0)
        lon, lat = np.ascontiguousarray(corners.T)
        return cls(lon, lat, steps.astype(np.uint8))

    def filled(self, window: Window) -> np.ndarray:
        """The value at the centre of each pixel, or 0."""
        x, y = on_plane(window.plane, self.lon, self.lat)
        across, down = (x - window.left) / window.pixel - 0.5, (window.top - y) / window.pixel - 0.5
        first_row = np.ceil(down).clip(0, window.height).astype(np.int32)
        counts = np.diff(first_row)
        edges = np.flatnonzero((counts != 0) & (self.steps[:-1] != 0))
        lengths = np.abs(counts[edges])
        rows = counted_from(np.minimum(first_row[edges], first_row[edges + 1]), lengths)
        edges = np.repeat(edges, lengths)
        share = (rows - down[edges]) / (down[edges + 1] - down[edges])
        columns = across[edges] + share * (across[edges + 1] - across[edges])
        # Bytes wrap round, and so still cancel.
        steps = np.where(counts[edges] > 0, self.steps[edges], -self.steps[edges])
        changes = np.zeros((window.height, window.width + 1), np.uint8)
        for shift in self._turns(window, across):
            at = np.ceil(columns + shift).clip(0, window.width).astype(int)
            np.add.at(changes.reshape(-1), rows * (window.width + 1) + at, steps)
        return changes[:, :-1].cumsum(axis=1, dtype=np.uint8)

    def _turns(self, window: Window, across: np.ndarray) -> np.ndarray:
        """The shifts, in pixels, at which the polygons are in view."""
        if window.plane.kind != CYLINDER or not len(across):
            return np.zeros(1)
        turn = 2 * np.pi / window.pixel
        first, last = np.ceil(-across.max() / turn), np.floor((window.width - across.min()) / turn)
        return turn * np.arange(first - 1, last + 1)
