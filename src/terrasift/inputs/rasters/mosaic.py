"""Tiles that share a pixel grid, read as one raster across their edges, the seam and the poles."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np
import rasterio

from terrasift.inputs.coordinates import Extent, projection
from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.open_files import OpenFiles
from terrasift.inputs.rasters.raster import ALIGNMENT_PX, Placement

if TYPE_CHECKING:
    from terrasift.inputs.maps.mask import Mask

GDAL_CACHE_BYTES = 128 * 2**20
_extent = cache(Placement.extent)


@dataclass(frozen=True)
class Member:
    """A tile, and the mosaic row and column of its first pixel."""

    tile: Tile
    row: int
    column: int
    files: OpenFiles


@dataclass(frozen=True)
class Piece:
    """The heights that one ``member``, by its number, gives a block from ``top`` and ``left``."""

    member: int
    top: int
    left: int
    heights_m: np.ndarray

    @property
    def place(self) -> tuple[slice, slice]:
        """Its rows and columns in the block."""
        height, width = self.heights_m.shape
        return slice(self.top, self.top + height), slice(self.left, self.left + width)


@dataclass(frozen=True, eq=False)
class Mosaic:
    """An unbounded raster on the grid of its tiles. Where tiles overlap, the earlier wins."""

    placement: Placement
    pixel_m: float
    members: list[Member]
    mask: "Mask | None"

    @cached_property
    def period(self) -> int:
        """Columns in a turn of the body; 0 if the grid does not repeat."""
        turn = 360 / self.placement.step_x
        return round(turn) if not self.placement.projected and _is_whole(turn) else 0

    def read(self, rows: range, columns: range) -> np.ndarray:
        """Heights in metres as the tiles give them, NaN where none has one."""
        shape = len(rows), len(columns)
        pieces = self.pieces(rows, columns)
        first = next(pieces, None)
        if first and first.heights_m.shape == shape:
            heights = np.require(first.heights_m, float, ["C_CONTIGUOUS", "WRITEABLE"])
        else:
            heights = np.full(shape, np.nan)
            if first:
                heights[first.place] = first.heights_m
        for piece in pieces:
            target = heights[piece.place]
            np.copyto(target, piece.heights_m, where=np.isnan(target))
        return heights

    def read_coarse(self, rows: range, columns: range, shape: tuple[int, int]) -> np.ndarray:
        """As ``read``, but only evenly spaced pixels, in ``shape``, and none past a pole."""
        heights = np.full(shape, np.nan, np.float32)
        down, across = (
            axis.start + ((np.arange(n) + 0.5) * len(axis) / n).astype(int)
            for axis, n in zip((rows, columns), shape, strict=True)
        )
        for member in map(self.members.__getitem__, self.members_in(rows, columns)):
            size = member.tile.placement
            these = slice(*down.searchsorted([member.row, member.row + size.height]))
            for start in self._repeats(member, columns):
                those = slice(*across.searchsorted([start, start + size.width]))
                if (target := heights[these, those]).size:
                    at = down[these] - member.row, across[those] - start
                    found = member.files.spaced_heights_m(member.tile, *at)
                    np.copyto(target, found, where=np.isnan(target))
        return heights

    def pieces(self, rows: range, columns: range) -> Iterator[Piece]:
        """What each tile holds of a block. Of two that overlap, the winner comes first."""
        yield from self._pieces(rows, columns)
        if not self.period or self.period % 2:
            return
        # Past a pole the meridian runs back down the far side of the body.
        for pole, outward in ((90, -1), (-90, 1)):
            twice_row = 2 * ((self.placement.top - pole) / self.placement.step_y - 0.5)
            past_pole = (2 * np.arange(rows.start, rows.stop) - twice_row) * outward
            beyond = np.flatnonzero(past_pole > ALIGNMENT_PX)
            if beyond.size and _is_whole(twice_row):
                last = round(twice_row) - rows[beyond[0]]
                half = self.period // 2
                for piece in self._pieces(
                    range(last - beyond.size + 1, last + 1),
                    range(columns.start + half, columns.stop + half),
                ):
                    top = int(beyond[-1]) + 1 - piece.top - len(piece.heights_m)
                    yield replace(piece, top=top, heights_m=piece.heights_m[::-1])

    @cached_property
    def boxes(self) -> np.ndarray:
        """The first row and column of each member, and its height and width: (4, members)."""
        sizes = [(member, member.tile.placement) for member in self.members]
        return np.array([(m.row, m.column, size.height, size.width) for m, size in sizes]).T

    @cached_property
    def extents(self) -> list[Extent]:
        """The box in degrees that holds each member."""
        return [_extent(member.tile.placement) for member in self.members]

    def tile_nearest(self, lon: float, lat: float) -> Tile:
        """The first that holds a point, or else the nearest."""
        (row,), (column,) = self.placement.pixels(np.array([lon]), np.array([lat]))
        top, left, height, width = self.boxes
        down, across = row - top - height / 2, column - left - width / 2
        if self.period:
            across = (across + self.period / 2) % self.period - self.period / 2
        outside = np.maximum(np.abs(down) - height / 2, np.abs(across) - width / 2)
        return self.members[outside.clip(0).argmin()].tile

    def spans(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Which positions lie in or just beside the box that holds all its members."""
        top, left, height, width = self.boxes
        near = (rows > top.min() - 1) & (rows < (top + height).max() + 1)
        return near & (columns > left.min() - 1) & (columns < (left + width).max() + 1)

    def members_in(self, rows: range, columns: range) -> list[int]:
        """The numbers of those that have a pixel in a block."""
        top, left, height, width = self.boxes
        if self.period:
            left = left - (left + width - columns.start - 1) // self.period * self.period
        near = (top < rows.stop) & (top + height > rows.start)
        return np.flatnonzero(
            near & (left < columns.stop) & (left + width > columns.start)
        ).tolist()

    def _pieces(self, rows: range, columns: range) -> Iterator[Piece]:
        for number in self.members_in(rows, columns):
            member = self.members[number]
            size = member.tile.placement
            down = _within(rows, member.row, size.height)
            for start in self._repeats(member, columns):
                across = _within(columns, start, size.width)
                if down and across:
                    top = member.row + down.start - rows.start
                    found = member.files.heights_m(member.tile, down, across)
                    if self.mask:
                        masked = self.mask.covers(*size.centres(down, across))
                        found = np.where(masked, np.nan, found)
                    yield Piece(number, top, start + across.start - columns.start, found)

    def _repeats(self, member: Member, columns: range) -> range:
        if not self.period:
            return range(member.column, member.column + 1)
        turns = (columns.start - member.column - member.tile.placement.width) // self.period
        return range(member.column + turns * self.period, columns.stop, self.period)


@contextmanager
def open_mosaics(
    tiles: list[Tile], mask: "Mask | None" = None, swept: bool = False
) -> Iterator[list[Mosaic]]:
    """The tiles grouped by pixel grid, in order of precedence: finest first, then as listed.

    Ground that is ``swept``, window beside window, is decoded only once.
    """
    mosaics: list[Mosaic] = []
    with rasterio.Env(GDAL_CACHEMAX=GDAL_CACHE_BYTES), closing(OpenFiles(swept)) as files:
        for tile in sorted(tiles, key=lambda tile: tile.resolution_m):
            _add(mosaics, tile, files, mask)
        yield [_centred(_in_map_order(mosaic)) for mosaic in mosaics]


def _add(mosaics: list[Mosaic], tile: Tile, files: OpenFiles, mask: "Mask | None") -> None:
    """Put a tile with those on its grid, but not ahead of an earlier tile that it overlaps."""
    for place, mosaic in reversed(list(enumerate(mosaics))):
        if (offset := _offset(mosaic.placement, tile.placement)) is None:
            continue
        member, grid = Member(tile, *offset, files), tile.placement
        may_lap = not (mosaic.period or grid.projected)
        if may_lap and _span([*mosaic.members, member]) * grid.step_x > 360 + grid.step_x:
            continue
        between = (each.tile.placement for later in mosaics[place + 1 :] for each in later.members)
        if any(_extent(other).clipped(_extent(grid)) for other in between):
            # Its neighbours come along, so that heights are interpolated across their edges.
            mosaics.append(replace(mosaic, members=[*mosaic.members, member]))
        else:
            mosaic.members.append(member)
        return
    mosaics.append(Mosaic(tile.placement, tile.pixel_m, [Member(tile, 0, 0, files)], mask))


def _in_map_order(mosaic: Mosaic) -> Mosaic:
    """Tiles from the north-west, but each after the earlier ones that it overlaps.

    Rounding follows the first tile's corner, and ties in levelling the tiles' numbers. Neither may
    depend on how tiles that do not overlap were listed.
    """
    depths: list[int] = []
    for top, left, height, width in mosaic.boxes.T.tolist():
        met = mosaic.members_in(range(top, top + height), range(left, left + width))
        depths.append(max((depths[i] + 1 for i in met if i < len(depths)), default=0))
    depth_of = zip(depths, mosaic.members, strict=True)
    ordered = [
        m for _, m in sorted(depth_of, key=lambda d: (d[0], d[1].row, d[1].tile.placement.left))
    ]
    first = ordered[0]
    members = [replace(m, row=m.row - first.row, column=m.column - first.column) for m in ordered]
    return Mosaic(first.tile.placement, first.tile.pixel_m, members, mosaic.mask)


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
