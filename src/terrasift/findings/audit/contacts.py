"""Whether the ground changes across a contact, more than across the same line drawn elsewhere."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import false_discovery_control

from terrasift.ground.sites.footprints import Cells
from terrasift.inputs.coordinates import directions
from terrasift.space.covariance import matrix_power

LEAST_PAIRS, MOST_PAIRS = 8, 400
COPIES, COPIES_PER_PASS, ENOUGH_BEATEN_BY = 999, 111, 30
# A copy counts if this share of it lands on the study. A shorter one scores higher by chance.
LEAST_LANDED_SHARE = 0.4


@dataclass(frozen=True)
class Crossings:
    """The pairs of neighbours across the contact of two units, with the ``first`` unit's first."""

    first: int
    second: int
    pairs: np.ndarray


def crossings_of(pairs: np.ndarray, codes: np.ndarray) -> list[Crossings]:
    """For each two units whose sites touch, by their codes."""
    ends = codes[pairs]
    across = pairs[(ends.min(axis=1) >= 0) & (ends[:, 0] != ends[:, 1])]
    across = np.where((np.diff(codes[across], axis=1) > 0), across, across[:, ::-1])
    kinds, which = np.unique(codes[across], axis=0, return_inverse=True)
    return [Crossings(a, b, across[which == i]) for i, (a, b) in enumerate(kinds.tolist())]


def in_steps(x: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Rows in units of the scatter from one site to its neighbour. NaN stays NaN."""
    steps = np.nan_to_num(x[pairs[:, 0]] - x[pairs[:, 1]])
    return x @ matrix_power(steps.T @ steps / (2 * len(steps)), -0.5)


def step_size(z: np.ndarray, pairs: np.ndarray) -> float:
    """The length of the mean step across these pairs, less what their own scatter adds to it."""
    steps = z[pairs[:, 0]] - z[pairs[:, 1]]
    # Each site is in two or three of the pairs, so there are only so many independent steps.
    independent = 2 / sum(
        ((np.unique(end, return_counts=True)[1] / len(pairs)) ** 2).sum() for end in pairs.T
    )
    squared = (steps.mean(axis=0) ** 2).sum() - steps.var(axis=0).sum() / max(independent - 1, 1)
    return float(np.sqrt(max(squared, 0)))


def p_value(z: np.ndarray, ground: Cells, pairs: np.ndarray, rng: np.random.Generator) -> float:
    """How often the same line, moved and turned at random, has steps that agree as well.

    The real ground is its own null, so no correlation or trend has to be modelled. Copies stop once
    p is plainly large (Besag and Clifford 1991).
    """
    pairs = pairs[:: len(pairs) // MOST_PAIRS + 1]
    observed, ends = _agreement(z, pairs[None])[0], directions(ground.lon[pairs], ground.lat[pairs])
    beaten = tried = 0
    for _ in range(5 * COPIES // COPIES_PER_PASS):
        x, y, up = np.moveaxis(_moved(ends, ground, rng), -1, 0)
        lon, lat = np.degrees(np.arctan2(y, x)), np.degrees(np.arcsin(np.clip(up, -1, 1)))
        copies = ground.rows_at(lon.ravel(), lat.ravel()).reshape(lon.shape)
        landed = (copies.min(axis=-1) >= 0).mean(axis=1) >= LEAST_LANDED_SHARE
        scores = _agreement(z, copies[landed][: COPIES - tried])
        beaten, tried = beaten + int((scores >= observed).sum()), tried + len(scores)
        if tried >= COPIES or beaten >= ENOUGH_BEATEN_BY:
            break
    return (beaten + 1) / (tried + 1)


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's, among the p-values that are not NaN."""
    found, tested = np.full(len(p_values), np.nan), ~np.isnan(p_values)
    if tested.any():
        found[tested] = false_discovery_control(p_values[tested])
    return found


def _moved(ends: np.ndarray, ground: Cells, rng: np.random.Generator) -> np.ndarray:
    """Copies in which one random point of the line lies on a random site, at a random bearing."""
    rows = rng.integers(len(ground.lon), size=COPIES_PER_PASS)
    sources, targets = (
        ends[rng.integers(len(ends), size=len(rows)), 0],
        directions(ground.lon[rows], ground.lat[rows]),
    )
    turns = _frames(targets, rng).transpose(0, 2, 1) @ _frames(sources, rng)
    return (ends.reshape(-1, 3) @ turns.transpose(0, 2, 1)).reshape(len(rows), *ends.shape)


def _frames(poles: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    across = np.cross(poles, rng.normal(size=poles.shape))
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    return np.stack([poles, across, np.cross(poles, across)], axis=1)


def _agreement(z: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """For (lines, pairs, 2) rows: the squared mean of the steps' directions, from 0 to 1."""
    steps = (z[lines[..., 0]] - z[lines[..., 1]]) * (lines.min(axis=-1, keepdims=True) >= 0)
    lengths = np.sqrt(np.einsum("lpf,lpf->lp", steps, steps))
    total = np.einsum("lpf,lp->lf", steps, 1 / np.where(lengths > 0, lengths, np.inf))
    return (total**2).sum(axis=1) / np.maximum((lengths > 0).sum(axis=1), 1) ** 2
