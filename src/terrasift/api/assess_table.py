"""Every stage for a table of features and classes, in one process."""

import os
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from terrasift.clusters.clustering import adopt_partition, cluster_sites
from terrasift.clusters.model import Model
from terrasift.clusters.model_file import write_model
from terrasift.clusters.options import ClusterOptions
from terrasift.clusters.record import Clusters
from terrasift.clusters.sweep import numbers_by_size
from terrasift.errors import InputError
from terrasift.ground.features.samples import Samples, read_samples
from terrasift.ground.features.table import features_table
from terrasift.ground.options import SpaceOptions
from terrasift.ground.space.build_space import build_space
from terrasift.ground.space.record import Space
from terrasift.ground.units.record import Units
from terrasift.ground.units.site_units import NO_UNIT
from terrasift.inputs.files import file_of
from terrasift.inputs.maps.unit import Unit
from terrasift.inputs.sources import other_inputs
from terrasift.inputs.tables.reading import read_table
from terrasift.inputs.tables.table import table_of
from terrasift.novelty.options import VerdictOptions
from terrasift.novelty.verdicts.judging import judge_clusters
from terrasift.novelty.verdicts.tables import novelty_tables
from terrasift.report.findings import Findings
from terrasift.report.options import ReportOptions
from terrasift.report.tables import cluster_tables
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.options import options_from
from terrasift.runtime.provenance import run_record
from terrasift.runtime.record import RUN
from terrasift.runtime.text_files import write_csv, write_json
from terrasift.settings import Settings
from terrasift.study.study_run import REPORT

WRITER = "assess"
TABLES = ("features", "sites", "indexes", "choices", "distances", "novelty", "contingency", "power")


def assess_table(
    source: pd.DataFrame | str | os.PathLike[str],
    classes: str | None,
    clusters: str | None,
    names: list[str],
    settings: Settings,
    cores: int,
    write: bool,
) -> Findings:
    """As ``terrasift.assess``, from resolved settings."""
    inputs = [] if isinstance(source, pd.DataFrame) else [file_of(Path(source)).resolve()]
    table = table_of(source) if isinstance(source, pd.DataFrame) else read_table(Path(source))
    samples = read_samples(table, classes, clusters, names or settings["features"]["use"])
    settings = settings | {"features": settings["features"] | {"use": []}}
    options = options_from(ClusterOptions, settings)
    folder = ResultsFolder(Path(settings["out"]), inputs + other_inputs(settings))
    with ExitStack() as stack:
        if write:
            _check_free(folder)
            stack.enter_context(folder.locked())
        features, units = samples.features, _units(samples)
        space = build_space(features, options_from(SpaceOptions, settings))
        partition, model = _cluster(samples, space, units, options, cores)
        judging = options_from(VerdictOptions, settings)
        verdicts = judge_clusters(features, units, partition, judging, cores)
        record = run_record(settings, inputs, folder.checksums)
        record["columns"] = {"classes": classes, "clusters": clusters}
        findings = Findings(features, space, units, partition, verdicts, record)
        if write:
            with folder.writing(WRITER) as scratch:
                _write(findings, model, options_from(ReportOptions, settings), scratch)
    return findings


def _check_free(folder: ResultsFolder) -> None:
    if folder.holds(RUN):
        raise InputError(
            f"{folder.path}: holds the results of a study of a DEM, which these would replace. "
            "Give another folder with --out."
        )
    folder.check_free(["run.json", "model.nc", REPORT, *(f"{name}.csv" for name in TABLES)])


def _units(samples: Samples) -> Units:
    if samples.classes is None:
        return Units.whole([], np.full(len(samples.features), NO_UNIT))
    codes, symbols = pd.factorize(samples.classes.mask(samples.classes == ""), sort=True)
    return Units.whole([Unit(symbol) for symbol in symbols], codes)


def _cluster(
    samples: Samples, space: Space, units: Units, options: ClusterOptions, cores: int
) -> tuple[Clusters, Model | None]:
    if samples.clusters is None:
        return cluster_sites(samples.features, space, options, cores, units.codes)
    codes, given = pd.factorize(samples.clusters, sort=True)
    numbers = numbers_by_size(np.bincount(codes))
    adopted = adopt_partition(space, numbers[codes], options, cores)
    return replace(adopted, given=given.to_numpy(str)[np.argsort(numbers)]), None


def _write(found: Findings, model: Model | None, options: ReportOptions, out: Path) -> None:
    from terrasift.pages.downloads import DOWNLOADS, pack_downloads
    from terrasift.pages.folder import REPORT_FILES
    from terrasift.report.writing import write_report

    every = cluster_tables(found.features, found.units, found.clusters)
    every |= novelty_tables(found.verdicts, found.units)
    for name, table in (every | {"features": features_table(found.features)}).items():
        write_csv(table, out / f"{name}.csv")
    write_json(found.record, out / "run.json")
    if model:
        write_model(model, out / "model.nc")
    write_report(found, options, None, out / REPORT)
    offered = [out / f"{name}.csv" for name in every]
    pack_downloads(offered, (out / REPORT).with_name(REPORT_FILES) / DOWNLOADS, len(found.features))
