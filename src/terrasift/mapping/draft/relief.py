"""What the heights show at each cell of an equal-area grid, and in the ground round it.

Averages are taken on the grid itself, with ever wider steps (the à trous scheme), so that the poles
and the seam are like any other ground.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from terrasift.ground.sites.grid import SiteGrid
from terrasift.inputs.coordinates import directions
from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.overview import coarse_heights

# Each average reaches twice as far as the one before.
STEPS = (1, 2, 4, 8)
# How much each descriptor counts in a draft. The first few of the ground round a cell are mostly
# the DEM's noise, or single gullies.
WEIGHTS = np.array([1, *[0.1] * 4, *[1] * 8])


@dataclass(frozen=True)
class Lattice:
    """Some ``cells`` of a grid, as rising ids."""

    grid: SiteGrid
    cells: np.ndarray

    @cached_property
    def band(self) -> np.ndarray:
        """Of each cell."""
        return self.grid.band_of(self.cells)

    @cached_property
    def centres(self) -> tuple[np.ndarray, np.ndarray]:
        """Longitudes and latitudes."""
        return self.grid.longitudes(self.cells, self.band), self.grid.latitudes[self.band]

    def neighbours(self) -> np.ndarray:
        """Pairs of rows that touch, each once."""
        own = np.arange(len(self.cells), dtype=np.int32)
        others = [self._along(1), *(rows for rows, _ in self._across(1))]
        pairs = np.vstack([np.column_stack([own, rows]) for rows in others])
        return pairs[pairs[:, 0] != pairs[:, 1]]

    def averaged(self, values: np.ndarray, step: int) -> np.ndarray:
        """By a 1-2-1 filter each way. A cell stands in for any neighbour that is missing."""
        own = np.arange(len(self.cells), dtype=np.int32), np.full(len(self.cells), 2)
        along = [(self._along(way), np.ones(len(self.cells))) for way in (step, -step)]
        for others in (along, self._across(step) + self._across(-step)):
            rows, weights = (np.column_stack(each) for each in zip(own, *others, strict=True))
            starts = np.arange(0, rows.size + 1, rows.shape[1])
            shares = weights.astype(np.float32).ravel() / 4
            values = csr_array((shares, rows.ravel(), starts), (len(rows),) * 2) @ values
        return values

    def _along(self, step: int) -> np.ndarray:
        return self._rows(self.band, self.cells - self.grid.starts[self.band] + step)

    def _across(self, step: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """The two cells on either side of the meridian, so many bands south, and their shares."""
        band = (self.band + step).clip(0, len(self.grid.counts) - 1)
        place = self.centres[0] / 360 * self.grid.counts[band] - 0.5
        before = np.floor(place).astype(np.int64)
        share = place - before
        return [(self._rows(band, before), 1 - share), (self._rows(band, before + 1), share)]

    def _rows(self, band: np.ndarray, place: np.ndarray) -> np.ndarray:
        wanted = self.grid.starts[band] + place % self.grid.counts[band]
        rows = np.searchsorted(self.cells, wanted).clip(max=len(wanted) - 1)
        return np.where(self.cells[rows] == wanted, rows, np.arange(len(rows))).astype(np.int32)


def measure_relief(tiles: list[Tile], lattice: Lattice) -> tuple[np.ndarray, np.ndarray]:
    """Descriptors by cell, and the strike: a vector along the grain, as long as that is plain.

    The descriptors are the height, and the slope, relative height and roughness at each scale.
    """
    height, east, north = _height_and_rise(tiles, lattice)
    slope = np.hypot(east, north)
    level = float(np.median(slope)) / 4 or float(slope.mean()) or 1.0
    columns = [height, np.log(slope + level)]
    # Weighed by the slope and not its square, so that one cliff does not set the grain round it.
    tensor = np.array([east**2 - north**2, 2 * east * north, slope**2]) / (slope + level)
    means = np.column_stack([height, slope, np.zeros_like(slope), *tensor])
    for step in STEPS:
        means = lattice.averaged(means, step)
        above = height - means[:, 0]
        columns.append(np.arcsinh(above / (2 * np.median(np.abs(above)) or 1)))
        columns.append(np.log(means[:, 1] + level))
        if step == STEPS[0]:
            means[:, 2] = np.abs(above)
        else:
            columns.append(np.log(means[:, 2] + level / 4))
    return np.column_stack(columns), _strike(*lattice.centres, means[:, 3:])


def _height_and_rise(tiles: list[Tile], lattice: Lattice) -> tuple[np.ndarray, ...]:
    """Above the median, and across each cell to the east and to the north, in metres."""
    lon, lat = lattice.centres
    half = lattice.grid.size_deg / 2
    wide = half / np.cos(np.radians(np.minimum(np.abs(lat), 90 - half)))
    lons = np.stack([lon, lon + wide, lon - wide, lon, lon])
    lats = np.stack([lat, lat, lat, lat + half, lat - half]).clip(-90, 90)
    heights = coarse_heights(tiles, lons, lats, 500 * lattice.grid.size_km)
    known = heights[np.isfinite(heights)]
    heights -= np.median(known) if len(known) else 0
    here, east, west, north, south = heights
    found = np.stack([here, east - west, north - south])
    is_whole = np.isfinite(found).all(axis=0)
    if is_whole.all() or not is_whole.any():
        return tuple(np.nan_to_num(found))
    # A cell at an edge or a gap takes what it lacks from the nearest whole one. Any constant would
    # make a cliff there.
    points = directions(lon, lat)
    nearest = KDTree(points[is_whole], balanced_tree=False).query(points[~is_whole])[1]
    own = found[:, ~is_whole]
    found[:, ~is_whole] = np.where(np.isnan(own), found[:, is_whole][:, nearest], own)
    return tuple(found)


def _strike(lon: np.ndarray, lat: np.ndarray, tensor: np.ndarray) -> np.ndarray:
    """From the structure tensor: at right angles to the way in which the ground mostly slopes."""
    along, askew, total = tensor.T
    bearing = (np.arctan2(askew, along) + np.float32(np.pi)) / 2
    plainness = np.hypot(along, askew) / np.maximum(total, 1e-30)
    lon, lat = np.radians(lon).astype(np.float32), np.radians(lat).astype(np.float32)
    east = np.stack([-np.sin(lon), np.cos(lon), np.zeros_like(lon)])
    north = np.stack([-np.sin(lat) * np.cos(lon), -np.sin(lat) * np.sin(lon), np.cos(lat)])
    return (np.sqrt(plainness) * (np.cos(bearing) * east + np.sin(bearing) * north)).T
