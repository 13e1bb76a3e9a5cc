"""How closely the draft pins down its contacts, stretch by stretch."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.spatial import KDTree

from terrasift.inputs.coordinates import directions

# In parcels. A stretch is well located if sure ground of both its units lies this close to it,
# and is long enough for its dashes to be seen.
LOCATED, STRETCH = 1.5, 6


@dataclass(frozen=True)
class Stretches:
    """Parts of lines, each from one of them. ``leeway`` is a chord, or infinite."""

    lines: np.ndarray
    owners: np.ndarray
    leeway: np.ndarray
    is_located: np.ndarray


def stretches_of(
    lines: np.ndarray, sides: np.ndarray, points: np.ndarray, sure_units: np.ndarray, parcel: float
) -> Stretches:
    """The lines, cut at their own vertices where they pass from well located to approximate.

    The true contact lies between sure ground of the units on a line's two ``sides``. So its leeway
    is the distance to the farther of the two, at the median along it. ``sure_units`` is -1 at
    doubtful ``points``, and ``parcel`` is the chord across one.
    """
    xy, owner = shapely.get_coordinates(lines, return_index=True)
    corners, chords = directions(*xy.T), np.full((2, len(xy)), np.inf)
    for unit in np.intersect1d(sides, sure_units[sure_units >= 0]):
        side, corner = np.nonzero(sides[:, owner] == unit)
        chords[side, corner] = KDTree(points[sure_units == unit]).query(corners[corner])[0]
    gaps, ends, found = chords.max(axis=0), np.searchsorted(owner, np.arange(len(lines) + 1)), []
    for line in range(len(lines)):
        own = slice(ends[line], ends[line + 1])
        for first, last, is_located in _runs(corners[own], gaps[own], parcel):
            part = slice(own.start + first, own.start + last + 1)
            found.append((shapely.linestrings(xy[part]), line, np.median(gaps[part]), is_located))
    columns = zip(*found, strict=True) if found else [()] * 4
    return Stretches(*map(np.array, columns, (object, int, float, bool)))


def _runs(corners: np.ndarray, gaps: np.ndarray, parcel: float) -> list[tuple[int, int, bool]]:
    """The first and last vertex of each run of stretches that are alike."""
    steps = np.linalg.norm(np.diff(corners, axis=0), axis=1)
    along = steps.cumsum() - steps / 2
    count = max(int(steps.sum() / (STRETCH * parcel)), 1)
    stretch = np.unique((along / (steps.sum() + 1e-30) * count).astype(int), return_inverse=True)[1]
    is_close = (gaps[1:] + gaps[:-1]) / 2 <= LOCATED * parcel
    is_located = (2 * np.bincount(stretch, steps * is_close) > np.bincount(stretch, steps))[stretch]
    firsts = np.flatnonzero(np.diff(is_located, prepend=~is_located[0]))
    return list(zip(firsts, [*firsts[1:], len(steps)], is_located[firsts], strict=True))
