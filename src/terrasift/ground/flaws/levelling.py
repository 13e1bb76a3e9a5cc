"""Tiles brought to one datum, within a piece of ground a few sites wide.

A tile is moved whole, by a plane, so a step is taken away and not spread into a ramp.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from terrasift.ground.flaws.joins import Joins, Pair, disagreeing, joined
from terrasift.ground.flaws.steps import SIDE, jumps_of
from terrasift.inputs.rasters.dem import Tile
from terrasift.inputs.rasters.mosaic import Mosaic, Piece

# Samples that spread less than this one way say nothing of a tilt that way.
LEAST_SPREAD_PX, LEAST_TILT_ERRORS, MOST_SAMPLES = 3, 3, 1000
# What a plane leaves is carried into the next tile by Gaussians of these widths and weights.
BLENDS = ((1.0, 1.0), (5.0, 0.02))


@dataclass(frozen=True)
class Offset:
    """Where they join, the ``second`` tile lies ``rise_m`` above the ``first``."""

    first: Tile
    second: Tile
    rise_m: float


@dataclass(frozen=True)
class Levelled:
    """A block's heights on one datum, the pixels beside a seam, and the offsets taken away."""

    heights_m: np.ndarray
    on_seam: np.ndarray
    offsets: list[Offset]


def level(
    pieces: list[Piece],
    shape: tuple[int, ...],
    pairs: Collection[Pair],
    tile_of: Callable[[int], Tile],
) -> Levelled | None:
    """On the datum of the tile that gives most heights. None if none of the ``pairs`` join."""
    if not pairs:
        return None
    heights, winner, overlaps = joined(pieces, shape)
    joins, on_seam = Joins.of(heights, winner), np.zeros(shape, dtype=bool)
    rises, offsets = {}, []
    for first, second in np.unique(joins.pairs, axis=0).tolist():
        own = (joins.pairs == (first, second)).all(axis=1)
        met = np.column_stack([joins.places[own], jumps_of(joins.profiles[own])[:, SIDE - 1]])
        if not len(samples := overlaps.get((first, second), met[~np.isnan(met[:, 2])])):
            continue
        rises[first, second] = samples * [1, 1, (first, second) in pairs]
        if (first, second) in pairs:
            offsets.append(Offset(tile_of(first), tile_of(second), float(np.median(samples[:, 2]))))
            for rounded in (np.floor, np.ceil):
                on_seam[tuple(rounded(met[:, :2]).astype(int).T)] = True
    if not offsets:
        return None
    given = {member: np.count_nonzero(winner == member) for member in {p.member for p in pieces}}
    lifts = _lifts(rises, datum=max(sorted(given), key=given.__getitem__))
    heights[:] = np.nan
    is_laid = np.zeros(shape, dtype=bool)
    for piece in pieces:
        if not (winner[piece.place] == piece.member).any():
            continue
        moved = _lifted(piece, lifts.get(piece.member, np.zeros(3)))
        own = heights[piece.place]
        if is_laid[piece.place].any():
            np.copyto(own, moved + _left_over(own - moved), where=np.isnan(own))
        else:
            own[:] = moved
        is_laid[piece.place] = True
    return Levelled(heights, on_seam, offsets)


def levelled_across_grids(
    parts: list[tuple[Mosaic, np.ndarray]], lon: float, lat: float
) -> Levelled | None:
    """Mosaics can only be compared once each is resampled to one grid, as here round a point."""
    tiles = [mosaic.tile_nearest(lon, lat) for mosaic, _ in parts]
    pieces = [Piece(i, 0, 0, heights) for i, (_, heights) in enumerate(parts)]
    shape, precision_m = parts[0][1].shape, max(tile.precision_m for tile in tiles)
    pairs = disagreeing(pieces, shape, precision_m, np.ones(shape[0]))
    return level(pieces, shape, pairs, tiles.__getitem__)


def _lifted(piece: Piece, plane: np.ndarray) -> np.ndarray:
    """Its heights plus a plane: a height at the block's origin, and a rise by row and by column."""
    if not plane.any():
        return piece.heights_m
    lift, south, east = plane
    rows, columns = np.ogrid[piece.place]
    moved = piece.heights_m + lift
    if south or east:
        moved += south * rows
        moved += east * columns
    return moved


def _lifts(rises: dict[Pair, np.ndarray], datum: int) -> dict[int, np.ndarray]:
    """The plane to add to each tile: next always the one that is best tied to those placed."""
    ties = rises | {(b, a): samples * [1, 1, -1] for (a, b), samples in rises.items()}
    lifts = {datum: np.zeros(3)}
    while waiting := sorted({b for _, b in ties} - set(lifts)):
        tied = {b: [a for a in lifts if (a, b) in ties] for b in waiting}
        tile = max(waiting, key=lambda b: sum(len(ties[a, b]) for a in tied[b]))
        wanted = [np.empty((0, 3))]
        for placed in tied[tile]:
            at, rise = ties[placed, tile][:, :2], ties[placed, tile][:, 2]
            wanted.append(np.column_stack([at, lifts[placed][0] + at @ lifts[placed][1:] - rise]))
        lifts[tile] = _plane(np.concatenate(wanted))
    return lifts


def _plane(samples: np.ndarray) -> np.ndarray:
    """The height at the origin, and the rise by row and by column, of a robust fit."""
    if not samples[:, 2].any():
        return np.zeros(3)
    samples = samples[:: -(-len(samples) // MOST_SAMPLES)]
    middle, values = samples[:, :2].mean(axis=0), samples[:, 2]
    places = samples[:, :2] - middle
    spread, axes = np.linalg.eigh(places.T @ places / len(places))
    axes = axes[:, spread > LEAST_SPREAD_PX**2]
    terms = np.column_stack([np.ones(len(values)), places @ axes])
    left = values - np.median(values)
    for _ in range(3):
        # Cauchy's weights: a stereo blunder in one tile must not tilt the other.
        weighted = terms.T / (1 + (left / (3.5 * np.median(np.abs(left)) + 1e-3)) ** 2)
        fit = np.linalg.lstsq(weighted @ terms, weighted @ values, rcond=None)[0]
        left = values - terms @ fit
    # A tilt that is only noise would grow across the tile.
    errors = 1.48 * np.median(np.abs(left)) / np.linalg.norm(terms[:, 1:], axis=0)
    tilt = axes @ (fit[1:] * (np.abs(fit[1:]) >= LEAST_TILT_ERRORS * errors))
    return np.array([fit[0] - middle @ tilt, *tilt])


def _left_over(difference: np.ndarray) -> np.ndarray | float:
    """What two levelled tiles still differ by, carried beyond where both are known.

    So a dropout is filled at the height of the ground round it.
    """
    known = ~np.isnan(difference)
    values = np.where(known, difference, 0)
    if np.abs(values).max() < 1e-3:
        return 0.0
    from scipy.ndimage import gaussian_filter

    total, weight = (
        sum(share * gaussian_filter(each, width) for width, share in BLENDS)
        for each in (values, known.astype(float))
    )
    return total / (weight + 1e-4)
