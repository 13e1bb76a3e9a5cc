"""The study of Rendón et al. (2011): how often does each index find the true number of groups?

Usage: python -m benchmarks.rendon [--classes COLUMN] [--seed N] [TABLE...]
Twelve synthetic sets are generated; labelled tables are added to them.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from terrasift import InputError
from terrasift.clusters.methods import Recipe
from terrasift.clusters.procedure import Rows
from terrasift.clusters.sweep import sweep
from terrasift.clusters.validity.external import EXTERNAL, external_indexes
from terrasift.clusters.validity.internal import INDEXES, score
from terrasift.ground.features.samples import read_samples
from terrasift.ground.space.scaling import fit_scaling
from terrasift.inputs.tables.reading import read_table

METHODS, KS = ("bisecting_kmeans", "kmeans"), range(2, 9)
INTERNAL = ["bic", "calinski_harabasz", "davies_bouldin", "silhouette", "dunn"]
HIGHER_IS_BETTER = {name: INDEXES[name].higher_is_better for name in INTERNAL} | {
    name: EXTERNAL[name][2] for name in ("f_measure", "nmi", "purity", "entropy")
}
# Groups, and the distance between neighbouring centres in standard deviations.
LAYOUTS = {"apart": (3, 10), "many": (6, 9), "touching": (4, 5), "overlapping": (5, 3)}
SHAPES = ("round", "elongated", "unequal")

Labelled = tuple[np.ndarray, np.ndarray]


def synthetic_sets(seed: int) -> dict[str, Labelled]:
    """Points in a plane, in groups round a ring: four layouts of three shapes."""
    rng, sets = np.random.default_rng(seed), {}
    for layout, (k, spacing) in LAYOUTS.items():
        angles = 2 * np.pi * np.arange(k) / k
        centres = spacing / (2 * np.sin(np.pi / k)) * np.exp(1j * angles)
        for shape in SHAPES:
            sizes = np.geomspace(200, 30 if shape == "unequal" else 200, k).astype(int)
            truth = np.repeat(np.arange(k), sizes)
            along, across = rng.normal(size=(2, len(truth))) * np.sqrt(sizes[truth] / 200)
            stretch = 1.7 if shape == "elongated" else 1
            turns = np.exp(1j * rng.uniform(0, np.pi, k))[truth]
            points = centres[truth] + (along * stretch + 1j * across / stretch) * turns
            sets[f"{layout}, {shape}"] = np.column_stack([points.real, points.imag]), truth
    return sets


def read_labelled(path: Path, classes: str) -> Labelled:
    """A table's features, unscaled as in the paper, and its classes."""
    samples = read_samples(read_table(path), classes, None, [])
    assert samples.classes is not None
    features = samples.features
    x = fit_scaling(features.values, features.about, [], "none")[0].apply(features.values)
    return x, pd.factorize(samples.classes.mask(samples.classes == ""))[0]


def chosen_ks(x: np.ndarray, truth: np.ndarray, method: str, seed: int) -> dict[str, int]:
    """The k at which each index is best. A tie goes to the smaller k."""
    partitions, _ = sweep(Rows.of(x), [Recipe(method, k) for k in KS], seed, 1)
    values = pd.DataFrame(
        [score(x, p.labels, INTERNAL) | external_indexes(p.labels, truth) for p in partitions],
        [p.recipe.k for p in partitions],
    ).round(12)
    return {
        name: values[name].idxmax() if higher else values[name].idxmin()
        for name, higher in HIGHER_IS_BETTER.items()
    }


def study(sets: dict[str, Labelled], method: str, seed: int) -> pd.DataFrame:
    """A row a data set: its true k, and each index's choice."""
    rows = [
        {"true_k": truth.max() + 1} | chosen_ks(x, truth, method, seed)
        for x, truth in sets.values()
    ]
    return pd.DataFrame(rows, list(sets))


def main() -> None:
    """Print each method's choices, and how many are right."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--classes", default="label")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sets = {f"synthetic: {name}": each for name, each in synthetic_sets(options.seed).items()}
    try:
        sets |= {str(path): read_labelled(path, options.classes) for path in options.tables}
    except InputError as error:
        sys.exit(f"error: {error}")
    for method in METHODS:
        table = study(sets, method, options.seed)
        table.loc["right"] = table.eq(table["true_k"], axis=0).sum()
        print(f"\n{method}\n{table.to_string()}")


if __name__ == "__main__":
    main()
