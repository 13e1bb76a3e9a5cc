"""How a line's steps compare with those of its copies, laid at random on the same ground."""

from dataclasses import dataclass

import numpy as np

from terrasift.ground.parcels.finder import Finder
from terrasift.novelty.nulls.moved_copies import Copies
from terrasift.runtime.compiled import kernel

MOST_CROSSINGS = 128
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
        rows = self.area_below.searchsorted(rng.random(count) * self.area_below[-1])
        return self.points.take(rows, axis=0) + rng.normal(scale=self.width / 2, size=(count, 3))


def line_p_value(
    copies: Copies,
    ends: np.ndarray,
    sides: np.ndarray,
    usual: np.ndarray,
    ground: Ground,
    rng: np.random.Generator,
) -> float:
    """How often the same line, moved and turned at random, has steps that agree as well.

    ``sides`` are the parcels under its crossings' ``ends``. Steps in the ``usual`` direction
    count for more.
    """
    if len(ends) > MOST_CROSSINGS:
        kept = np.linspace(0, len(ends) - 1, MOST_CROSSINGS).round().astype(int)
        ends, sides = ends[kept], sides[kept]
    steps = step_directions(ground.values, sides)

    def beaten_by(turns: np.ndarray) -> np.ndarray:
        under = ground.finder.rows_under(ends.reshape(-1, 3) @ turns)
        return _outcomes(ground.values, steps, under.reshape(-1, *sides.shape), usual)

    return copies.outcome(map(beaten_by, copies.turns(ends[:, 0], ground.random_points, rng)))[0]


def step_directions(values: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """For (crossings, 2) rows: the step across each, cut to length 1."""
    steps = np.empty((len(sides), values.shape[1]))
    _fill_steps(values, sides, steps)
    return steps


@kernel(error_model="numpy")
def _fill_steps(values: np.ndarray, sides: np.ndarray, steps: np.ndarray) -> None:
    """A crossing with an end off the study gets a step that means nothing."""
    for j in range(len(sides)):
        left, right = np.uint64(max(sides[j, 0], 0)), np.uint64(max(sides[j, 1], 0))
        squares = 0.0
        for f in range(values.shape[1]):
            change = values[left, f] - values[right, f]
            steps[j, f] = 0 if np.isnan(change) else change
            squares += steps[j, f] ** 2
        scale = 1 / max(np.sqrt(squares), FULL_STEP)
        for f in range(values.shape[1]):
            steps[j, f] *= scale


@kernel(error_model="numpy")
def _outcomes(
    values: np.ndarray, real: np.ndarray, copies: np.ndarray, usual: np.ndarray
) -> np.ndarray:
    """For each of the ``copies`` that lands, whether it does as well as the ``real`` steps.

    A score is the length of the mean step, and its part along ``usual``. A shorter line scores
    higher by chance, so each copy meets the same part of the real one.
    """
    outcomes, count = np.empty(len(copies), np.bool_), 0
    steps, is_landed = np.empty(real.shape), np.empty(len(real))
    for i in range(len(copies)):
        landed = 0.0
        for j in range(len(real)):
            is_landed[j] = min(copies[i, j, 0], copies[i, j, 1]) >= 0
            landed += is_landed[j]
        if landed / len(real) < LEAST_LANDED_SHARE:
            continue
        _fill_steps(values, copies[i], steps)
        own_squares = real_squares = lead = 0.0
        for f in range(len(usual)):
            own_total = real_total = 0.0
            for j in range(len(real)):
                own_total += is_landed[j] * steps[j, f]
                real_total += is_landed[j] * real[j, f]
            own_squares += own_total**2
            real_squares += real_total**2
            lead += (own_total - real_total) * usual[f]
        lead += np.sqrt(own_squares) - np.sqrt(real_squares)
        outcomes[count] = lead / landed >= -1e-12
        count += 1
    return outcomes[:count]
