"""The ground that each site covers: a cell of the grid, or a square round a listed place."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from terrasift.ground.sites.grid import SiteGrid
from terrasift.inputs.coordinates import directions


@dataclass(frozen=True)
class Cells:
    """Cells of ``grid``, whose ids ``sites`` are in order."""

    lon: np.ndarray
    lat: np.ndarray
    grid: SiteGrid
    sites: np.ndarray

    @property
    def size_deg(self) -> float:
        """A site's width as an arc."""
        return self.grid.size_deg

    def rows_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The row of the site that holds each point, or -1."""
        here = self.grid.site_at(lon, lat)
        rows = np.minimum(np.searchsorted(self.sites, here), len(self.sites) - 1)
        return np.where(self.sites[rows] == here, rows, -1)

    def holding(self, lon: np.ndarray, lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair of a site's row and a point in it."""
        rows = self.rows_at(lon, lat)
        return rows[rows >= 0], np.flatnonzero(rows >= 0)

    def at_least(self, size_deg: float) -> "Cells":
        """Cells tile the ground, so they are never drawn larger than they are."""
        return self


@dataclass(frozen=True)
class Squares:
    """Squares with north up. Where two overlap, a point belongs to the nearer centre."""

    lon: np.ndarray
    lat: np.ndarray
    size_deg: float

    @classmethod
    def spaced(cls, lon: np.ndarray, lat: np.ndarray) -> "Squares":
        """Marks for points that have no size: as wide as their usual spacing, within reason."""
        points = np.unique(directions(lon, lat), axis=0)
        if len(points) < 2:
            return cls(lon, lat, 0.1)
        spacing = np.median(KDTree(points).query(points, 2)[0][:, 1])
        return cls(lon, lat, float(np.degrees(min(spacing, np.ptp(points, axis=0).max() / 30))))

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(directions(self.lon, self.lat))

    def rows_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The row of the site that holds each point, or -1."""
        half, points = np.radians(self.size_deg) / 2, directions(lon, lat)
        chord, rows = self._tree.query(points, distance_upper_bound=1.5 * half)
        near = np.isfinite(chord)
        near[near] = self._is_within(rows[near], points[near])
        return np.where(near, rows, -1)

    def holding(self, lon: np.ndarray, lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair of a site's row and a point in it. A point may be in several."""
        points, reach = directions(lon, lat), 0.75 * np.radians(self.size_deg)
        near = self._tree.sparse_distance_matrix(KDTree(points), reach, output_type="ndarray")
        near = near[self._is_within(near["i"], points[near["j"]])]
        return near["i"], near["j"]

    def _is_within(self, rows: np.ndarray, points: np.ndarray) -> np.ndarray:
        east, north = self.lon[rows], self.lat[rows]
        axes = directions(east + 90, np.zeros(len(east))), directions(east, north + 90)
        offsets = [np.abs((points * axis).sum(axis=-1)) for axis in axes]
        return np.maximum(*offsets) <= np.sin(np.radians(self.size_deg) / 2)

    def at_least(self, size_deg: float) -> "Squares":
        """The same places, large enough to be seen on a map."""
        return replace(self, size_deg=max(self.size_deg, size_deg))


Footprints = Cells | Squares
