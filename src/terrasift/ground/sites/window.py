"""A site's heights on a square grid in metres, tangent to the body at its centre."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from terrasift.ground.flaws.kinds import Flaw
from terrasift.ground.flaws.levelling import Offset, levelled_across_grids
from terrasift.ground.flaws.pixels import columns_with_seams, flaws_in, levelled_in, seams_in
from terrasift.ground.sites.grid import lattice
from terrasift.ground.sites.interpolation import REACH_PX, interpolate
from terrasift.inputs.rasters.mosaic import Mosaic

MAX_SAMPLES_PER_CELL_SIDE = 8
PIXELS_PER_READ = 2**21
# Tiles are compared a little beyond a window, which may hold only a seam's end.
SEAM_REACH_PX = 3 * REACH_PX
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


@dataclass(frozen=True)
class Cut:
    """Sites' ``heights_m`` and the ``flaws`` of their cells, both as (sites, cells, cells).

    ``offsets`` are those that were levelled, each with its site's place in the stack.
    """

    heights_m: np.ndarray
    flaws: np.ndarray
    offsets: list[tuple[int, Offset]]


def cut_windows(
    mosaics: list[Mosaic], window: Window, lon: np.ndarray, lat: np.ndarray
) -> np.ndarray:
    """Heights in metres round each centre: an array of (sites, cells, cells), NaN in gaps.

    Tiles that disagree are levelled, within each window, to the one that covers most of it.
    """
    return cut_sites(mosaics, window, lon, lat, with_flaws=False).heights_m


def cut_sites(
    mosaics: list[Mosaic], window: Window, lon: np.ndarray, lat: np.ndarray, with_flaws: bool = True
) -> Cut:
    """As ``cut_windows``, with what was found wrong in them."""
    shape = len(lon), window.cells, window.cells
    cut = Cut(np.full(shape, np.nan), np.zeros(shape, np.uint8), [])
    grids: dict[int, list[tuple[Mosaic, np.ndarray]]] = defaultdict(list)
    unfinished = np.ones(len(lon), dtype=bool)
    for mosaic in mosaics:
        near = unfinished & (len(mosaics) == 1 or _reaches(mosaic, window, lon, lat))
        wanted = np.flatnonzero(near)
        for group in _neighbours(mosaic, window, lon[wanted], lat[wanted]):
            sites = wanted[group]
            found = _resample(mosaic, window, lon[sites], lat[sites[0]], with_flaws)
            cut.offsets.extend((sites[i], offset) for i, offset in found.offsets)
            if len(mosaics) == 1:
                cut.heights_m[sites] = found.heights_m
                cut.flaws[sites] = found.flaws
                continue
            gaps = np.isnan(cut.heights_m[sites])
            heights = np.where(gaps, found.heights_m, cut.heights_m[sites])
            cut.heights_m[sites] = heights
            cut.flaws[sites] |= found.flaws * gaps
            unfinished[sites] = np.isnan(heights).any(axis=(1, 2))
            adds = (gaps & ~np.isnan(found.heights_m)).any(axis=(1, 2))
            is_shared = unfinished[sites] | ~gaps.all(axis=(1, 2))
            for i in np.flatnonzero(adds & is_shared):
                grids[sites[i]].append((mosaic, found.heights_m[i]))
    for site, parts in grids.items():
        if len(parts) > 1 and (levelled := levelled_across_grids(parts, lon[site], lat[site])):
            cut.heights_m[site] = levelled.heights_m
            cut.flaws[site] |= levelled.on_seam * np.uint8(Flaw.SEAM)
            cut.offsets.extend((site, offset) for offset in levelled.offsets)
    return cut


def _reaches(mosaic: Mosaic, window: Window, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    reach_deg = np.degrees(1000 * window.size_km / window.radius_m)
    return np.any([box.widened(reach_deg).holds(lon, lat) for box in mosaic.extents], axis=0)


def _neighbours(
    mosaic: Mosaic, window: Window, lon: np.ndarray, lat: np.ndarray
) -> Iterator[slice]:
    """Runs of sites side by side in one band, which one small read can serve."""
    if not len(lon):
        return
    most = max(int(PIXELS_PER_READ / (1000 * window.size_km / mosaic.pixel_m) ** 2), 1)
    if mosaic.placement.projected:
        most = min(most, 8)  # A band curves through a projected grid, so its box grows fast.
    spacing = np.degrees(1000 * window.size_km / window.radius_m) / np.cos(np.radians(lat[1:]))
    apart = (np.diff(lat) != 0) | (np.abs(np.diff(lon)) > 3 * spacing)
    for first, last in pairwise([0, *(np.flatnonzero(apart) + 1), len(lon)]):
        for start in range(first, last, most):
            yield slice(start, min(start + most, last))


def _resample(mosaic: Mosaic, window: Window, lon: np.ndarray, lat: float, with_flaws: bool) -> Cut:
    finer = round(window.cell_m / mosaic.pixel_m) if window.averaged else 1
    per_cell = min(max(finer, 1), MAX_SAMPLES_PER_CELL_SIDE)
    east, point_lat = window.positions(lat, per_cell)
    grid = mosaic.placement
    if mosaic.period:
        # Columns run on past the seam, so that one read serves a site that straddles it.
        rows, columns = grid.pixels(lon[:1], point_lat)
        columns = columns + (lon[:, None, None] - lon[0] + east) / grid.step_x
    else:
        rows, columns = grid.pixels(*np.broadcast_arrays(lon[:, None, None] + east, point_lat))
    down, across = _reach(mosaic, rows, columns)
    patch = mosaic.read(down, across)
    in_patch = np.broadcast_to(rows - down.start, columns.shape).copy(), columns - across.start
    heights = interpolate(patch, *in_patch)
    flaws = np.zeros(heights.shape, np.uint8)
    if with_flaws and (marked := flaws_in(mosaic, down, across)) is not None:
        flaws = _nearest(marked, *in_patch)
    near_seams = _near_seams(mosaic, rows, columns) if seams_in(mosaic, down, across) else []
    rows = np.broadcast_to(rows, columns.shape)
    offsets = []
    for site in near_seams:
        down, across = _reach(mosaic, rows[site], columns[site], SEAM_REACH_PX)
        if levelled := levelled_in(mosaic, down, across):
            at = rows[site] - down.start, columns[site] - across.start
            heights[site] = interpolate(levelled.heights_m, *at)
            if (on_seam := _nearest(levelled.on_seam, *at)).any():
                flaws[site] |= on_seam * np.uint8(Flaw.SEAM)
                offsets += [(site, offset) for offset in levelled.offsets]
    if per_cell == 1:
        return Cut(heights, flaws, offsets)
    blocks = flaws.reshape(-1, window.cells, per_cell, window.cells, per_cell)
    flaws = np.bitwise_or.reduce(blocks, axis=(2, 4)) if flaws.any() else blocks[:, :, 0, :, 0]
    return Cut(_cell_means(heights, window.cells, per_cell), flaws, offsets)


def _near_seams(mosaic: Mosaic, rows: np.ndarray, columns: np.ndarray) -> list[int]:
    """The sites of a run that may need levelling."""
    west = np.fmin.reduce(columns, axis=(1, 2)) - SEAM_REACH_PX - 1
    east = np.fmax.reduce(columns, axis=(1, 2)) + SEAM_REACH_PX + 2
    is_near = np.zeros(len(columns), dtype=bool)
    for stretch in columns_with_seams(mosaic, *_reach(mosaic, rows, columns, SEAM_REACH_PX)):
        is_near |= (west < stretch.stop) & (east > stretch.start)
    return np.flatnonzero(is_near).tolist()


def _nearest(patch: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The pixel under each position, or 0 outside the patch."""
    height, width = patch.shape
    # Unlike clip, these take a position that is NaN to the border too.
    row = np.fmin(np.fmax(np.rint(rows), -1), height)
    column = np.fmin(np.fmax(np.rint(columns), -1), width)
    bordered = np.zeros((height + 2, width + 2), patch.dtype)
    bordered[1:-1, 1:-1] = patch
    return bordered.take(((row + 1) * (width + 2) + column + 1).astype(np.intp))


def _reach(
    mosaic: Mosaic, rows: np.ndarray, columns: np.ndarray, beyond_px: int = REACH_PX
) -> tuple[range, range]:
    if not mosaic.period:
        near = mosaic.spans(rows, columns)
        if not near.any():
            return range(0), range(0)
        rows, columns = rows[near], columns[near]
    down, across = (
        range(int(np.floor(axis.min())) - beyond_px, int(np.floor(axis.max())) + beyond_px + 2)
        for axis in (rows, columns)
    )
    return down, across


def _cell_means(samples: np.ndarray, cells: int, per_cell: int) -> np.ndarray:
    blocks = samples.reshape(-1, cells, per_cell, cells, per_cell)
    valid = (~np.isnan(blocks)).sum(axis=(2, 4))
    return np.nansum(blocks, axis=(2, 4)) / np.where(2 * valid > per_cell**2, valid, np.nan)
