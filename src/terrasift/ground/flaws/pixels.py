"""A mosaic's flaws, by pixel.

They are sought in blocks that are fixed on the body, each with a margin. So what is found at a
place depends on the ground near it, and not on the batch, the site size or a tile farther off.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from terrasift.ground.flaws.dropouts import find_dropouts
from terrasift.ground.flaws.fills import find_fills
from terrasift.ground.flaws.joins import Pair, disagreeing, joined
from terrasift.ground.flaws.levelling import Levelled, level
from terrasift.ground.flaws.steps import find_steps
from terrasift.inputs.rasters.mosaic import Mosaic

BLOCK_PX, MARGIN_PX = 256, 28


def read_levelled(mosaic: Mosaic, rows: range, columns: range) -> np.ndarray:
    """As ``Mosaic.read``, on the datum of the tile that covers most of it."""
    levelled = levelled_in(mosaic, rows, columns)
    return levelled.heights_m if levelled else mosaic.read(rows, columns)


def levelled_in(mosaic: Mosaic, rows: range, columns: range) -> Levelled | None:
    """None where there is nothing to level."""
    if not (pairs := seams_in(mosaic, rows, columns)):
        return None
    shape = len(rows), len(columns)
    pieces = [each for each in mosaic.pieces(rows, columns) if not np.isnan(each.heights_m).all()]
    if len(pieces) < 2:
        return None
    if pieces[0].heights_m.shape == shape and np.isfinite(pieces[0].heights_m).all():
        return None
    return level(pieces, shape, pairs, lambda member: mosaic.members[member].tile)


def seams_in(mosaic: Mosaic, rows: range, columns: range) -> set[Pair]:
    """The members that disagree, in or near some rows and columns."""
    if len(mosaic.members) == 1:
        return set()
    blocks = _blocks(mosaic, rows, columns)
    return set().union(*(_seams(mosaic, down, across) for down, across, _ in blocks))


def columns_with_seams(mosaic: Mosaic, rows: range, columns: range) -> list[range]:
    """The stretches of these columns in which ``seams_in`` could find any."""
    return [
        range(across.start + shift, across.stop + shift)
        for down, across, shift in _blocks(mosaic, rows, columns)
        if _seams(mosaic, down, across)
    ]


def flaws_in(mosaic: Mosaic, rows: range, columns: range) -> np.ndarray | None:
    """The ``Flaw`` of each pixel, levelled seams apart, or None if all are sound."""
    flaws = None
    for down, across, shift in _blocks(mosaic, rows, columns):
        if (found := _flaws(mosaic, down, across)) is not None:
            flaws = np.zeros((len(rows), len(columns)), np.uint8) if flaws is None else flaws
            (to_rows, from_rows), (to_columns, from_columns) = (
                _shared(rows, down.start, len(down)),
                _shared(columns, across.start + shift, len(across)),
            )
            flaws[to_rows, to_columns] = found[from_rows, from_columns]
    return flaws


def _shared(wanted: range, start: int, size: int) -> tuple[slice, slice]:
    first, stop = max(wanted.start, start), min(wanted.stop, start + size)
    return slice(first - wanted.start, stop - wanted.start), slice(first - start, stop - start)


def _blocks(mosaic: Mosaic, rows: range, columns: range) -> Iterator[tuple[range, range, int]]:
    """The rows and columns of each, and the whole turns, in columns, that bring it to these."""
    grid = mosaic.placement
    # A quarter, since grids are registered on whole or half pixels.
    north = 0 if grid.projected else 90
    first_row = int(np.floor((north - grid.top) / grid.step_y + 0.25))
    first_column = int(np.floor(grid.left / grid.step_x + 0.25))
    for top in range(rows.start - (rows.start + first_row) % BLOCK_PX, rows.stop, BLOCK_PX):
        at = columns.start + first_column
        while at < columns.stop + first_column:
            shift = at - at % mosaic.period if mosaic.period else 0
            left = (at - shift) // BLOCK_PX * BLOCK_PX
            right = min(left + BLOCK_PX, mosaic.period) if mosaic.period else left + BLOCK_PX
            yield (
                range(top, top + BLOCK_PX),
                range(left - first_column, right - first_column),
                shift,
            )
            at = right + shift


def _widened(axis: range) -> range:
    return range(axis.start - MARGIN_PX, axis.stop + MARGIN_PX)


def _with_margin(mosaic: Mosaic, *block: range) -> tuple[range, range, float, np.ndarray]:
    """Its rows and columns, the rounding of its heights, and how narrow each row's pixels are."""
    grid = mosaic.placement
    rows, columns = map(_widened, block)
    tiles = [mosaic.members[i].tile for i in mosaic.members_in(rows, columns)]
    middles = np.arange(rows.start, rows.stop) + 0.5
    lat = np.zeros(len(rows)) if grid.projected else grid.top - middles * grid.step_y
    narrowing = grid.step_y / grid.step_x / np.abs(np.cos(np.radians(lat)))
    return rows, columns, float(max((t.precision_m for t in tiles), default=0)), narrowing


@lru_cache(maxsize=4096)
def _seams(mosaic: Mosaic, *block: range) -> set[Pair]:
    if len(mosaic.members_in(*map(_widened, block))) < 2:
        return set()
    rows, columns, precision_m, narrowing = _with_margin(mosaic, *block)
    shape = len(rows), len(columns)
    return disagreeing(mosaic.pieces(rows, columns), shape, precision_m, narrowing)


@lru_cache(maxsize=1024)
def _flaws(mosaic: Mosaic, *block: range) -> np.ndarray | None:
    if not mosaic.members_in(*block):
        return None
    rows, columns, precision_m, narrowing = _with_margin(mosaic, *block)
    heights = mosaic.read(rows, columns)
    flaws = find_fills(heights, precision_m, narrowing) | find_dropouts(heights, precision_m)
    if (stepped := find_steps(heights, precision_m, narrowing)).any():
        if pairs := _seams(mosaic, *block):
            winner = joined(mosaic.pieces(rows, columns), heights.shape)[1]
            at = np.nonzero(stepped)
            stepped[at] *= ~_beside_seams(winner, at, pairs)
        flaws |= stepped
    inner = flaws[MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX]
    return inner.copy() if inner.any() else None


def _beside_seams(winner: np.ndarray, at: tuple[np.ndarray, ...], pairs: set[Pair]) -> np.ndarray:
    """Which of some pixels are beside a seam. Steps there are levelled, and spoil no site."""
    around = sliding_window_view(np.pad(winner, 2, "edge"), (5, 5))[at].astype(np.int64)
    high = around.max(axis=(1, 2))
    low = np.where(around < 0, 2**30, around).min(axis=(1, 2))
    return np.isin(low * 2**30 + high, [first * 2**30 + second for first, second in pairs])
