"""Whether tiles that meet or overlap are on one datum. They are, unless the ground shows it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from terrasift.ground.flaws.steps import (
    CLEAR_IF_STRAIGHT,
    LEAST_PX,
    SIDE,
    STRETCH_PX,
    clearness,
)
from terrasift.inputs.rasters.mosaic import Piece
from terrasift.runtime.compiled import kernel

# Two tiles by their numbers, the lower first.
Pair = tuple[int, int]
WIDEST_GAP_PX = 4
# A short stretch finds an offset that changes along the join, and a long one a slight offset.
STRETCHES_PX = (STRETCH_PX, 5 * STRETCH_PX)
# A difference is no noise if it is this many times its own change from pixel to pixel.
LEAST_SMOOTHNESS = 3


@dataclass(frozen=True)
class Joins:
    """Each link from one tile's pixel to another's: its tiles, place, way and profile of rises.

    A rise is towards the second of the ``pairs``.
    """

    pairs: np.ndarray
    places: np.ndarray
    is_down: np.ndarray
    profiles: np.ndarray

    @classmethod
    def of(cls, heights_m: np.ndarray, winner: np.ndarray) -> "Joins":
        """Along the rows, and then down the columns."""
        across = _crossings_along_rows(heights_m, winner)
        down = _crossings_along_rows(heights_m.T, winner.T)
        down[:, 2:4] = down[:, 3:1:-1]
        both = np.concatenate([across, down])
        is_down = np.arange(len(both)) >= len(across)
        return cls(both[:, :2].astype(int), both[:, 2:4], is_down, both[:, 4:])


def joined(
    pieces: Iterable[Piece], shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray, dict[Pair, np.ndarray]]:
    """A block's heights, the tile that gives each (or -1), and how tiles differ where they overlap.

    The last has rows of (row, column, the second tile's height above the first).
    """
    heights = np.full(shape, np.nan)
    winner = np.full(shape, -1, np.int32)
    overlaps: dict[Pair, np.ndarray] = {}
    for piece in pieces:
        own = heights[piece.place]
        given = winner[piece.place]
        if given.max() < 0:
            own[:] = piece.heights_m
            given[:] = piece.member
            given[np.isnan(own)] = -1
            continue
        rise = piece.heights_m - own
        shared = ~np.isnan(rise) & (given != piece.member)
        for other in np.unique(given[shared]).tolist():
            rows, columns = np.nonzero(shared & (given == other))
            towards = rise[rows, columns] * (1 if piece.member > other else -1)
            pair = min(other, piece.member), max(other, piece.member)
            overlaps[pair] = np.column_stack([rows + piece.top, columns + piece.left, towards])
        free = (given < 0) & ~np.isnan(piece.heights_m)
        np.copyto(own, piece.heights_m, where=free)
        given[free] = piece.member
    return heights, winner, {p: found for p, found in overlaps.items() if len(found) >= LEAST_PX}


def disagreeing(
    pieces: Iterable[Piece], shape: tuple[int, ...], precision_m: float, narrowing: np.ndarray
) -> set[Pair]:
    """The tiles of a block that differ where they overlap or, if they only meet, make a step."""
    heights, winner, overlaps = joined(pieces, shape)
    found = {pair for pair, rises in overlaps.items() if _differ(rises[:, 2], precision_m)}
    joins = Joins.of(heights, winner)
    codes = joins.pairs @ [joins.pairs.max(initial=0) + 1, 1]
    order = np.argsort(codes, kind="stable")
    _, starts, counts = np.unique(codes[order], return_index=True, return_counts=True)
    pairs = [(a, b) for a, b in joins.pairs[order[starts]].tolist()]
    profiles = np.concatenate([joins.profiles[order], np.full((1, 2 * SIDE + 1), np.nan)])
    repeats = np.where(joins.is_down, narrowing[joins.places[:, 0].astype(int)], 1)
    repeats = np.append(repeats[order], 1)
    for length in STRETCHES_PX:
        stretches = [
            (i, first, start + count)
            for i, (start, count) in enumerate(zip(starts.tolist(), counts.tolist(), strict=True))
            if pairs[i] not in overlaps and count >= length * LEAST_PX // STRETCH_PX
            for first in range(start, start + max(count - length // 2, 1), length // 2)
        ]
        if stretches:
            which, first, stop = np.array(stretches).T
            links = first[:, None] + np.arange(length)
            links = np.where(links < stop[:, None], links, -1)
            clear = clearness(profiles[links], precision_m, repeats[links].max(axis=1))
            found |= {pairs[i] for i in which[clear >= CLEAR_IF_STRAIGHT]}
    return found


def _differ(rises_m: np.ndarray, precision_m: float) -> bool:
    size, middle = np.median(np.abs(rises_m)), np.median(rises_m)
    if size <= 1.01 * precision_m + 0.002:
        return False
    is_steady = abs(middle) > 1.48 * np.median(np.abs(rises_m - middle))
    return bool(is_steady or size > LEAST_SMOOTHNESS * np.median(np.abs(np.diff(rises_m))))


def _crossings_along_rows(heights_m: np.ndarray, winner: np.ndarray) -> np.ndarray:
    """As ``_crossings``, which need see only the columns near those where the tile changes."""
    changes = np.flatnonzero((winner[:, 1:] != winner[:, :-1]).any(axis=0))
    if not len(changes):
        return np.empty((0, 2 * SIDE + 5))
    first = max(changes[0] - SIDE - 1, 0)
    near = np.s_[:, first : changes[-1] + SIDE + 3]
    found = _crossings(heights_m[near].copy(), winner[near].copy())
    found[:, 3] += first
    return found


@kernel()
def _crossings(heights_m: np.ndarray, winner: np.ndarray) -> np.ndarray:
    """Along the rows: the two tiles, the row and column, and the profile, in a row for each."""
    found = []
    for row in range(len(winner)):
        line, tiles, last = heights_m[row], winner[row], -1
        for at in range(len(tiles)):
            if tiles[at] < 0:
                continue
            if last >= 0 and tiles[at] != tiles[last] and at - last <= WIDEST_GAP_PX + 1:
                sign = 1.0 if tiles[at] > tiles[last] else -1.0
                found.append(float(min(tiles[at], tiles[last])))
                found.append(float(max(tiles[at], tiles[last])))
                found.append(float(row))
                found.append((last + at) / 2)
                for link in range(-SIDE, SIDE + 1):
                    if link:
                        rise = _rise(line, tiles, last + link if link < 0 else at + link - 1)
                    else:
                        slope = (_rise(line, tiles, last - 1) + _rise(line, tiles, at)) / 2
                        rise = line[at] - line[last] - (at - last - 1) * slope
                    found.append(sign * rise)
            last = at
    return np.array(found).reshape(-1, 2 * SIDE + 5)


@kernel()
def _rise(line: np.ndarray, tiles: np.ndarray, start: int) -> float:
    within = 0 <= start < len(line) - 1 and tiles[start] == tiles[start + 1]
    return line[start + 1] - line[start] if within else np.nan
