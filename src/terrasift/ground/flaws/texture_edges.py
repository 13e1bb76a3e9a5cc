"""Straight edges across which the finest relief changes, as it does where a DEM's source does.

Such an edge need have no step in height, and shows only over many pixels. So it is sought among
the sites, along the border of a group. Lengths are in site widths.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np

from terrasift.ground.space.neighbours import connected_patches

# Measures of relief from the finest to the broadest, the more telling first.
SCALES = (
    ("roughness_short_deg", "roughness_medium_deg", "roughness_long_deg"),
    ("fine_amplitude_m", "coarse_amplitude_m", "coarse_amplitude_m"),
)
# Over a shorter length, sites cannot tell a straight line from a natural border.
LEAST_LENGTH = 16
# The share of a patch's border that lies along the edge. A square has a quarter on each side.
LEAST_BORDER_SHARE = 0.2
MOST_PATCHES, MOST_BORDER_POINTS, CHORDS = 8, 400, 200
# A border is on a line within the first of these, and may leave it for the second.
ON_LINE, LONGEST_GAP = 1.0, 4
SHIFTS = np.linspace(-1.5, 1.5, 13)
# Sites nearer to the line than the first of these straddle it. The next are beside it, then beyond.
STRADDLING, BESIDE, BEYOND = 0.25, 1.25, 3.25
# The change is measured in stretches this long, over a border and over so many times its length.
STRETCH, EXTENDED = 2, 3
# In standard errors. A change that is soon undone, as across a narrow strip, is easier to mimic.
CLEAR_IF_LASTING, CLEAR_IF_NARROW = 5, 10
# So much of the change is made at the line, in each third of its length, and still there beyond it.
LEAST_SHARE_OF_CHANGE = 0.5
# Where broad relief changes this many times as much, two terrains meet.
MOST_BROAD_CHANGE = 2


class Course(Enum):
    """How an edge runs. A meridian is a great circle, and so is a straight line on a local map."""

    PARALLEL = "parallel"
    GREAT_CIRCLE = "great circle"


def relief_by_scale(values: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray] | None:
    """By site, in logarithms: its finest relief over the next, and its broad relief.

    Rougher ground raises only the second. It is None if a study has measured no such features.
    """
    for names in SCALES:
        if all(name in values for name in names):
            fine, middle, broad = (
                np.log(np.where(values[name] > 0, values[name], np.nan)) for name in names
            )
            return fine - middle, broad
    return None


@dataclass(frozen=True)
class Line:
    """The circle at an angle of ``height`` above the equator of a ``pole``."""

    course: Course
    pole: np.ndarray
    height: float = 0

    def across(self, points: np.ndarray) -> np.ndarray:
        """In radians, towards the pole."""
        return np.arcsin(np.clip(points @ self.pole, -1, 1)) - self.height

    def along(self, points: np.ndarray) -> np.ndarray:
        """The angle round the pole."""
        first, second = np.linalg.svd(self.pole[None])[2][1:]
        return np.arctan2(points @ second, points @ first)


@dataclass(frozen=True)
class Texture:
    """The sites' ``relief_by_scale``, unit vectors, ``pairs`` that touch, and width."""

    fineness: np.ndarray
    broad: np.ndarray
    points: np.ndarray
    pairs: np.ndarray
    width_rad: float

    @cached_property
    def _ends(self) -> np.ndarray:
        return np.ascontiguousarray(self.pairs.T)

    def edges_round(self, inside: np.ndarray) -> set[Course]:
        """The courses of the edges that bound a group. Empty unless they bound most of it."""
        wanted, found = inside.sum() / 2, set()
        if inside.sum() < LEAST_LENGTH / 2:
            return set()
        is_first, is_second = inside[self._ends]
        patches = connected_patches(self.pairs[is_first & is_second], inside.astype(int))
        border = self.pairs[is_first != is_second]
        owners = patches[np.where(inside[border[:, 0]], border[:, 0], border[:, 1])]
        sizes = np.bincount(patches[inside])
        largest = np.argsort(-sizes, kind="stable")[:MOST_PATCHES]
        bounded, untried = 0, sizes[largest].sum()
        for patch in largest:
            if bounded + untried <= wanted:
                return set()
            untried -= sizes[patch]
            courses = set(self._edges_along(border[owners == patch]))
            bounded += sizes[patch] * bool(courses)
            found |= courses
            if bounded > wanted:
                return found
        return set()

    def _edges_along(self, border: np.ndarray) -> Iterator[Course]:
        """Of the parallel and the great circle that fit a border best, those that are edges."""
        if len(border) < LEAST_LENGTH:
            return
        middles = self.points[border[:: len(border) // MOST_BORDER_POINTS + 1]].sum(axis=1)
        middles /= np.linalg.norm(middles, axis=1, keepdims=True)
        reach = ON_LINE * self.width_rad
        for line in (_best_parallel(middles, reach), _best_great_circle(middles, reach)):
            site_angle = self.width_rad / np.cos(line.height)
            angles = line.along(middles[np.abs(line.across(middles)) < reach])
            start, span, count = _longest_run(angles, LONGEST_GAP * site_angle)
            length = span / site_angle + 1
            if length < LEAST_LENGTH / 2 or count < LEAST_BORDER_SHARE * len(middles):
                continue
            # A group may hold only a part of the ground that an edge bounds.
            lengths = length, min(EXTENDED * length, 2 * np.pi / site_angle)
            if self._is_edge_within(line, start + span / 2, lengths):
                yield line.course

    def _is_edge_within(self, line: Line, middle: float, lengths: tuple[float, ...]) -> bool:
        """Whether a line is an edge over any of these lengths, round the angle ``middle``."""
        across = line.across(self.points) / self.width_rad
        rows = np.flatnonzero(np.abs(across) < BEYOND + SHIFTS[-1])
        rows = rows[np.isfinite(self.fineness[rows] + self.broad[rows])]
        angles = (line.along(self.points[rows]) - middle + np.pi) % (2 * np.pi) - np.pi
        along = angles * np.cos(line.height) / self.width_rad
        for length in lengths:
            own = np.abs(along) <= length / 2
            relief = self.fineness[rows[own]], self.broad[rows[own]]
            if _is_edge(*relief, across[rows[own]], along[own], line.course):
                return True
        return False


def _best_parallel(middles: np.ndarray, reach: float) -> Line:
    latitudes = np.arcsin(np.clip(middles[:, 2], -1, 1))
    best = _closeness(latitudes[:, None] - latitudes, reach).argmax()
    return Line(Course.PARALLEL, np.array([0.0, 0, 1]), latitudes[best])


def _best_great_circle(middles: np.ndarray, reach: float) -> Line:
    """The best of some chords, the same in every run, fitted afresh to the points near it."""
    first, second = middles[np.random.default_rng(0).integers(len(middles), size=(2, CHORDS))]
    poles = np.cross(first, second)
    sines = np.linalg.norm(poles, axis=1)
    poles /= np.maximum(sines, 1e-300)[:, None]
    pole = poles[(_closeness(poles @ middles.T, reach) * (sines > 0)).argmax()]
    near = middles[np.abs(middles @ pole) < reach]
    return Line(Course.GREAT_CIRCLE, np.linalg.svd(near, full_matrices=len(near) < 3)[2][-1])


def _closeness(distances: np.ndarray, reach: float) -> np.ndarray:
    """For (lines, points): how many points each line has within reach. Nearer counts for more."""
    return np.maximum(1 - (distances / reach) ** 2, 0).sum(axis=1)


def _longest_run(angles: np.ndarray, gap: float) -> tuple[float, float, int]:
    """The start, span and count of the most angles round a circle that have no wider gap."""
    if not len(angles):
        return 0, 0, 0
    angles = np.sort(angles)
    gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
    first = gaps.argmax() + 1
    angles = np.concatenate([angles[first:], angles[:first] + 2 * np.pi])
    run = max(np.split(angles, np.flatnonzero(np.diff(angles) > gap) + 1), key=len)
    return run[0], run[-1] - run[0], len(run)


def _is_edge(
    fineness: np.ndarray, broad: np.ndarray, across: np.ndarray, along: np.ndarray, course: Course
) -> bool:
    """Whether fineness changes in one way all along a line, at once, and much by itself.

    The line may be moved a little.
    """
    if not len(along) or (length := np.ptp(along)) < LEAST_LENGTH - 1:
        return False
    share = (along - along.min()) / length
    shifts = np.array(np.meshgrid(SHIFTS, SHIFTS)).reshape(2, -1, 1)
    if course is Course.PARALLEL:
        shifts = np.array([SHIFTS, SHIFTS])[:, :, None]
    moved = across - (shifts[0] + (shifts[1] - shifts[0]) * share)
    stretches = round(length / STRETCH)
    stretch = np.minimum(share * stretches, stretches - 1).astype(int)
    every = _steps(fineness, moved, stretch, stretches, STRADDLING, BESIDE)
    best = np.abs(np.nansum(every, axis=1)).argmax()
    is_known = ~np.isnan(every[best])
    if is_known.sum() < LEAST_LENGTH / STRETCH:
        return False
    sign = np.sign(every[best][is_known].sum())

    def across_best(values: np.ndarray, nearest: float, farthest: float) -> np.ndarray:
        return sign * _steps(values, moved[[best]], stretch, stretches, nearest, farthest)[0]

    steps = sign * every[best][is_known]
    step = steps.mean()
    beyond = across_best(fineness, BESIDE, BEYOND)[is_known]
    # Where the study ends beside the line, the step is all that is seen of the change.
    lasting = np.where(np.isnan(beyond), steps, beyond).mean()
    least_third = min(third.mean() for third in np.array_split(steps, 3))
    is_sharp = least_third > LEAST_SHARE_OF_CHANGE * max(step, lasting)
    is_lasting = lasting > LEAST_SHARE_OF_CHANGE * step
    is_clear = step > (CLEAR_IF_LASTING if is_lasting else CLEAR_IF_NARROW) * _error(steps)
    broad_steps = across_best(broad, STRADDLING, BEYOND)[is_known]
    is_of_terrain = abs(broad_steps.mean()) - 2 * _error(broad_steps) > MOST_BROAD_CHANGE * step
    return bool(is_sharp and is_clear and not is_of_terrain)


def _error(steps: np.ndarray) -> float:
    """The standard error of their mean."""
    return float(steps.std(ddof=1) / np.sqrt(len(steps)))


def _steps(
    values: np.ndarray,
    across: np.ndarray,
    stretch: np.ndarray,
    stretches: int,
    nearest: float,
    farthest: float,
) -> np.ndarray:
    """By (line, stretch): the mean on one side less that on the other, between two distances."""
    means = []
    for distance in (across, -across):
        line, site = np.nonzero((distance >= nearest) & (distance < farthest))
        cells, size = line * stretches + stretch[site], len(across) * stretches
        counts = np.bincount(cells, minlength=size)
        means.append(np.bincount(cells, values[site], size) / np.where(counts, counts, np.nan))
    return (means[0] - means[1]).reshape(-1, stretches)
