"""Whether the ground changes across a contact, more than across the same line drawn elsewhere."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import false_discovery_control

from terrasift.audit.contacts.crossings import Crossings
from terrasift.ground.parcels.finder import Finder
from terrasift.runtime.compiled import kernel

LEAST_CROSSINGS, MOST_CROSSINGS = 8, 128
FIRST_COPIES, COPIES, STRETCH_COPIES, COPIES_PER_PASS = 199, 999, 99, 100
# The first copies settle a contact if its q is under the first of these, or its p over the second.
SURE_Q, HOPELESS_P = 0.02, 0.12
ENOUGH_BEATEN_BY = 30
# A copy counts if this share of it lands on the study.
LEAST_LANDED_SHARE = 0.4
# A step counts by its direction, so that one cliff cannot carry a line. Smaller ones count less.
FULL_STEP = 0.5


@dataclass(frozen=True)
class Ground:
    """Parcels' ``values``, in units of the scatter between neighbours, and where they lie."""

    values: np.ndarray
    points: np.ndarray
    area_below: np.ndarray
    width: float
    finder: Finder

    def random_points(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Evenly by area. They are moved off the parcels' middles, where no line finds a step."""
        rows = np.searchsorted(self.area_below, rng.random(count) * self.area_below[-1])
        points = self.points[rows] + rng.normal(scale=self.width / 2, size=(count, 3))
        return points / np.linalg.norm(points, axis=1, keepdims=True)


@dataclass(frozen=True)
class Support:
    """How well the ground bears out a contact, and each stretch of it. NaN is too short to test.

    ``contrast`` is the length of the mean step across it, where 1 is a usual step between two
    neighbouring parcels. ``sides`` are the parcels at the ends of each crossing.
    """

    sides: np.ndarray
    contrast: float
    p_value: float
    stretch_p_values: np.ndarray


def in_steps(x: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Scaled so that neighbours are 1 apart, with each column counting alike. NaN is no step."""
    steps = x[pairs[:, 0]] - x[pairs[:, 1]]
    squares = np.nansum(steps**2, axis=0) / np.maximum((~np.isnan(steps)).sum(axis=0), 1)
    return x / np.where(squares > 0, np.sqrt(squares * (squares > 0).sum()), np.inf)


def support_for(crossings: Crossings, ground: Ground, rng: np.random.Generator) -> Support:
    """A stretch is helped by changing in the same way as the rest of its contact does."""
    sides = ground.finder.rows_under(crossings.ends)
    is_landed = sides.min(axis=1) >= 0
    sides, ends, stretch = sides[is_landed], crossings.ends[is_landed], crossings.stretch[is_landed]
    p_values = np.full(len(crossings.arcs), np.nan)
    if len(sides) < LEAST_CROSSINGS:
        return Support(sides, np.nan, np.nan, p_values)
    each = _mean_directions(ground.values, sides[:, None])
    total, bounds = each.sum(axis=0), np.searchsorted(stretch, np.arange(len(p_values) + 1))
    p_value = _p_value(ends, 0 * total, ground, FIRST_COPIES, rng)
    for i in np.flatnonzero(np.diff(bounds) >= LEAST_CROSSINGS).tolist():
        own = slice(bounds[i], bounds[i + 1])
        # The stretches next to it end in the same parcels, and so would vouch for it by chance.
        others = slice(bounds[max(i - 1, 0)], bounds[min(i + 2, len(p_values))])
        usual = total - each[others].sum(axis=0)
        usual /= max(np.linalg.norm(usual), 1e-6)
        p_values[i] = _p_value(ends[own], usual, ground, STRETCH_COPIES, rng)
    return Support(sides, _contrast(ground.values, sides), p_value, p_values)


def is_unsettled(p_values: np.ndarray) -> np.ndarray:
    """Which of the first p-values are worth ``finer_p_value``."""
    return (q_values(p_values) > SURE_Q) & (p_values <= HOPELESS_P)


def finer_p_value(crossings: Crossings, ground: Ground, rng: np.random.Generator) -> float:
    """From more copies, all new."""
    ends = crossings.ends[ground.finder.rows_under(crossings.ends).min(axis=1) >= 0]
    return _p_value(ends, np.zeros(ground.values.shape[1]), ground, COPIES, rng)


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's, among the p-values that are not NaN."""
    found, tested = np.full(len(p_values), np.nan), ~np.isnan(p_values)
    if tested.any():
        found[tested] = false_discovery_control(p_values[tested])
    return found


def _contrast(values: np.ndarray, sides: np.ndarray) -> float:
    """The length of the mean step, less what the steps' own scatter adds to it."""
    steps = np.nan_to_num(values[sides[:, 0]] - values[sides[:, 1]])
    # Several crossings end in each parcel, so there are only so many independent steps.
    independent = 2 / sum(
        ((np.unique(end, return_counts=True)[1] / len(sides)) ** 2).sum() for end in sides.T
    )
    squared = (steps.mean(axis=0) ** 2).sum() - steps.var(axis=0).sum() / max(independent - 1, 1)
    return float(np.sqrt(max(squared, 0)))


def _p_value(
    ends: np.ndarray, usual: np.ndarray, ground: Ground, copies: int, rng: np.random.Generator
) -> float:
    """How often the same line, moved and turned at random, has steps that agree as well.

    The real ground is its own null, so no correlation or trend has to be modelled. Copies stop once
    p is plainly large (Besag and Clifford 1991).
    """

    def scores(lines: np.ndarray) -> np.ndarray:
        means = _mean_directions(ground.values, lines)
        return np.linalg.norm(means, axis=1) + means @ usual

    ends = ends[np.linspace(0, len(ends) - 1, min(len(ends), MOST_CROSSINGS)).round().astype(int)]
    real, beaten, tried = ground.finder.rows_under(ends), 0, 0
    for _ in range(5 * copies // COPIES_PER_PASS):
        moved = ground.finder.rows_under(_moved(ends, ground, rng))
        landed = np.minimum(moved[..., 0], moved[..., 1]) >= 0
        moved = moved[landed.mean(axis=1) >= LEAST_LANDED_SHARE][: copies - tried]
        # A shorter line scores higher by chance, so each copy meets the same part of the real one.
        observed = scores(real[None] if (moved >= 0).all() else np.where(moved >= 0, real, -1))
        beaten, tried = beaten + int((scores(moved) >= observed - 1e-12).sum()), tried + len(moved)
        if tried >= copies or beaten >= ENOUGH_BEATEN_BY:
            break
    return (beaten + 1) / (tried + 1)


def _moved(ends: np.ndarray, ground: Ground, rng: np.random.Generator) -> np.ndarray:
    """Copies in which one random point of the line lies at a random place and bearing."""
    sources = ends[rng.integers(len(ends), size=COPIES_PER_PASS), 0]
    sources /= np.linalg.norm(sources, axis=1, keepdims=True)
    targets = ground.random_points(COPIES_PER_PASS, rng)
    before, after = _frames(np.array([sources, targets]), rng)
    turns = before.transpose(0, 2, 1) @ after
    return (ends.reshape(-1, 3) @ turns).reshape(COPIES_PER_PASS, *ends.shape)


def _frames(poles: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    across = np.cross(poles, rng.normal(size=poles.shape))
    across /= np.linalg.norm(across, axis=-1, keepdims=True)
    return np.stack([poles, across, np.cross(poles, across)], axis=-2)


@kernel()
def _mean_directions(values: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """For (lines, crossings, 2) rows: the mean of the steps that land, each cut to length 1."""
    means, step = np.zeros((len(lines), values.shape[1])), np.empty(values.shape[1])
    for i in range(len(lines)):
        landed = 0
        for j in range(lines.shape[1]):
            left, right = lines[i, j, 0], lines[i, j, 1]
            if left < 0 or right < 0:
                continue
            landed, squares = landed + 1, 0.0
            for f in range(len(step)):
                change = values[left, f] - values[right, f]
                step[f] = 0 if np.isnan(change) else change
                squares += step[f] ** 2
            scale = 1 / max(np.sqrt(squares), FULL_STEP)
            for f in range(len(step)):
                means[i, f] += scale * step[f]
        for f in range(len(step)):
            means[i, f] /= max(landed, 1)
    return means
