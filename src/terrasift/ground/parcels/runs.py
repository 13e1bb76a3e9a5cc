"""Which parcel holds each cell, as runs of cells along the bands of a fine grid."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, csr_array

from terrasift.ground.sites.footprints import Cells
from terrasift.ground.sites.grid import SiteGrid

RUNS_PER_PASS = 2**18


@dataclass(frozen=True)
class Runs:
    """``length`` cells of ``grid``, eastward from the id ``first``, lie in the row ``parcel``.

    The grid is built as that of the sites is, so its cells have equal areas and cover the poles.
    Runs are in the order of their ids, and none leaves its band or crosses longitude 0.
    """

    grid: SiteGrid
    first: np.ndarray
    length: np.ndarray
    parcel: np.ndarray

    @classmethod
    def of_cells(cls, grid: SiteGrid, cells: np.ndarray, parcel: np.ndarray) -> "Runs":
        """From the parcel of each of ``cells``: ids, in order."""
        return cls(grid, cells, np.ones(len(cells), np.int32), parcel).joined()

    def joined(self) -> "Runs":
        """The same ground, with the runs of one parcel that touch made one."""
        is_first = np.ones(len(self.first), bool)
        is_first[1:] = (np.diff(self.first) != self.length[:-1]) | (np.diff(self.parcel) != 0)
        is_first[1:] |= np.diff(self.grid.band_of(self.first)) != 0
        starts = np.flatnonzero(is_first)
        length = np.add.reduceat(self.length, starts, dtype=np.int32)
        return Runs(self.grid, self.first[starts], length, self.parcel[starts])

    def rows_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The row of the parcel that holds each point, or -1."""
        cell = self.grid.site_at(lon, lat)
        run = np.searchsorted(self.first, cell, side="right") - 1
        is_held = (run >= 0) & (cell - self.first[run] < self.length[run])
        return np.where(is_held, self.parcel[run], -1)

    def bounds(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """West, south, east and north edges of each run, in 0..360 E."""
        west, south, _, north = self.grid.bounds(self.first)
        return west, south, self.grid.bounds(self.first + self.length - 1)[2], north

    def cells(self, part: slice = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """The id and the parcel of every cell, or of those in ``part`` of the runs."""
        length = self.length[part]
        return counted_from(self.first[part], length), np.repeat(self.parcel[part], length)

    def overlap_km2(self, sites: Cells) -> csr_array:
        """The area that each parcel shares with each site, as (parcels, sites)."""
        shape = (int(self.parcel.max()) + 1, len(sites.sites))
        total = csr_array(shape)
        for start in range(0, len(self.first), RUNS_PER_PASS):
            cells, parcel = self.cells(slice(start, start + RUNS_PER_PASS))
            site = sites.rows_at(*self.grid.centres(cells))
            pairs = parcel[site >= 0], site[site >= 0]
            total += coo_array((np.ones(len(pairs[0])), pairs), shape).tocsr()
        return total * self.grid.area_km2


def counted_from(first: np.ndarray, length: np.ndarray) -> np.ndarray:
    """``length`` whole numbers upward from each of ``first``, end to end."""
    return np.arange(length.sum()) + np.repeat(first - length.cumsum() + length, length)
