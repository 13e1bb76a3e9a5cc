"""What the study would have found: terrains planted among its own sites."""

from dataclasses import replace

import numpy as np

from terrasift.clustering.methods import Recipe
from terrasift.novelty.judged_sites import JudgedSites
from terrasift.novelty.null import residuals
from terrasift.novelty.shapes import matrix_power

SEPARATIONS_SD = (4, 6, 9, 14)
SHARES = (0.01, 0.02, 0.04, 0.08)
TRIALS, MISSES_ALLOWED = 5, 1


def smallest_found(
    judged: JudgedSites,
    recipe: Recipe,
    critical: float,
    separation_sd: float,
    rng: np.random.Generator,
) -> float:
    """The smallest share of sites found in 4 of 5 trials at this separation, or NaN.

    A planted terrain has the scatter of a typical unit, and is moved from one unit's mean in a
    random direction. It is found if, with one cluster more, a cluster matches it and passes the
    ``critical`` statistic.
    """
    mapped = np.flatnonzero(judged.units >= 0)
    left = residuals(judged.x, judged.units)[mapped]
    root, wider = matrix_power(left.T @ left / len(left), 0.5), replace(recipe, k=recipe.k + 1)

    def is_found(count: int) -> bool:
        rows, direction = rng.choice(mapped, count, replace=False), rng.normal(size=len(root))
        offset = separation_sd * direction / np.linalg.norm(direction)
        home = judged.x[judged.units == judged.units[rows[0]]].mean(axis=0)
        x = judged.x.copy()
        x[rows] = home + (offset + rng.normal(size=(count, len(root)))) @ root
        labels, statistics = judged.recluster(x, wider, rng)
        shared = np.bincount(labels[rows], minlength=len(statistics))
        match = shared / (np.bincount(labels) + count - shared)
        return bool(((match >= 0.5) & (statistics > critical)).any())

    for share in SHARES:
        count, misses = round(share * len(judged.x)), 0
        if not judged.least <= count <= len(mapped) / 2:
            continue
        for _ in range(TRIALS):
            if (misses := misses + (not is_found(count))) > MISSES_ALLOWED:
                break
        else:
            return share
    return np.nan
