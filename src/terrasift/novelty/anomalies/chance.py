"""How strong the best region is by chance, and how faint a region would still be found."""

from dataclasses import dataclass, replace

import numpy as np

from terrasift.ground.space.covariance import matrix_power, shrunk
from terrasift.novelty.anomalies.departures import standardised
from terrasift.novelty.anomalies.likeness import distance_between, reference_of
from terrasift.novelty.anomalies.search import MOST_SHARE, Search
from terrasift.novelty.nulls.field import Field
from terrasift.novelty.nulls.settling import PLANETS_STREAM, Drawing, PValues, plain_p_value
from terrasift.novelty.nulls.shapes import own_marginal
from terrasift.novelty.nulls.surrogate import Surrogate
from terrasift.novelty.trials import Trials, patch
from terrasift.runtime.replicates import Drawn, Replicates

# The regions from the fourth to the twelfth show how lumpy a planet is all over.
RANKS, BACKGROUND = 50, slice(3, 12)
TRIALS, MISSES_ALLOWED = (4, 6), 2
PLANTED_SITES, SEPARATIONS_SD, LEAST_MATCH = 25, (2, 3, 4, 6, 9), 0.3


@dataclass(frozen=True)
class Chance:
    """The strongest region's score on each null planet, in ``best``.

    Of the first batch there are also the ``scores`` of the ``RANKS`` best regions, and the best
    one's ``distances``. They alone correct the null, so that later planets are all counted alike.
    """

    scores: np.ndarray
    distances: np.ndarray
    best: np.ndarray
    drawing: Drawing

    @classmethod
    def of(
        cls, nulls: Replicates, drawing: Drawing, cores: int, drawn: Drawn | None = None
    ) -> "Chance":
        """From the first batch of ``null_searches``."""
        found = nulls.first(drawing.looks()[0], cores, drawn)
        return cls(
            scores=found[:, :RANKS], distances=found[:, RANKS], best=found[:, 0], drawing=drawing
        )

    def settled(
        self, nulls: Replicates, scores: np.ndarray, cores: int, drawn: Drawn | None = None
    ) -> "Chance":
        """With as many more planets as the regions that stand out need."""
        best = self.drawing.until_settled(
            replace(nulls, task=_best_score),
            lambda best: replace(self, best=best).reaches(scores),
            cores,
            {n: row[0] for n, row in {**(drawn or {}), **dict(enumerate(self.scores))}.items()},
            matters=np.arange(len(scores)) < self.standing_out(scores),
        )
        return replace(self, best=best)

    def lumpiness(self, scores: np.ndarray) -> float:
        """How much stronger a planet's lesser regions are than the null planets', and at least 1.

        Craters strewn at random make lumps everywhere that no smooth field has. The bar is raised
        by as much, as in genomic control (Devlin and Roeder 1999).
        """
        real, usual = scores[BACKGROUND], np.median(self.scores, axis=0)[BACKGROUND]
        ratios = [own / null for own, null in zip(real, usual, strict=False) if null > 0]
        return max(float(np.median(ratios)), 1.0) if ratios else 1.0

    def standing_out(self, scores: np.ndarray) -> int:
        """How many regions to list: the most of which a third are more than chance would give.

        That is a false discovery rate of two thirds, read from the median null planet. It is lax,
        as these are only places to look. The strongest is always listed, since its p-value is that
        of the whole search.
        """
        usual, ranks = np.median(self.scores, axis=0), np.arange(len(scores))
        clear = scores > usual[np.minimum(2 * ranks // 3, RANKS - 1)]
        return int(ranks[clear].max(initial=0)) + 1

    def p_values(self, scores: np.ndarray) -> PValues:
        """How often the very best region of a null planet does as well as each of these."""
        return self.drawing.p_values(self.reaches(scores))

    def reaches(self, scores: np.ndarray) -> np.ndarray:
        """Whether it does, by (planet, region)."""
        return self.lumpiness(scores) * self.best[:, None] >= scores


def null_searches(
    search: Search, x: np.ndarray, field: Field | None, drawing: Drawing, seed: int
) -> Replicates:
    """The same search on surrogates of the searched sites, whose factors and field are given."""
    surrogate = Surrogate(standardised(x, search.units), search.units, None, own_marginal, field)
    return Replicates(_null_planet, (search, surrogate), drawing.most, [seed, PLANETS_STREAM])


def planted_sites(search: Search) -> int:
    """No more than a region that the search can list."""
    return min(PLANTED_SITES, int(MOST_SHARE * search.sites))


def faintest_found(
    search: Search,
    x: np.ndarray,
    points: np.ndarray,
    chance: Chance,
    seed: int,
    cores: int,
) -> float:
    """The least separation at which a planted patch is significant in 8 of 10 trials, or NaN."""
    passing_p = chance.drawing.passing_p
    for separation_sd in SEPARATIONS_SD:
        planting = (search, x, points, chance, separation_sd)
        trials = Trials(planted_p_value, planting, TRIALS, [seed, 8, separation_sd], cores)
        if trials.succeed(lambda p_value: p_value <= passing_p, MISSES_ALLOWED):
            return separation_sd
    return np.nan


def planted_p_value(
    search: Search,
    x: np.ndarray,
    points: np.ndarray,
    chance: Chance,
    separation_sd: float,
    rng: np.random.Generator,
) -> float:
    """Shift a patch in a random direction, by so many of its unit's standard deviations."""
    planted = patch(np.arange(len(x)), points, planted_sites(search), rng)
    home = search.units == search.units[planted[0]]
    direction = rng.normal(size=x.shape[1])
    left = x[home] - x[home].mean(axis=0)
    scatter = shrunk(left.T @ left, len(left) - 1, np.atleast_2d(np.cov(x.T)))
    x = x.copy()
    x[planted] += separation_sd * direction / np.linalg.norm(direction) @ matrix_power(scatter, 0.5)
    found = search.run(x, RANKS)
    matched = [jaccard(region, search.searched[planted]) >= LEAST_MATCH for region in found.regions]
    return float(plain_p_value(chance.reaches(found.scores))[matched].min(initial=1))


def jaccard(first: np.ndarray, second: np.ndarray) -> float:
    """The rows that two regions share, over those that either has."""
    shared = len(np.intersect1d(first, second, assume_unique=True))
    return shared / (len(first) + len(second) - shared)


def _best_score(search: Search, surrogate: Surrogate, rng: np.random.Generator) -> np.ndarray:
    return search.run(surrogate.draw(rng), 1).scores.max(initial=0)


def _null_planet(search: Search, surrogate: Surrogate, rng: np.random.Generator) -> np.ndarray:
    z = surrogate.draw(rng)
    found = search.run(z, RANKS)
    scores = np.pad(found.scores, (0, RANKS - len(found.scores)))
    if not found.regions:
        return np.append(scores, np.nan)
    x = np.zeros((search.sites, z.shape[1]))
    codes = np.full(search.sites, -1)
    x[search.searched] = z
    if search.is_mapped:
        codes[search.searched] = search.units
    own = np.intersect1d(found.regions[0], search.searched, assume_unique=True)
    rest = reference_of(found.regions[0], codes, search.pairs)[1]
    return np.append(scores, distance_between(x, own, rest))
