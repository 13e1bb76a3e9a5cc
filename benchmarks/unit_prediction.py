"""How well the audit's discriminant predicts the mapped unit on held-out regions of Mars.

Usage: python -m benchmarks.unit_prediction RESULTS, for the results of a run with a map. It sees
neither elevation nor position. Beside it is scikit-learn's discriminant on the default features.
"""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from terrasift.findings.audit.calibration import tempered
from terrasift.findings.audit.discriminant import Sums
from terrasift.space.descriptors import descriptors
from terrasift.stages.audit_map import predictors
from terrasift.stores.features import Features
from terrasift.stores.saved_study import SavedStudy

BLOCKS, FOLDS, MIN_SITES = 60, 5, 20
# The features and the discriminant were chosen with the layouts of seeds 0 to 3.
SEEDS = range(100, 120)
Predictor = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def by_the_audit(x: np.ndarray, units: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each site's likeliest unit, learnt without its fold."""
    whole = Sums.about_means(x, units, units.max() + 1)
    evidence, sizes = np.empty((2, len(x), units.max() + 1))
    for held in (folds == fold for fold in range(FOLDS)):
        rest = whole.without(x[held], units[held])
        evidence[held], sizes[held] = rest.log_likelihoods(x[held]), rest.sites
    return tempered(evidence, sizes, units)[0].argmax(axis=1)


def by_the_peer(x: np.ndarray, units: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """The same by scikit-learn."""
    found, x = np.empty_like(units), np.nan_to_num(x)
    for held in (folds == fold for fold in range(FOLDS)):
        found[held] = LinearDiscriminantAnalysis().fit(x[~held], units[~held]).predict(x[held])
    return found


def accuracies(
    predict: Predictor,
    x: np.ndarray,
    features: Features,
    symbols: np.ndarray,
    seeds: Iterable[int] = SEEDS,
) -> np.ndarray:
    """For each layout of blocks, on the units that have 20 sites."""
    kept = (symbols != "") & (pd.Series(symbols).groupby(symbols).transform("size") >= MIN_SITES)
    units, found = pd.factorize(symbols[kept])[0], []
    for seed in seeds:
        blocks = KMeans(BLOCKS, n_init=1, random_state=seed).fit_predict(features.points[kept])
        folds = np.random.default_rng(seed).permutation(BLOCKS)[blocks] % FOLDS
        found.append(np.mean(predict(x[kept], units, folds) == units))
    return np.array(found)


def main(results: Path) -> None:
    """Print a line for each set of features."""
    study = SavedStudy(results)
    features, symbols = study.features, study.by_site("unit")
    every = tuple(name for name in features.values if name != "elevation_m")
    terrain = tuple(name for name in every if not features.about[name].layer)

    def alone(*names: str) -> np.ndarray:
        return descriptors(np.column_stack([features.values[n] for n in names]), np.empty((0, 2)))

    for title, (predict, x) in {
        "peer, drainage alone": (by_the_peer, alone("tau", "gamma", "beta", "rho")),
        "peer, default features": (
            by_the_peer,
            alone(*(n for n in terrain if features.about[n].core)),
        ),
        "audit, topography": (by_the_audit, predictors(features, terrain)),
        "audit, with any layers": (by_the_audit, predictors(features, every)),
    }.items():
        found = accuracies(predict, x, features, symbols)
        print(f"{title}: {found.mean():.1%}, {found.min():.1%} to {found.max():.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
