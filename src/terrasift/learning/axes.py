"""Descriptors of any scale, reduced to the few axes along which the learner compares terrain."""

import numpy as np

AXES, MOST_FITTED, ROWS_PER_PASS = 40, 20_000, 4096
# Scores level off here, so that one wild value cannot decide a row. Ranks would do that too, but
# would hide how far a strange terrain lies from all the rest.
MOST_SCORE = 5
# A descriptor that tells no unit from another keeps this much say, where a perfect one has 1 more.
# Few labels show little of which is which, so they are diluted with so many that show nothing.
LEAST_RELEVANCE, DOUBTING_LABELS = 0.2, 100
# So much scatter within units is taken to lie in every direction, in shares of the mean; and a
# direction in which no units differ keeps this much say.
EVEN_SCATTER, LEAST_TELLING = 2, 0.02


def terrain_axes(
    values: np.ndarray, weights: np.ndarray | None, rows: np.ndarray, units: np.ndarray
) -> np.ndarray:
    """The principal components of the descriptors' standard scores, with a total variance of 1.

    Descriptors count by their ``weights``, and for more the better they tell apart the ``units``
    of the labelled ``rows``. A missing value counts as the median.
    """
    sample = values[:: len(values) // MOST_FITTED + 1]
    scaling = np.array([_centre_and_spread(column) for column in sample.T]).T
    relevance = LEAST_RELEVANCE + _relevance(_scores(values[rows], scaling), units)
    scales = np.sqrt(relevance if weights is None else relevance * weights)
    scores = _scores(sample, scaling)
    centre = scores.mean(axis=0, dtype=float)
    scaled = (scores - centre) * scales
    variances, vectors = np.linalg.eigh(scaled.T @ scaled / len(scaled))
    if not (total := variances[-AXES:].sum()) > 1e-12:
        return np.zeros((len(values), 1), np.float32)
    loadings = scales[:, None] * vectors[:, -AXES:] / np.sqrt(total)
    del scores, scaled
    axes = np.empty((len(values), loadings.shape[1]), np.float32)
    for part in (slice(i, i + ROWS_PER_PASS) for i in range(0, len(values), ROWS_PER_PASS)):
        axes[part] = (_scores(values[part], scaling) - centre) @ loadings
    return axes


def sharpened(axes: np.ndarray, rows: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The axes, stretched where the ``units`` of these rows differ, and shrunk where each varies.

    This is Fisher's discriminant, taken only as far as the labels bear. The variance stays 1.
    """
    member = units[:, None] == np.unique(units)
    freedom = len(units) - member.shape[1]
    means = member @ (member.T @ axes[rows].astype(float) / member.sum(axis=0)[:, None])
    scatter = axes[rows] - means
    within, vectors = np.linalg.eigh(scatter.T @ scatter)
    if within.max() < 1e-9:
        return axes
    # With few labels it gains nothing, and only makes each look right when it is held out.
    trust = freedom**2 / (freedom**2 + DOUBTING_LABELS**2)
    evened = vectors / np.sqrt(trust * within / within.mean() + EVEN_SCATTER)
    apart = (means - means.mean(axis=0)) @ evened
    between, vectors = np.linalg.eigh(apart.T @ apart)
    telling = np.sqrt(between.clip(0) / (between.max() + 1e-12))
    loadings = evened @ vectors * np.sqrt(1 - trust + trust * telling + LEAST_TELLING)
    sample = axes[:: len(axes) // MOST_FITTED + 1] @ loadings
    return axes @ (loadings / np.sqrt(sample.var(axis=0).sum() + 1e-12)).astype(np.float32)


def _relevance(scores: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The share of each column's variance that lies between units, beyond what chance gives."""
    member = units[:, None] == np.unique(units)
    if (freedom := len(units) - member.shape[1]) < 1:
        return np.zeros(scores.shape[1])
    means = member.T @ scores / member.sum(axis=0)[:, None]
    within = ((scores - member @ means) ** 2).sum(axis=0) / freedom
    share = 1 - (within + 1e-12) / (scores.var(axis=0, ddof=1) + 1e-12)
    return np.maximum(share, 0) * freedom / (freedom + DOUBTING_LABELS)


def _centre_and_spread(column: np.ndarray) -> tuple[float, float]:
    """The median, and a standard deviation that ignores the tails unless they are all there is."""
    if not len(known := column[np.isfinite(column)].astype(float)):
        return 0.0, 1.0
    low, middle, high = np.quantile(known, [0.1, 0.5, 0.9])
    return middle, (high - low) / 2.56 or known.std() or 1.0


def _scores(values: np.ndarray, scaling: np.ndarray) -> np.ndarray:
    scores = ((values - scaling[0]) / (MOST_SCORE * scaling[1])).astype(np.float32)
    return MOST_SCORE * np.nan_to_num(np.tanh(scores, out=scores), copy=False)
