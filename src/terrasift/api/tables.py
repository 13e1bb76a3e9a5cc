"""``assess``, for any table."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from terrasift.api.arguments import as_column, as_columns, as_count, as_overrides, wrong_type
from terrasift.api.assess_table import assess_table
from terrasift.clusters.tables import indexes_table
from terrasift.novelty.verdicts.tables import distances_table, novelty_table
from terrasift.report.tables import sites_table
from terrasift.settings import load


@dataclass(frozen=True)
class Assessment:
    """The tables of the same names that a run writes, and what the reader should be told."""

    novelty: pd.DataFrame
    distances: pd.DataFrame
    indexes: pd.DataFrame
    sites: pd.DataFrame
    notes: list[str]


def assess(
    table: pd.DataFrame | str | os.PathLike[str],
    *,
    classes: str | None = None,
    clusters: str | None = None,
    features: Sequence[str] = (),
    out: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    cores: int = 1,
) -> Assessment:
    """Cluster the rows of a table, and give each cluster a verdict against the classes.

    ``table`` is a data frame or the path of a table. ``classes`` names its column of known
    classes, and ``clusters`` a column that holds a partition to score in place of clustering.
    ``features`` default to the other columns of numbers; ``lon`` and ``lat`` are positions and
    ``site`` is a name. ``settings`` are by dotted key, such as ``{"clustering.k": [2, 3]}``.
    With ``out``, the tables and the report are written to that folder.

    Raises ``InputError`` for a table or setting that cannot be used.

    >>> table = pd.DataFrame({"x": [0, 1, 2, 50, 51, 52] * 10, "kind": list("aaabbb") * 10})
    >>> assess(table, classes="kind", settings={"clustering.k": [2]}).novelty["verdict"].tolist()
    ['confirms', 'confirms']
    """
    if not isinstance(table, pd.DataFrame | str | os.PathLike):
        raise wrong_type("table", table, "a data frame or a path")
    found = assess_table(
        table,
        None if classes is None else as_column("classes", classes),
        None if clusters is None else as_column("clusters", clusters),
        as_columns("features", features),
        load(overrides=as_overrides(settings, out=out), source="settings"),
        as_count("cores", cores, 1),
        write=out is not None,
    )
    return Assessment(
        novelty_table(found.verdicts, found.units),
        distances_table(found.verdicts, found.units),
        indexes_table(found.clusters, found.units),
        sites_table(found.features, found.units, found.clusters),
        found.notes,
    )
