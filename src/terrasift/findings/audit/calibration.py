"""From a discriminant's evidence on held-out ground to probabilities that mean what they say."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from terrasift.space.descriptors import WIDE_STEPS

MOST_SITES, LEAST_SITES, FOLDS = 20_000, 30, 10
KNOTS = (0, 0.2, 0.4, 0.6, 0.8)


def tempered(
    evidence: np.ndarray, sizes: np.ndarray, units: np.ndarray
) -> tuple[np.ndarray, float]:
    """Log probabilities by (site, unit), and the weight that the log likelihoods get in them.

    A discriminant is far too bold on new ground. So ``evidence``, and the training ``sizes``, are
    weighted as best predicts the mapped ``units``. Evidence is -inf for a unit that was not learnt.
    """
    is_learnt = np.isfinite(evidence)
    # With no unit left to learn from, the commonest is as good a guess as any.
    is_learnt[~is_learnt.any(axis=1), np.bincount(units[units >= 0]).argmax()] = True
    every = np.where(np.isfinite(evidence), evidence, 0), np.log(np.maximum(sizes, 1))
    rows = _sample(units)
    rows = rows[is_learnt[rows, units[rows]]]
    terms, truth = (
        np.array([each[rows] for each in every], float),
        (np.arange(len(rows)), units[rows]),
    )

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(
            np.where(is_learnt[rows], np.tensordot(weights, terms, 1), -np.inf), axis=1
        )
        return -logs[truth].sum(), (terms * np.exp(logs)).sum(axis=(1, 2)) - terms[:, *truth].sum(
            axis=1
        )

    first, second = minimize(loss, [0.3, 1], jac=True, bounds=[(1e-3, 1), (0, 1.5)]).x.tolist()
    return log_softmax(
        np.where(is_learnt, first * every[0] + second * every[1], -np.inf), axis=1
    ), first


def success_rates(
    logs: np.ndarray, touching: csr_array, blocks: np.ndarray, units: np.ndarray
) -> np.ndarray:
    """How often the likeliest unit is the mapped one, at sites like each. NaN in a tiny study.

    It is a logistic regression, fitted without the site's own block, on that unit's probability at
    the site and round it. Both enter as broken lines: the boldest guesses are not the surest.
    """
    from sklearn.linear_model import LogisticRegression

    rows, best, found = _sample(units), logs.argmax(axis=1), np.full(len(units), np.nan)
    if len(rows) < LEAST_SITES:
        return found
    sites, around = np.arange(len(best)), np.exp(logs)
    own = around[sites, best]
    for _ in range(WIDE_STEPS):
        around = (touching @ around + around) / (touching.sum(axis=1)[:, None] + 1)
    pieces = [10 * np.clip(p - knot, 0, 0.2) for p in (own, around[sites, best]) for knot in KNOTS]
    terms, is_right = np.column_stack(pieces), best == units
    for fold in np.unique(blocks % FOLDS):
        held = blocks % FOLDS == fold
        # With one outcome there is nothing to regress, and Laplace's rule gives the rate.
        if len(np.unique(outcomes := is_right[learnt := rows[~held[rows]]])) < 2:
            found[held] = (outcomes.sum() + 1) / (len(outcomes) + 2)
        else:
            fit = LogisticRegression(solver="newton-cholesky").fit(terms[learnt], outcomes)
            found[held] = fit.predict_proba(terms[held])[:, 1]
    return found


def _sample(units: np.ndarray) -> np.ndarray:
    mapped = np.flatnonzero(units >= 0)
    return mapped[:: len(mapped) // MOST_SITES + 1]
