"""Gaussian mixtures that are rewarded for agreeing, or for disagreeing, with known classes.

The objective is

    mean log likelihood + WEIGHT_NATS * guidance * NMI(components, classes)

in which a site's share in each component comes from its features alone. So the result is an
ordinary mixture, which assigns new sites without knowing their class.
"""

import numpy as np
from scipy.special import entr, xlogy

from terrasift.clusters.mixture import Mixture, MixtureFitter, hard_state
from terrasift.clusters.starts import mixture_starts

# At full guidance, complete agreement outweighs any difference of fit that real groupings show.
WEIGHT_NATS = 10.0


def agreement(shares: np.ndarray, classes: np.ndarray) -> tuple[float, np.ndarray]:
    """The NMI of (components, rows) of shares with classes from 0, and n times its gradient.

    Rows of class -1 have none, and do not count.
    """
    known, slope = classes >= 0, np.zeros_like(shares)
    joint = np.array([np.bincount(classes[known], row[known]) for row in shares]) / known.sum()
    own, theirs = joint.sum(axis=1, keepdims=True) + 1e-12, joint.sum(axis=0) + 1e-12
    entropy, lift = max(entr(own).sum(), 1e-6), np.maximum(joint / own / theirs, 1e-6)
    scale = np.sqrt(entropy * max(entr(theirs).sum(), 1e-6))
    nmi = float(xlogy(joint, lift).sum() / scale)
    slope[:, known] = (np.log(lift) / scale + nmi / (2 * entropy) * np.log(own))[:, classes[known]]
    return nmi, slope / known.mean()


def guided_bic(mixture: Mixture, x: np.ndarray, classes: np.ndarray, guidance: float) -> float:
    """BIC with the objective in place of the likelihood."""
    logs = mixture.log_joint(x)
    nmi, _ = agreement(np.exp(logs - np.logaddexp.reduce(logs, axis=0)), classes)
    return mixture.bic(x) - 2 * len(x) * WEIGHT_NATS * guidance * nmi


def fit_guided(
    x: np.ndarray,
    classes: np.ndarray,
    k: int,
    guidance: float,
    structures: list[str],
    rng: np.random.Generator,
) -> Mixture:
    """Ascend from the plain starts, and from those of a view that stresses or hides the classes."""
    means = np.zeros_like(x)
    for label in np.unique(classes):
        means[classes == label] = x[classes == label].mean(axis=0)
    view = means + 0.05 * (x - means) if guidance > 0 else x - means
    starts, short = mixture_starts(x, k, rng) + mixture_starts(view, k, rng), []
    for structure in structures:
        fitter = MixtureFitter(x, structure)
        ends = (_ascend(fitter, hard_state(s, k), classes, guidance, 6) for s in starts)
        short.append((fitter, *max(ends, key=lambda end: end[1])))
    short.sort(key=lambda end: end[0].bic(*end[1:]))
    finished = [(c, *_ascend(c, state, classes, guidance, 100)) for c, state, _ in short[:2]]
    fitter, state, _ = min(finished, key=lambda end: end[0].bic(*end[1:]))
    return fitter.mixture(state)


def _ascend(
    fitter: MixtureFitter, state: np.ndarray, classes: np.ndarray, guidance: float, steps: int
) -> tuple[np.ndarray, float]:
    """Natural-gradient ascent: an EM step whose shares lean toward the reward, halved on a loss."""
    weight = WEIGHT_NATS * guidance

    def assess(state: np.ndarray) -> tuple[float, np.ndarray]:
        shares, fit = fitter.run_em(state, 1, 0)
        nmi, slope = agreement(shares, classes)
        leaning = shares * (1 + weight * (slope - (shares * slope).sum(axis=0)))
        return fit + weight * nmi, leaning

    (score, target), size = assess(state), 1.0
    for _ in range(steps):
        trial = state + size * (target - state)
        found, onward = assess(trial) if trial.sum(axis=1).min() > 0 else (-np.inf, target)
        if not found > score:
            size /= 2
            continue
        gain, state, score, target = found - score, trial, found, onward
        if gain < 1e-4 * size:
            break
        size = min(1.5 * size, 1)
    return state, score
