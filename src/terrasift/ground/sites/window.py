"""A site's heights on a square grid in metres, tangent to the body at its centre."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from terrasift.ground.sites.grid import lattice
from terrasift.ground.sites.interpolation import REACH_PX, interpolate
from terrasift.inputs.rasters.mosaic import Mosaic

MAX_SAMPLES_PER_CELL_SIDE = 8
PIXELS_PER_READ = 2**21
SURROUNDINGS_SITES, SURROUNDINGS_CELLS = 3, 36


@dataclass(frozen=True)
class Window:
    """``cells`` by ``cells`` heights, north up, on an azimuthal equidistant grid.

    Where pixels are finer than cells, an ``averaged`` window holds their means, as a coarser DEM
    of the same ground would. Otherwise it holds spot heights.
    """

    radius_m: float
    size_km: float
    cells: int
    averaged: bool = True

    @property
    def cell_m(self) -> float:
        """The spacing of the grid."""
        return 1000 * self.size_km / self.cells

    def surroundings(self) -> "Window":
        """A coarse window three times as wide, of which this one is the middle ninth."""
        return Window(self.radius_m, SURROUNDINGS_SITES * self.size_km, SURROUNDINGS_CELLS, False)

    def positions(self, centre_lat: float, per_cell: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Longitude east of the centre, and latitude, of ``per_cell`` squared points a cell."""
        count = self.cells * per_cell
        steps = (np.arange(count) - (count - 1) / 2) * self.cell_m / per_cell / self.radius_m
        return _offset(centre_lat, steps[None, :], -steps[:, None])

    def sample_points(
        self, lon: np.ndarray, lat: np.ndarray, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """``count`` evenly spread points in the window round each centre: (sites, count)."""
        east, north = (np.array(lattice(count)) - 0.5) * 1000 * self.size_km / self.radius_m
        along, point_lat = _offset(lat[:, None], east, north)
        return lon[:, None] + along, point_lat


def _offset(
    centre_lat: float | np.ndarray, east: np.ndarray, north: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """From arcs east and north on the grid, in radians, to longitude difference and latitude."""
    arc = np.hypot(east, north)
    along, sideways = np.cos(arc), np.sinc(arc / np.pi)
    sine, cosine = np.sin(np.radians(centre_lat)), np.cos(np.radians(centre_lat))
    x, y = along * cosine - sideways * north * sine, sideways * east
    z = along * sine + sideways * north * cosine
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def cut_windows(
    mosaics: list[Mosaic], window: Window, lon: np.ndarray, lat: np.ndarray
) -> np.ndarray:
    """Heights in metres round each centre: an array of (sites, cells, cells), NaN in gaps."""
    heights = np.full((len(lon), window.cells, window.cells), np.nan)
    for mosaic in mosaics:
        for group in _neighbours(mosaic, window, lon, lat):
            if (gaps := np.isnan(heights[group])).any():
                found = _resample(mosaic, window, lon[group], lat[group.start])
                np.copyto(heights[group], found, where=gaps)
    return heights


def _neighbours(
    mosaic: Mosaic, window: Window, lon: np.ndarray, lat: np.ndarray
) -> Iterator[slice]:
    """Runs of sites side by side in one band, which one small read can serve."""
    most = max(int(PIXELS_PER_READ / (1000 * window.size_km / mosaic.pixel_m) ** 2), 1)
    if mosaic.placement.projected:
        most = min(most, 8)  # A band curves through a projected grid, so its box grows fast.
    spacing = np.degrees(1000 * window.size_km / window.radius_m) / np.cos(np.radians(lat[1:]))
    apart = (np.diff(lat) != 0) | (np.abs(np.diff(lon)) > 3 * spacing)
    for first, last in pairwise([0, *(np.flatnonzero(apart) + 1), len(lon)]):
        for start in range(first, last, most):
            yield slice(start, min(start + most, last))


def _resample(mosaic: Mosaic, window: Window, lon: np.ndarray, lat: float) -> np.ndarray:
    finer = round(window.cell_m / mosaic.pixel_m) if window.averaged else 1
    per_cell = min(max(finer, 1), MAX_SAMPLES_PER_CELL_SIDE)
    east, point_lat = window.positions(lat, per_cell)
    grid = mosaic.placement
    if mosaic.period:
        # Columns run on past the seam, so that one read serves a site that straddles it.
        rows, columns = grid.pixels(lon[:1], point_lat)
        columns = columns + (lon[:, None, None] - lon[0] + east) / grid.step_x
        rows = np.broadcast_to(rows, columns.shape)
    else:
        rows, columns = grid.pixels(*np.broadcast_arrays(lon[:, None, None] + east, point_lat))
    down, across = _reach(mosaic, rows, columns)
    patch = mosaic.read(down, across)
    heights = interpolate(patch, rows - down.start, columns - across.start)
    return heights if per_cell == 1 else _cell_means(heights, window.cells, per_cell)


def _reach(mosaic: Mosaic, rows: np.ndarray, columns: np.ndarray) -> tuple[range, range]:
    if not mosaic.period:
        near = np.zeros(rows.shape, dtype=bool)
        for member in mosaic.members:
            size = member.tile.placement
            near |= (np.abs(rows - member.row - size.height / 2) < size.height / 2 + 1) & (
                np.abs(columns - member.column - size.width / 2) < size.width / 2 + 1
            )
        if not near.any():
            return range(0), range(0)
        rows, columns = rows[near], columns[near]
    down, across = (
        range(int(np.floor(axis.min())) - REACH_PX, int(np.floor(axis.max())) + REACH_PX + 2)
        for axis in (rows, columns)
    )
    return down, across


def _cell_means(samples: np.ndarray, cells: int, per_cell: int) -> np.ndarray:
    blocks = samples.reshape(-1, cells, per_cell, cells, per_cell)
    valid = (~np.isnan(blocks)).sum(axis=(2, 4))
    return np.nansum(blocks, axis=(2, 4)) / np.where(2 * valid > per_cell**2, valid, np.nan)
