"""indexes.csv."""

import numpy as np
import pandas as pd

from terrasift.clusters.record import Clusters
from terrasift.clusters.validity.external import external_indexes
from terrasift.ground.units.record import Units


def indexes_table(clusters: Clusters, units: Units) -> pd.DataFrame:
    """indexes.csv"""
    rows = list(clusters.scores.itertuples(index=False, name=None))
    partitions = list(clusters.tried.itertuples(index=False, name=None))
    for partition, labels in zip(partitions, clusters.tried_labels, strict=True):
        found = external_indexes(labels, np.where(labels > 0, units.codes, -1))
        rows += [(*partition, *item) for item in found.items()]
    rows.sort(key=lambda row: partitions.index(row[:2]))
    table, chosen = pd.DataFrame(rows, columns=clusters.scores.columns), clusters.recipe
    return table.assign(chosen=(table["method"] == chosen.method) & (table["k"] == chosen.k))
