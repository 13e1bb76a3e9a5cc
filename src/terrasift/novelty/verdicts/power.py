"""What the study would have found: terrains planted in it, and put through its own procedure."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from terrasift.clusters.procedure import Procedure, Rows
from terrasift.clusters.sweep import fit_partition
from terrasift.clusters.validity.choice import choose_k
from terrasift.clusters.validity.scoring import deciding_scores
from terrasift.clusters.validity.stability import mean_matches, resampled_matches
from terrasift.ground.space.covariance import matrix_power, residuals
from terrasift.novelty.verdicts.sites import JudgedSites
from terrasift.runtime.workers import run_seeded

SEPARATIONS_SD = (4, 6, 9, 14)
SHARES = (0.01, 0.02, 0.04, 0.08)
TRIALS, MISSES_ALLOWED, RESAMPLES = 5, 1, 5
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


def smallest_found(
    planting: Planting, critical: Callable[[int], float], seed: int, cores: int
) -> np.ndarray:
    """For each separation, the smallest share of sites that is found in 4 of 5 trials, or NaN.

    ``critical`` gives the statistic that a cluster must pass at a k. A terrain that is found is
    taken to be found when it is larger or farther too, so only the edge of the table is tried. But
    a large patch can fail by swallowing a unit, so no size is given up at the last separation.
    """
    judged = planting.judged

    def is_found(separation_sd: int, share: float) -> bool:
        count, outcomes = round(share * len(judged.x)), []
        for part, trials in enumerate((MISSES_ALLOWED + 1, TRIALS - MISSES_ALLOWED - 1)):
            tasks = [(planting, separation_sd, count)] * trials
            outcomes += run_seeded(_trial, tasks, [seed, 4, separation_sd, count, part], cores)
            if sum(not k for k, _ in outcomes) > MISSES_ALLOWED:
                return False
        # Only now are null planets drawn for any other k.
        return sum(not (k and found > critical(k)) for k, found in outcomes) <= MISSES_ALLOWED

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


def patch(
    rows: np.ndarray, points: np.ndarray | None, count: int, rng: np.random.Generator
) -> np.ndarray:
    """The ``count`` of these rows that lie nearest to a random one, which comes first.

    Rows without positions have no neighbours, and are drawn at random.
    """
    if points is None:
        return rng.choice(rows, count, replace=False)
    return rows[np.argsort(-points[rows] @ points[rng.choice(rows)], kind="stable")[:count]]


def _trial(
    planting: Planting, separation_sd: float, count: int, rng: np.random.Generator
) -> tuple[int, float]:
    """The chosen k and the statistic of a stable cluster that matches and may pass, or else 0.

    The terrain has a typical unit's scatter, and lies in a random direction from its own unit.
    """
    judged, procedure = planting.judged, planting.procedure
    mapped = np.flatnonzero(judged.units >= 0)
    left, planted = (
        residuals(judged.x, judged.units)[mapped],
        patch(mapped, judged.points, count, rng),
    )
    root, direction = matrix_power(left.T @ left / len(left), 0.5), rng.normal(size=left.shape[1])
    offset, x = separation_sd * direction / np.linalg.norm(direction), judged.x.copy()
    home = x[judged.units == judged.units[planted[0]]].mean(axis=0)
    x[planted] = home + (offset + rng.normal(size=(count, len(root)))) @ root

    rows, seed = Rows.of(x, judged.classes, procedure.segmenter), int(rng.integers(2**31))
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
