"""The internal indexes of every partition of a sweep, as one table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from terrasift.clustering.guided import guided_bic
from terrasift.clustering.mixture import Mixture
from terrasift.clustering.sweep import Partition
from terrasift.runtime.workers import run_tasks
from terrasift.validity.choice import with_sd
from terrasift.validity.gap import gap
from terrasift.validity.grouping import MAX_EXACT_SITES
from terrasift.validity.internal import index_names, score_together
from terrasift.validity.pairs import sharing_a_pass


def score_sweep(
    x: np.ndarray,
    partitions: list[Partition],
    extra: Sequence[str],
    seed: int,
    cores: int,
    classes: np.ndarray | None = None,
) -> pd.DataFrame:
    """Rows of method, k, index and value. ``extra`` are the costly indexes to add."""
    runs = [[i] for i in range(len(partitions))]
    if 0 < len(x) <= MAX_EXACT_SITES:
        runs = sharing_a_pass([partition.labels for partition in partitions])
    tasks = [(x, [partitions[i] for i in run], extra, seed, classes) for run in runs]
    rows = [row for found in run_tasks(_score, tasks, cores) for row in found]
    return with_sd(pd.DataFrame(rows, columns=["method", "k", "index", "value"]))


def _score(
    x: np.ndarray,
    partitions: list[Partition],
    extra: Sequence[str],
    seed: int,
    classes: np.ndarray | None,
) -> list[tuple[str, int, str, float]]:
    scores, rows = score_together(x, [p.labels for p in partitions], index_names(extra), seed), []
    for partition, values in zip(partitions, scores, strict=True):
        recipe = partition.recipe
        if "covariances" in partition.rule:
            mixture = Mixture(**partition.rule)
            values["bic"] = mixture.bic(x)
            if recipe.guidance and classes is not None:
                values["guided_bic"] = guided_bic(mixture, x, classes, recipe.guidance)
        if "gap" in extra and partition.rule and x.size:
            values |= gap(x, partition.labels, recipe, seed)
        rows += [(recipe.method, recipe.k, *item) for item in values.items()]
    return rows
