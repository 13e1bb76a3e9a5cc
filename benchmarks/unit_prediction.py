"""How well the audit's learner predicts the mapped unit of sites in held-out regions of Mars.

Usage: python -m benchmarks.unit_prediction DATA [--layouts N]. It sees neither elevation nor
position. Beside it is scikit-learn's discriminant on the sites' features.
"""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from benchmarks.audit_rates import MappedGround
from benchmarks.studies import mars_layers, space_for
from terrasift.audit.parcels import predictors, shares_of_parcels
from terrasift.audit.prediction import Prediction, mapped_units
from terrasift.learning.learner import learn

BLOCKS, FOLDS, MIN_SITES = 60, 5, 20
# The descriptors were chosen with the layout of seed 0.
FIRST_SEED = 100
Predictor = Callable[[MappedGround, np.ndarray, np.ndarray], np.ndarray]


def by_the_audit(mars: MappedGround, kept: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each site's likeliest unit, learnt without the parcels of its fold."""
    parcels, codes = mars.parcels, mars.units.codes
    x, weights = predictors(mars.features, parcels, ())
    mapped = mapped_units(
        shares_of_parcels(mars.features, parcels, mars.units, mars.geology.units_at)
    )
    found, is_taught = np.empty_like(codes), np.isin(mapped, codes[kept])
    for held in (folds == fold for fold in range(FOLDS)):
        labels = np.where(is_taught & (parcels.overlap_km2 @ held == 0), mapped, -1)
        learnt = learn(x, parcels.points, labels, weights=weights)
        by_parcel = Prediction(learnt.unit, learnt.probability, np.zeros(len(parcels), bool))
        found[held] = by_parcel.of_sites(parcels.overlap_km2, codes).unit[held]
    return found


def by_the_peer(mars: MappedGround, kept: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """The same by scikit-learn."""
    x, codes = space_for(mars.features).scaled, mars.units.codes
    found = np.empty_like(codes)
    for held in (folds == fold for fold in range(FOLDS)):
        peer = LinearDiscriminantAnalysis().fit(x[kept & ~held], codes[kept & ~held])
        found[held] = peer.predict(x[held])
    return found


def accuracies(predict: Predictor, mars: MappedGround, seeds: Iterable[int]) -> np.ndarray:
    """For each layout of blocks, on the units that have 20 sites."""
    codes, points, found = mars.units.codes, mars.features.points, []
    kept = (codes >= 0) & (mars.units.sites[codes] >= MIN_SITES)
    for seed in seeds:
        blocks = KMeans(BLOCKS, n_init=1, random_state=seed).fit(points[kept]).predict(points)
        folds = np.random.default_rng(seed).permutation(BLOCKS)[blocks] % FOLDS
        found.append(np.mean((predict(mars, kept, folds) == codes)[kept]))
    return np.array(found)


def main() -> None:
    """Print a line for each predictor, from topography and with the three layers."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--layouts", type=int, default=20)
    given = parser.parse_args()
    data, seeds = given.data.resolve(), range(FIRST_SEED, FIRST_SEED + given.layouts)
    for title, layers in (("topography", []), ("with layers", mars_layers(data))):
        mars = MappedGround.of(data, layers=layers)
        for predict in (by_the_audit, by_the_peer):
            found = accuracies(predict, mars, seeds)
            spread = f"{found.min():.1%} to {found.max():.1%}"
            print(f"{title}, {predict.__name__}: {found.mean():.1%}, {spread}", flush=True)


if __name__ == "__main__":
    main()
