"""How strong the best region is by chance, and how faint a region would still be found."""

from dataclasses import dataclass

import numpy as np

from terrasift.findings.anomalies.departures import standardised
from terrasift.findings.anomalies.likeness import distance_between, reference_of
from terrasift.findings.anomalies.search import Search
from terrasift.findings.novelty.power import patch
from terrasift.findings.novelty.shapes import own_marginal
from terrasift.findings.novelty.surrogate import Surrogate
from terrasift.runtime.replicates import Drawn, Replicates
from terrasift.runtime.workers import run_seeded
from terrasift.space.covariance import matrix_power, shrunk

# The regions from the fourth to the twelfth show how lumpy a planet is all over.
RANKS, BACKGROUND = 50, slice(3, 12)
TRIALS, MISSES_ALLOWED = 10, 2
PLANTED_SITES, SEPARATIONS_SD, LEAST_MATCH = 25, (2, 3, 4, 6, 9), 0.3


@dataclass(frozen=True)
class Chance:
    """For each null planet: its ``RANKS`` best regions' scores, and its best one's distance."""

    scores: np.ndarray
    distances: np.ndarray

    @classmethod
    def of(
        cls,
        search: Search,
        x: np.ndarray,
        points: np.ndarray,
        replicates: int,
        seed: int,
        cores: int,
        drawn: Drawn | None = None,
    ) -> "Chance":
        """For the searched sites, whose factors and positions are given."""
        found = null_searches(search, x, points, replicates, seed).every(cores, drawn)
        return cls(found[:, :RANKS], found[:, RANKS])

    def lumpiness(self, scores: np.ndarray) -> float:
        """How much stronger a planet's lesser regions are than the null planets', and at least 1.

        Craters strewn at random make lumps everywhere that no smooth field has. The bar is raised
        by as much, as in genomic control (Devlin and Roeder 1999).
        """
        real, usual = scores[BACKGROUND], np.median(self.scores, axis=0)[BACKGROUND]
        ratios = [own / null for own, null in zip(real, usual, strict=False) if null > 0]
        return max(float(np.median(ratios)), 1.0) if ratios else 1.0

    def standing_out(self, scores: np.ndarray) -> int:
        """How many regions to list: the most for which chance gives under half as many as strong.

        That is a false discovery rate of one half, read from the median null planet. The strongest
        is always listed, since its p-value is that of the whole search.
        """
        usual, ranks = np.median(self.scores, axis=0), np.arange(len(scores))
        clear = scores > usual[np.minimum(ranks // 2, RANKS - 1)]
        return int(ranks[clear].max(initial=0)) + 1

    def p_values(self, scores: np.ndarray) -> np.ndarray:
        """How often the very best region of a null planet does as well as each of these."""
        reached = (self.lumpiness(scores) * self.scores[:, :1] >= scores).sum(axis=0)
        return (reached + 1) / (len(self.scores) + 1)


def null_searches(
    search: Search, x: np.ndarray, points: np.ndarray, replicates: int, seed: int
) -> Replicates:
    """The same search on surrogates of the searched sites."""
    scatter, rng = standardised(x, search.units), np.random.default_rng([seed, 6])
    surrogate = Surrogate(scatter, search.units, points, own_marginal, rng)
    return Replicates(_null_planet, (search, surrogate), replicates, [seed, 7])


def faintest_found(
    search: Search,
    x: np.ndarray,
    points: np.ndarray,
    chance: Chance,
    level: float,
    seed: int,
    cores: int,
) -> float:
    """The least separation at which a planted patch is significant in 8 of 10 trials, or NaN."""
    for separation_sd in SEPARATIONS_SD:
        misses = 0
        for part, trials in enumerate((MISSES_ALLOWED + 2, TRIALS - MISSES_ALLOWED - 2)):
            tasks = [(search, x, points, chance, separation_sd)] * trials
            p_values = run_seeded(planted_p_value, tasks, [seed, 8, separation_sd, part], cores)
            if (misses := misses + sum(p_value > level for p_value in p_values)) > MISSES_ALLOWED:
                break
        else:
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
    planted, x = patch(np.arange(len(x)), points, min(PLANTED_SITES, len(x)), rng), x.copy()
    home, direction = search.units == search.units[planted[0]], rng.normal(size=x.shape[1])
    left = x[home] - x[home].mean(axis=0)
    scatter = shrunk(left.T @ left, len(left) - 1, np.atleast_2d(np.cov(x.T)))
    x[planted] += separation_sd * direction / np.linalg.norm(direction) @ matrix_power(scatter, 0.5)
    found = search.run(x, RANKS)
    matched = [jaccard(region, search.searched[planted]) >= LEAST_MATCH for region in found.regions]
    return float(chance.p_values(found.scores)[matched].min(initial=1))


def jaccard(first: np.ndarray, second: np.ndarray) -> float:
    """The rows that two regions share, over those that either has."""
    shared = len(np.intersect1d(first, second, assume_unique=True))
    return shared / (len(first) + len(second) - shared)


def _null_planet(search: Search, surrogate: Surrogate, rng: np.random.Generator) -> np.ndarray:
    z = surrogate.draw(rng)
    found = search.run(z, RANKS)
    scores = np.pad(found.scores, (0, RANKS - len(found.scores)))
    if not found.regions:
        return np.append(scores, np.nan)
    x, codes = np.zeros((search.sites, z.shape[1])), np.full(search.sites, -1)
    x[search.searched] = z
    if search.is_mapped:
        codes[search.searched] = search.units
    own = np.intersect1d(found.regions[0], search.searched)
    rest = reference_of(found.regions[0], codes, search.pairs)[1]
    return np.append(scores, distance_between(x, own, rest))
