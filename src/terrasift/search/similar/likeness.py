"""How like some examples the ground is, and how well the examples find each other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from terrasift.search.similar.space import Ground

# Beyond this share of the examples, nothing gains by lying farther along their axis.
PLATEAU_QUANTILE, LEAST_NEARNESS = 0.6, 0.01
# A ruggedness far outside the examples' range costs a few times this, in deviations of the axis.
RUGGEDNESS_WEIGHT, EXCESS_WEIGHT, LEAST_RUGGEDNESS_VARIANCE = 0.06, 0.4, 0.05
MOST_HELD_OUT, MOST_BACKGROUND = 30, 20_000


@dataclass(frozen=True)
class Query:
    """The examples, the number of ``sites`` that they lie on, and each group of counter-examples.

    ``variances`` are those of all the ground along each axis.
    """

    like: Ground
    sites: int
    unlike: Sequence[Ground]
    variances: np.ndarray

    def scores(self, ground: Ground) -> np.ndarray:
        """One site says nothing of which traits matter, so it acts by plain nearness.

        Many give a Fisher axis against all the ground. Among ground that is as far along it as
        they are, the nearest and the most equally rugged ranks first.
        """
        centre = self.like.z.mean(axis=0)
        apart = _half_squares(ground.z, centre)
        found, spread = -apart, 1.0
        if self.sites > 1:
            spread = float(np.sqrt(centre**2 @ self.variances)) or 1.0
            along = np.minimum(
                ground.z @ centre, np.quantile(self.like.z @ centre, PLATEAU_QUANTILE)
            )
            found = along - max(LEAST_NEARNESS, self.sites**-2.0) * apart
            found -= spread * self._unequal_ruggedness(ground)
        if self.unlike:
            # Only ground that is about as near to a counter-example as to the examples loses.
            others = [_half_squares(ground.z, each.z.mean(axis=0)) for each in self.unlike]
            found -= np.logaddexp(0, apart - np.min(others, axis=0))
        return found / spread

    def _unequal_ruggedness(self, ground: Ground) -> np.ndarray:
        own = self.like.ruggedness
        middle, spread = own.mean(axis=0), np.sqrt(own.var(axis=0) + LEAST_RUGGEDNESS_VARIANCE)
        off, count = (ground.ruggedness - middle) / spread, max(own.shape[1], 1)
        # The axis rewards ground that is more extreme than the examples, so that side costs more.
        beyond = np.maximum(off * np.sign(middle) - 1, 0).sum(axis=1) / count
        return RUGGEDNESS_WEIGHT * np.log1p((off**2).sum(axis=1) / count) + EXCESS_WEIGHT * beyond


def query_of(
    ground: Ground, site: np.ndarray, rows: np.ndarray, unlike: Sequence[Ground] = ()
) -> Query:
    """From the ``rows`` of the examples among all the ``ground``, whose parcels lie on ``site``."""
    some = ground.z[:: len(ground) // MOST_BACKGROUND + 1]
    return Query(ground[rows], len(np.unique(site[rows])), unlike, some.var(axis=0))


def held_out(
    ground: Ground, site: np.ndarray, examples: Sequence[np.ndarray], unlike: Sequence[Ground] = ()
) -> np.ndarray:
    """The share of other ground that each example's middle parcel outranks, when it is left out.

    That is for the first 30 ``examples``, each a list of rows. It is NaN with nothing to search by.
    """
    every = np.unique(np.concatenate(examples))
    others = np.delete(np.arange(len(ground)), every)
    background = ground[others[:: len(others) // MOST_BACKGROUND + 1]]
    found = np.full(len(examples[:MOST_HELD_OUT]), np.nan)
    for i, rows in enumerate(examples[:MOST_HELD_OUT]):
        if len(rest := np.setdiff1d(every, rows, assume_unique=True)) and len(others):
            query = query_of(ground, site, rest, unlike)
            found[i] = (query.scores(background) < np.median(query.scores(ground[rows]))).mean()
    return found


def _half_squares(z: np.ndarray, centre: np.ndarray) -> np.ndarray:
    offsets = z - centre
    return np.einsum("ij,ij->i", offsets, offsets).astype(float) / 2
