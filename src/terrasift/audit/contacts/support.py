"""Whether the ground changes across a contact, more than across the same line drawn elsewhere."""

from dataclasses import dataclass

import numpy as np

from terrasift.audit.contacts.copies import Ground, line_p_value, step_directions
from terrasift.audit.contacts.crossings import Crossings
from terrasift.novelty.nulls.moved_copies import Copies, q_values

LEAST_CROSSINGS = 8
FIRST_COPIES = Copies(most=199, enough=30)
FINER_COPIES = Copies(most=999, enough=30)
STRETCH_COPIES = Copies(most=99, enough=10)
# The first copies settle a contact if its q is under the first of these, or its p over the second.
SURE_Q, HOPELESS_P = 0.02, 0.12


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
    sides = sides[is_landed]
    ends = crossings.ends[is_landed]
    p_values = np.full(len(crossings.arcs), np.nan)
    if len(sides) < LEAST_CROSSINGS:
        return Support(sides, np.nan, np.nan, p_values)
    each = step_directions(ground.values, sides)
    total = each.sum(axis=0)
    bounds = np.searchsorted(crossings.stretch[is_landed], np.arange(len(p_values) + 1))
    p_value = line_p_value(FIRST_COPIES, ends, sides, np.zeros_like(total), ground, rng)
    for i in np.flatnonzero(np.diff(bounds) >= LEAST_CROSSINGS).tolist():
        own = slice(bounds[i], bounds[i + 1])
        # The stretches next to it end in the same parcels, and so would vouch for it by chance.
        others = slice(bounds[max(i - 1, 0)], bounds[min(i + 2, len(p_values))])
        usual = total - each[others].sum(axis=0)
        usual /= max(np.linalg.norm(usual), 1e-6)
        p_values[i] = line_p_value(STRETCH_COPIES, ends[own], sides[own], usual, ground, rng)
    return Support(sides, _contrast(ground.values, sides), p_value, p_values)


def is_unsettled(p_values: np.ndarray) -> np.ndarray:
    """Which of the first p-values are worth ``finer_p_value``."""
    return (q_values(p_values) > SURE_Q) & (p_values <= HOPELESS_P)


def finer_p_value(crossings: Crossings, ground: Ground, rng: np.random.Generator) -> float:
    """From more copies, all new."""
    sides = ground.finder.rows_under(crossings.ends)
    is_landed = sides.min(axis=1) >= 0
    usual = np.zeros(ground.values.shape[1])
    return line_p_value(
        FINER_COPIES, crossings.ends[is_landed], sides[is_landed], usual, ground, rng
    )


def _contrast(values: np.ndarray, sides: np.ndarray) -> float:
    """The length of the mean step, less what the steps' own scatter adds to it."""
    steps = np.nan_to_num(values[sides[:, 0]] - values[sides[:, 1]])
    # Several crossings end in each parcel, so there are only so many independent steps.
    independent = 2 / sum(
        ((np.unique(end, return_counts=True)[1] / len(sides)) ** 2).sum() for end in sides.T
    )
    squared = (steps.mean(axis=0) ** 2).sum() - steps.var(axis=0).sum() / max(independent - 1, 1)
    return float(np.sqrt(max(squared, 0)))
