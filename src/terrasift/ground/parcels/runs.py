"""Which parcel holds each cell, as runs of cells along the bands of a fine grid."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, csr_array

from terrasift.ground.sites.footprints import Cells
from terrasift.ground.sites.grid import SiteGrid
from terrasift.inputs.coordinates import directions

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
        first_in_band = np.searchsorted(self.first, self.grid.starts)
        is_first[first_in_band[first_in_band < len(is_first)]] = True
        starts = np.flatnonzero(is_first)
        length = np.add.reduceat(self.length, starts, dtype=np.int32)
        return Runs(self.grid, self.first[starts], length, self.parcel[starts])

    def rows_at(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The row of the parcel that holds each point, or -1."""
        cell = self.grid.site_at(lon, lat)
        run = np.searchsorted(self.first, cell, side="right") - 1
        is_held = (run >= 0) & (cell - self.first[run] < self.length[run])
        return np.where(is_held, self.parcel[run], -1)

    def labels_along(self, band: int, labels: np.ndarray) -> np.ndarray:
        """The label of the parcel at every cell of a band, eastward from longitude 0, or -1."""
        start, stop = self.grid.starts[band : band + 2]
        runs = slice(*np.searchsorted(self.first, [start, stop]))
        # The band is a gap, a run, a gap, and so on. Most gaps have no length.
        ends = np.empty(2 * (runs.stop - runs.start) + 2, np.int64)
        ends[0] = start
        ends[1:-1:2] = self.first[runs]
        ends[2:-1:2] = self.first[runs] + self.length[runs]
        ends[-1] = stop
        own = np.full(len(ends) - 1, -1, np.int32)
        own[1::2] = labels[self.parcel[runs]]
        return np.repeat(own, np.diff(ends))

    def bounds(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """West, south, east and north edges of each run, in 0..360 E."""
        west, south, _, north = self.grid.bounds(self.first)
        return west, south, self.grid.bounds(self.first + self.length - 1)[2], north

    def cells(self, part: slice = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """The id and the parcel of every cell, or of those in ``part`` of the runs."""
        length = self.length[part]
        return counted_from(self.first[part], length), np.repeat(self.parcel[part], length)

    def inner_points(self) -> tuple[np.ndarray, np.ndarray]:
        """Each parcel's centroid or, if that lies outside it, the middle of its longest run."""
        count = int(self.parcel.max()) + 1
        total = np.zeros((3, count))
        for part in self._passes():
            lon, lat = self.grid.centres(self.first[part] + (self.length[part] - 1) / 2)
            for axis, values in zip(total, directions(lon, lat).T, strict=True):
                axis += np.bincount(self.parcel[part], values * self.length[part], count)
        x, y, z = total
        lon, lat = np.degrees(np.arctan2(y, x)) % 360, np.degrees(np.arctan2(z, np.hypot(x, y)))
        # A cell's centre, so that the point stays inside when it is rounded.
        lon, lat = self.grid.centres(self.grid.site_at(lon, lat))
        runs = np.flatnonzero((self.rows_at(lon, lat) != np.arange(count))[self.parcel])
        runs = runs[np.lexsort((self.length[runs], self.parcel[runs]))]
        longest = runs[np.diff(self.parcel[runs], append=count) > 0]
        middles = self.grid.centres(self.first[longest] + self.length[longest] // 2)
        lon[self.parcel[longest]], lat[self.parcel[longest]] = middles
        return lon, lat

    def overlap_km2(self, sites: Cells) -> csr_array:
        """The area that each parcel shares with each site, as (parcels, sites).

        A band of cells counts in the band of sites that holds its middle.
        """
        shape, grid = (int(self.parcel.max()) + 1, len(sites.sites)), sites.grid
        latitudes = self.grid.latitudes
        site_band = grid.band_of(grid.site_at(np.zeros(len(latitudes)), latitudes))
        total = csr_array(shape)
        for part in self._passes():
            first, length = self.first[part], self.length[part]
            band = self.grid.band_of(first)
            over = site_band[band]
            sites_a_cell = grid.counts[over] / self.grid.counts[band]
            west = (first - self.grid.starts[band]) * sites_a_cell
            east = np.minimum(west + length * sites_a_cell, grid.counts[over])
            crossed = (np.ceil(east) - np.floor(west)).astype(int)
            run, place = np.repeat(np.arange(len(first)), crossed), counted_from(west // 1, crossed)
            width = np.minimum(east[run], place + 1) - np.maximum(west[run], place)
            ids = grid.starts[over[run]] + place.astype(int)
            site = np.searchsorted(sites.sites, ids).clip(max=shape[1] - 1)
            held = (sites.sites[site] == ids) & (width > 1e-6)
            pairs = self.parcel[part][run[held]], site[held].astype(np.int32)
            total += coo_array(((width / sites_a_cell[run])[held], pairs), shape).tocsr()
        return total * self.grid.area_km2

    def _passes(self) -> list[slice]:
        return [slice(i, i + RUNS_PER_PASS) for i in range(0, len(self.first), RUNS_PER_PASS)]


def counted_from(first: np.ndarray, length: np.ndarray) -> np.ndarray:
    """``length`` whole numbers upward from each of ``first``, end to end."""
    return np.arange(length.sum()) + np.repeat(first - length.cumsum() + length, length)
