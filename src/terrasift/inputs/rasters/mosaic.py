"""Tiles that share a pixel grid, read as one raster across their edges, the seam and the poles."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import rasterio
from rasterio.io import DatasetReader

from terrasift.inputs.coordinates import projection
from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.raster import ALIGNMENT_PX, Placement, open_raster

if TYPE_CHECKING:
    from terrasift.inputs.maps.mask import Mask

GDAL_CACHE_BYTES = 128 * 2**20
_extent = cache(Placement.extent)


@dataclass(frozen=True)
class Member:
    """An open tile, and the mosaic row and column of its first pixel."""

    tile: Tile
    dataset: DatasetReader
    row: int
    column: int


@dataclass(frozen=True)
class Mosaic:
    """An unbounded raster on the grid of its first tile. Where tiles overlap, the earlier wins."""

    placement: Placement
    pixel_m: float
    members: list[Member]
    mask: "Mask | None"

    @property
    def period(self) -> int:
        """Columns in a turn of the body; 0 if the grid does not repeat."""
        turn = 360 / self.placement.step_x
        return round(turn) if not self.placement.projected and _is_whole(turn) else 0

    def read(self, rows: range, columns: range) -> np.ndarray:
        """Heights in metres, NaN where no tile has one."""
        heights = self._read_tiles(rows, columns)
        if not self.period or self.period % 2:
            return heights
        # Past a pole the meridian runs back down the far side of the body.
        for pole, outward in ((90, -1), (-90, 1)):
            twice_row = 2 * ((self.placement.top - pole) / self.placement.step_y - 0.5)
            beyond = np.flatnonzero((2 * np.array(rows) - twice_row) * outward > ALIGNMENT_PX)
            if beyond.size and _is_whole(twice_row):
                last = round(twice_row) - rows[beyond[0]]
                half = self.period // 2
                heights[beyond] = self._read_tiles(
                    range(last - beyond.size + 1, last + 1),
                    range(columns.start + half, columns.stop + half),
                )[::-1]
        return heights

    def _read_tiles(self, rows: range, columns: range) -> np.ndarray:
        heights = np.full((len(rows), len(columns)), np.nan)
        for member in self.members:
            size = member.tile.placement
            down = _within(rows, member.row, size.height)
            for start in self._repeats(member, columns):
                across = _within(columns, start, size.width)
                if down and across:
                    top = member.row + down.start - rows.start
                    left = start + across.start - columns.start
                    target = heights[top : top + len(down), left : left + len(across)]
                    found = member.tile.heights_m(member.dataset, down, across)
                    if self.mask:
                        found[self.mask.covers(*size.centres(down, across))] = np.nan
                    np.copyto(target, found, where=np.isnan(target))
        return heights

    def _repeats(self, member: Member, columns: range) -> range:
        if not self.period:
            return range(member.column, member.column + 1)
        turns = (columns.start - member.column - member.tile.placement.width) // self.period
        return range(member.column + turns * self.period, columns.stop, self.period)


@contextmanager
def open_mosaics(tiles: list[Tile], mask: "Mask | None" = None) -> Iterator[list[Mosaic]]:
    """The tiles grouped by pixel grid, in order of precedence: finest first, then as listed."""
    mosaics: list[Mosaic] = []
    with ExitStack() as stack:
        stack.enter_context(rasterio.Env(GDAL_CACHEMAX=GDAL_CACHE_BYTES))
        for tile in sorted(tiles, key=lambda tile: tile.resolution_m):
            dataset = stack.enter_context(open_raster(Path(tile.path)))
            _add(mosaics, tile, dataset, mask)
        yield [_centred(mosaic) for mosaic in mosaics]


def _add(mosaics: list[Mosaic], tile: Tile, dataset: DatasetReader, mask: "Mask | None") -> None:
    """Put a tile with those on its grid, but not ahead of an earlier tile that it overlaps."""
    for place, mosaic in reversed(list(enumerate(mosaics))):
        if (offset := _offset(mosaic.placement, tile.placement)) is None:
            continue
        members = [*mosaic.members, Member(tile, dataset, *offset)]
        if not mosaic.period and _span(members) * tile.placement.step_x > _turn(tile.placement):
            continue
        between = (
            member.tile.placement for later in mosaics[place + 1 :] for member in later.members
        )
        if any(_extent(other).clipped(_extent(tile.placement)) for other in between):
            # Its neighbours come along, so that heights are interpolated across their edges.
            mosaics.append(replace(mosaic, members=members))
        else:
            mosaics[place] = replace(mosaic, members=members)
        return
    mosaics.append(Mosaic(tile.placement, tile.pixel_m, [Member(tile, dataset, 0, 0)], mask))


def _centred(mosaic: Mosaic) -> Mosaic:
    """A grid that does not repeat wraps longitudes about its middle, so it must span its tiles."""
    if mosaic.period or mosaic.placement.projected:
        return mosaic
    grid, first = mosaic.placement, min(member.column for member in mosaic.members)
    return replace(
        mosaic,
        placement=replace(grid, left=grid.left + first * grid.step_x, width=_span(mosaic.members)),
        members=[replace(member, column=member.column - first) for member in mosaic.members],
    )


def _span(members: list[Member]) -> int:
    stop = max(member.column + member.tile.placement.width for member in members)
    return stop - min(member.column for member in members)


def _turn(grid: Placement) -> float:
    return np.inf if grid.projected else 360 + grid.step_x


def _offset(grid: Placement, other: Placement) -> tuple[int, int] | None:
    if grid.projected != other.projected and not (
        grid.projected
        and other.projected
        and projection(grid.projected).srs == projection(other.projected).srs
    ):
        return None
    row, column = (grid.top - other.top) / grid.step_y, (other.left - grid.left) / grid.step_x
    drift = max(
        abs(other.step_x / grid.step_x - 1) * other.width,
        abs(other.step_y / grid.step_y - 1) * other.height,
    )
    aligned = drift < ALIGNMENT_PX and _is_whole(row) and _is_whole(column)
    return (round(row), round(column)) if aligned else None


def _within(wanted: range, start: int, size: int) -> range:
    return range(max(wanted.start - start, 0), min(wanted.stop - start, size))


def _is_whole(pixels: float) -> bool:
    return abs(pixels - round(pixels)) < ALIGNMENT_PX
