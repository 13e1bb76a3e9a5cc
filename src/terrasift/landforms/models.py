"""Rules that give a cell its class, fitted on a sample of cells."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from terrasift.clusters.methods import Recipe, assign
from terrasift.landforms.measures import Layers, LayerScaling

if TYPE_CHECKING:
    from sklearn.ensemble import RandomForestClassifier

# From cells' layers to their classes, from 0, and to its confidence in percent if it has any.
Classifier = Callable[[Layers], tuple[np.ndarray, np.ndarray | None]]

TREES = 40


def fit_clusters(values: Layers, pixel_m: float, k: int, rng: np.random.Generator) -> Classifier:
    """K-means on the scaled layers.

    A Gaussian mixture would spend its components on the many cells that share one value, such as
    a flood depth of zero.
    """
    scale = LayerScaling.of(values, pixel_m)
    x = scale(values)
    # On level ground only the arbitrary paths of water differ.
    k = min(k, len(np.unique(x, axis=0))) if np.ptp(values["elevation_m"]) else 1
    rule = Recipe("kmeans", k, max_sites=len(x)).fit(x, rng)
    return lambda cells: (assign(rule, scale(cells)), None)


def fit_forest(values: Layers, classes: np.ndarray, seed: int, cores: int) -> Classifier:
    """A random forest in which each class weighs the same, however much of it was labelled."""
    from sklearn.ensemble import RandomForestClassifier

    # Leaves of one cell suit a few points, and would only slow the mapping of many polygons.
    leaf = int(np.clip(np.unique(classes, return_counts=True)[1].min() // 100, 1, 10))
    forest = RandomForestClassifier(
        TREES, min_samples_leaf=leaf, class_weight="balanced", random_state=seed, n_jobs=cores
    )
    # Its threads would add up their votes in any order.
    forest.fit(_table(values), classes).set_params(n_jobs=1)
    return lambda cells: _vote(forest, cells)


def _vote(forest: "RandomForestClassifier", cells: Layers) -> tuple[np.ndarray, np.ndarray]:
    shares = forest.predict_proba(_table(cells))
    return forest.classes_[shares.argmax(axis=1)], np.rint(100 * shares.max(axis=1))


def _table(values: Layers) -> np.ndarray:
    # Trees take values within 1e-7 as equal, and curvatures per metre can all be that small.
    columns = (v * 1e6 if name == "curvature_per_m" else v for name, v in values.items())
    return np.stack(list(columns), axis=1, dtype=np.float32)
