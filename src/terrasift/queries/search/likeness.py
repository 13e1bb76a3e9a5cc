"""How like some examples every site is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from terrasift.space.covariance import matrix_power, shrunk
from terrasift.space.descriptors import descriptors

# Whitening in full would magnify noise, so the covariance borrows eight white sites for each site.
BORROWED_PER_SITE = 8
LEAST_NEARNESS, EXTREME_QUANTILE = 0.1, 0.9
MOST_HELD_OUT, MOST_BACKGROUND = 30, 20_000


def search_space(values: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Each site's normal scores and its neighbours', with what they say twice discounted."""
    x = np.nan_to_num(descriptors(values, pairs)[:, : 2 * values.shape[1]])
    x -= x.mean(axis=0)
    own, white = x.T.astype(float) @ x, np.eye(x.shape[1])
    covariance = (1 + BORROWED_PER_SITE) * shrunk(own, len(x), white, BORROWED_PER_SITE * len(x))
    return x @ matrix_power(covariance / BORROWED_PER_SITE, -0.5).astype(np.float32)


def scores(z: np.ndarray, like: np.ndarray, unlike: Sequence[np.ndarray] = ()) -> np.ndarray:
    """For the rows ``z``, from the rows of examples and of groups of counter-examples.

    Many examples give a Fisher axis against all the ground, on which nothing gains by being more
    extreme than they are. One says little of which traits matter, so nearness counts for more.
    """
    centre = like.mean(axis=0)
    along = np.minimum(z @ centre, np.quantile(like @ centre, EXTREME_QUANTILE))
    apart = ((z - centre) ** 2).sum(axis=1) / 2
    found = along - max(LEAST_NEARNESS, len(like) ** -2.0) * apart
    if unlike:
        # Only ground that is about as near to a counter-example as to the examples loses.
        nearest = np.min(
            [((z - rows.mean(axis=0)) ** 2).sum(axis=1) / 2 for rows in unlike], axis=0
        )
        found -= np.logaddexp(0, apart - nearest)
    return found.astype(float)


@dataclass(frozen=True)
class HeldOut:
    """An example's rows, and the share of other ground that it outranks when it is left out."""

    rows: np.ndarray
    outranks: float


def held_out(
    z: np.ndarray, examples: Sequence[np.ndarray], unlike: Sequence[np.ndarray] = ()
) -> list[HeldOut]:
    """For the first 30 of several separate ``examples``, each a list of rows."""
    if len(examples) < 2:
        return []
    every = np.concatenate(examples)
    others = np.setdiff1d(np.arange(len(z)), every)
    background, found = z[others[:: len(others) // MOST_BACKGROUND + 1]], []
    for rows in examples[:MOST_HELD_OUT] if len(others) else []:
        rest = z[np.setdiff1d(every, rows)]
        own = np.median(scores(z[rows], rest, unlike))
        found.append(HeldOut(rows, float((scores(background, rest, unlike) < own).mean())))
    return found
