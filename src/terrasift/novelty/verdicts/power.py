"""What the study would have found: terrains planted in it, and put through its own procedure."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from terrasift.clusters.procedure import Procedure, Rows
from terrasift.clusters.sweep import fit_partition
from terrasift.clusters.validity.choice import choose_k
from terrasift.clusters.validity.scoring import deciding_scores
from terrasift.clusters.validity.stability import mean_matches, resampled_matches
from terrasift.ground.space.covariance import matrix_power, residuals
from terrasift.novelty.trials import Trials, patch
from terrasift.novelty.verdicts.sites import JudgedSites

SEPARATIONS_SD = (4, 6, 9, 14)
SHARES = (0.01, 0.02, 0.04, 0.08)
TRIALS, MISSES_ALLOWED, RESAMPLES = (2, 3), 1, 5
LEAST_MATCH = 0.5


@dataclass(frozen=True)
class Planting:
    """A study's sites and procedure, the k that it may choose from, and its bar for stability.

    No statistic passes at a k unless it exceeds that k's ``least_statistics``.
    """

    judged: JudgedSites
    procedure: Procedure
    ks: tuple[int, ...]
    least_statistics: tuple[float, ...]
    least_stability: float

    @cached_property
    def scatter_root(self) -> np.ndarray:
        """The root of a typical unit's covariance."""
        left = residuals(self.judged.x, self.judged.units)[self.judged.units >= 0]
        return matrix_power(left.T @ left / len(left), 0.5)


def smallest_found(
    planting: Planting, critical: Callable[[int], float], seed: int, cores: int
) -> np.ndarray:
    """For each separation, the smallest share of sites that is found in 4 of 5 trials, or NaN.

    ``critical`` gives the statistic that a cluster must pass at a k. A terrain that is found is
    taken to be found when it is larger or farther too, so only the edge of the table is tried. But
    a large patch can fail by swallowing a unit, so no size is given up at the last separation.
    """
    judged = planting.judged

    def is_matched(outcome: tuple[int, float]) -> bool:
        return outcome[0] > 0

    def passes(outcome: tuple[int, float]) -> bool:
        k, statistic = outcome
        return bool(k and statistic > critical(k))

    def is_found(separation_sd: int, share: float) -> bool:
        count = round(share * len(judged.x))
        stream = [seed, 4, separation_sd, count]
        trials = Trials(_trial, (planting, separation_sd, count), TRIALS, stream, cores)
        # Null planets are drawn for another k only if the terrain would otherwise be found.
        return trials.succeed(is_matched, MISSES_ALLOWED) and trials.succeed(passes, MISSES_ALLOWED)

    room = (judged.units >= 0).sum() / 2
    left = [share for share in SHARES if judged.least <= round(share * len(judged.x)) <= room]
    found, smallest = [], np.nan
    for separation_sd in SEPARATIONS_SD:
        while left and is_found(separation_sd, left[-1]):
            smallest = left.pop()
        found.append(smallest)
    if np.isnan(smallest):
        smaller = (share for share in left[:-1] if is_found(SEPARATIONS_SD[-1], share))
        found[-1] = next(smaller, np.nan)
    return np.array(found)


def _trial(
    planting: Planting, separation_sd: float, count: int, rng: np.random.Generator
) -> tuple[int, float]:
    """The chosen k and the statistic of a stable cluster that matches and may pass, or else 0.

    The terrain has a typical unit's scatter, and lies in a random direction from its own unit.
    """
    judged, procedure = planting.judged, planting.procedure
    planted = patch(np.flatnonzero(judged.units >= 0), judged.points, count, rng)
    direction = rng.normal(size=judged.x.shape[1])
    offset = separation_sd * direction / np.linalg.norm(direction)
    home = judged.x[judged.units == judged.units[planted[0]]].mean(axis=0)
    x = judged.x.copy()
    x[planted] = home + (offset + rng.normal(size=(count, len(home)))) @ planting.scatter_root

    rows = Rows.of(x, judged.classes, procedure.segmenter)
    seed = int(rng.integers(2**31))
    tried = {k: fit_partition(rows, procedure.at(k).recipe, seed) for k in planting.ks}
    matches = {k: _matches(each.labels[rows.of_site] - 1, planted) for k, each in tried.items()}
    statistics = {
        k: float(judged.separation(x, tried[k].labels[rows.of_site] - 1).statistic[match.argmax()])
        for k, match in matches.items()
        if match.max() >= LEAST_MATCH
    }
    bars = zip(planting.ks, planting.least_statistics, strict=True)
    if not (hopeful := [k for k, least in bars if statistics.get(k, -np.inf) > least]):
        return 0, 0
    k = choose_k(deciding_scores(rows, list(tried.values()), seed), procedure.recipe.method)[0]
    if k not in hopeful:
        return 0, 0
    labels, best = tried[k].labels[rows.of_site] - 1, matches[k].argmax()
    again = (x, labels, judged.classes, judged.blocks, procedure.at(k), rng)
    refits: list[np.ndarray] = []
    # The rest cannot matter once these would pass with zeros for them.
    while len(refits) < RESAMPLES and (
        not refits or np.nansum(refits, axis=0)[best] < RESAMPLES * planting.least_stability
    ):
        refits.append(resampled_matches(*again))
    if not mean_matches(refits)[0][best] >= planting.least_stability:
        return 0, 0
    return k, statistics[k]


def _matches(labels: np.ndarray, planted: np.ndarray) -> np.ndarray:
    sizes = np.bincount(labels)
    shared = np.bincount(labels[planted], minlength=len(sizes))
    return shared / (sizes + len(planted) - shared)
