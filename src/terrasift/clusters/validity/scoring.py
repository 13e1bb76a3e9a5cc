"""The internal indexes of every partition of a sweep, as one table."""

from collections.abc import Sequence

import pandas as pd

from terrasift.clusters.guided import guided_bic
from terrasift.clusters.mixture import Mixture
from terrasift.clusters.procedure import Rows
from terrasift.clusters.sweep import Partition
from terrasift.clusters.validity.choice import with_sd
from terrasift.clusters.validity.gap import gap
from terrasift.clusters.validity.grouping import MAX_EXACT_SITES
from terrasift.clusters.validity.internal import index_names, score, score_together
from terrasift.clusters.validity.pairs import sharing_a_pass
from terrasift.clusters.validity.unexplained import unexplained
from terrasift.runtime.workers import run_tasks


def score_sweep(
    rows: Rows, partitions: list[Partition], extra: Sequence[str], seed: int, cores: int
) -> pd.DataFrame:
    """A table of method, k, index and value. ``extra`` are the costly indexes to add."""
    runs = [[i] for i in range(len(partitions))]
    if 0 < len(rows.x) <= MAX_EXACT_SITES:
        runs = sharing_a_pass([partition.labels for partition in partitions])
    tasks = [(rows, [partitions[i] for i in run], extra, seed) for run in runs]
    return _table([line for found in run_tasks(_score, tasks, cores) for line in found])


def deciding_scores(rows: Rows, partitions: list[Partition], seed: int) -> pd.DataFrame:
    """The same within a task, for a few partitions and only the indexes that can choose k."""
    is_voted = rows.weights is None and "covariances" not in partitions[0].rule
    names = index_names(()) if is_voted else ["sd_scat", "sd_dis"]
    found = [score(rows.x, each.labels, names, seed) for each in partitions]
    return _table(_lines(rows, partitions, found, (), seed))


def _table(lines: list[tuple[str, int, str, float]]) -> pd.DataFrame:
    return with_sd(pd.DataFrame(lines, columns=["method", "k", "index", "value"]))


def _score(
    rows: Rows, partitions: list[Partition], extra: Sequence[str], seed: int
) -> list[tuple[str, int, str, float]]:
    scores = score_together(rows.x, [p.labels for p in partitions], index_names(extra), seed)
    return _lines(rows, partitions, scores, extra, seed)


def _lines(
    rows: Rows,
    partitions: list[Partition],
    scores: list[dict[str, float]],
    extra: Sequence[str],
    seed: int,
) -> list[tuple[str, int, str, float]]:
    x, lines = rows.x, []
    for partition, values in zip(partitions, scores, strict=True):
        recipe = partition.recipe
        if "covariances" in partition.rule:
            mixture = Mixture(**partition.rule)
            values["bic"] = mixture.bic(x)
            if recipe.guidance and rows.classes is not None:
                values["guided_bic"] = guided_bic(mixture, x, rows.classes, recipe.guidance)
        if rows.weights is not None:
            values["unexplained"] = unexplained(x, partition.labels, rows.weights)
        if "gap" in extra and partition.rule and x.size:
            values |= gap(x, partition.labels, recipe, seed)
        lines += [(recipe.method, recipe.k, *item) for item in values.items()]
    return lines
