"""How well the default features predict the mapped unit on held-out regions of Mars.

Usage: python benchmarks/unit_prediction.py RESULTS, for the results of a run with a map.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import norm, rankdata
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from terrasift.inputs.coordinates import directions
from terrasift.stores.features import read_features

BLOCKS, FOLDS, MIN_SITES = 60, 5, 20
# The default features were chosen with the layouts of seeds 0 to 3, so those are not scored.
SEEDS = range(100, 120)


def accuracies(values: np.ndarray, units: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The accuracy of a linear discriminant on rank-normalised features, for each block layout."""
    x = norm.ppf((rankdata(values, axis=0) - 0.5) / len(values))
    found = []
    for seed in SEEDS:
        blocks = KMeans(BLOCKS, n_init=1, random_state=seed).fit_predict(points)
        folds = PredefinedSplit(np.random.default_rng(seed).permutation(BLOCKS)[blocks] % FOLDS)
        found.append(
            np.mean(cross_val_predict(LinearDiscriminantAnalysis(), x, units, cv=folds) == units)
        )
    return np.array(found)


def main(results: Path) -> None:
    store = read_features(results / "features.nc")
    sites = pd.read_csv(results / "sites.csv")
    kept = (sites["unit"].map(sites["unit"].value_counts()) >= MIN_SITES).to_numpy()
    sites, table = sites[kept], pd.DataFrame(store.values)[kept]
    units, points = sites["unit"].to_numpy(str), directions(sites["lon"], sites["lat"])
    default = [name for name, feature in store.about.items() if feature.core]
    around = ["regional_relief_m", "topographic_position", "regional_roughness_deg", "patchiness"]
    print(f"{len(sites)} sites, {len(set(units))} units")
    print(f"commonest unit: {sites['unit'].value_counts(normalize=True).max():.1%}")
    for title, names in {
        "default features": default,
        "without the surroundings": [name for name in default if name not in around],
        "drainage alone": ["tau", "gamma", "beta", "rho"],
    }.items():
        found = accuracies(table[names].fillna(table[names].median()).to_numpy(), units, points)
        print(f"{title} ({len(names)}): {found.mean():.1%}, {found.min():.1%} to {found.max():.1%}")
    explained = 1 - 1 / np.linalg.inv(table[default].corr("spearman")).diagonal()
    print(f"most redundant: {default[explained.argmax()]}, R2 {explained.max():.2f} on the others")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
