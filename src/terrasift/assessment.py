"""The whole analysis for any table of features and classes, in one process."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from terrasift import tables
from terrasift.clustering.sweep import numbers_by_size
from terrasift.findings import Findings
from terrasift.inputs.legend import Unit
from terrasift.inputs.samples import read_samples
from terrasift.inputs.tables import read_table, table_of
from terrasift.job import whole_files
from terrasift.novelty.judgement import judge
from terrasift.provenance import run_record
from terrasift.results import RECORD, claim, clear_results
from terrasift.settings import Settings, load
from terrasift.sites.units import NO_UNIT, unit_table
from terrasift.store import write_csv, write_dataset, write_json
from terrasift.validity.selection import adopt_partition, select_partition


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

    ``table`` is a data frame or the path of a CSV file. ``classes`` names its column of known
    classes, and ``clusters`` a column that holds a partition to score in place of clustering.
    ``features`` default to the other columns of numbers; ``lon`` and ``lat`` are positions and
    ``site`` is a name. ``settings`` are by dotted key, such as ``{"clustering.k": [2, 3]}``.
    With ``out``, the tables and the report are written to that folder.

    Raises ``InputError`` for a table or setting that cannot be used.
    """
    overrides = [*(settings or {}).items(), *([("out", Path(out))] if out else [])]
    options = load(overrides=overrides, source="settings")
    found = analyse(table, classes, clusters, list(features), options, cores, write=out is not None)
    return Assessment(
        tables.novelty_table(found.novelty, found.units),
        tables.distances_table(found.novelty, found.units),
        tables.indexes_table(found.clusters, found.units),
        tables.sites_table(found.features, found.units, found.clusters),
        found.notes,
    )


def analyse(
    source: pd.DataFrame | str | os.PathLike[str],
    classes: str | None,
    clusters: str | None,
    names: list[str],
    settings: Settings,
    cores: int,
    write: bool,
) -> Findings:
    """As ``assess``, from resolved settings."""
    inputs = [] if isinstance(source, pd.DataFrame) else [Path(source).resolve()]
    table = table_of(source) if isinstance(source, pd.DataFrame) else read_table(Path(source))
    samples = read_samples(table, classes, clusters, names or settings["features"]["use"])
    settings = settings | {"features": settings["features"] | {"use": []}}
    out, features = Path(settings["out"]), samples.features
    with claim(out, inputs) if write else nullcontext():
        units, model = _units(samples.classes, features.sizes["site"]), None
        if samples.clusters is None:
            partition, model = select_partition(features, settings, cores, units["code"].values)
        else:
            codes, given = pd.factorize(samples.clusters, sort=True)
            numbers = numbers_by_size(np.bincount(codes))
            partition = adopt_partition(features, numbers[codes], settings, cores)
            partition["given"] = ("number", given.to_numpy(str)[np.argsort(numbers)])
        novelty = judge(features, units, partition, settings, cores)
        record = run_record(settings, inputs) | {
            "columns": {"classes": classes, "clusters": clusters}
        }
        findings = Findings(features, units, partition, novelty, record)
        if write:
            _write(findings, model, out)
    return findings


def _units(classes: pd.Series | None, rows: int) -> xr.Dataset:
    if classes is None:
        return unit_table([], np.full(rows, NO_UNIT))
    codes, symbols = pd.factorize(classes.mask(classes == ""), sort=True)
    return unit_table([Unit(symbol) for symbol in symbols], codes)


def _write(found: Findings, model: xr.Dataset | None, out: Path) -> None:
    from terrasift.report.pages import write_report

    clear_results(out)
    every = tables.cluster_tables(found.features, found.units, found.clusters)
    every |= tables.novelty_tables(found.novelty, found.units)
    every["features"] = tables.features_table(found.features)
    paths = {name: out / f"{name}.csv" for name in every}
    paths |= {"record": out / RECORD, "index": out / "report" / "index.html"}
    paths |= {} if model is None else {"model": out / "model.nc"}
    with whole_files(paths) as partial:
        for name, table in every.items():
            write_csv(table, partial[name])
        write_json(found.record, partial["record"])
        if model is not None:
            write_dataset(model, partial["model"], "model")
        write_report(found, None, partial["index"])
