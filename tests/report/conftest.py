from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest
from support import with_outlines

from terrasift.ground.sites.plan_file import read_plan
from terrasift.novelty.comparison import compare
from terrasift.report.findings import read_findings
from terrasift.report.options import ReportOptions
from terrasift.report.study import ReportedStudy
from terrasift.report.writing import write_report
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.options import options_from
from terrasift.runtime.provenance import read_record
from terrasift.runtime.record import RUN, WORK


@pytest.fixture
def stored():
    """Reads the findings and the plan of a finished run."""

    def read(out):
        steps = [out / WORK / name for name in ResultsFolder(out).entry(RUN).work]
        paths = {path.stem: path for step in steps for path in step.glob("*.*")}
        return read_findings(paths, read_record(out)), read_plan(paths["plan"])

    return read


def of_rows(record, rows, count):
    """A store with these rows of every array that has a value for each of ``count`` sites."""
    if is_dataclass(record):
        parts = {each.name: getattr(record, each.name) for each in fields(record)}
        return replace(record, **of_rows(parts, rows, count))
    if isinstance(record, dict):
        return {name: of_rows(part, rows, count) for name, part in record.items()}
    if isinstance(record, np.ndarray) and count in record.shape:
        return record.take(rows, axis=record.shape.index(count))
    return record


def without_regions(found):
    """Anomalies, mismatches and contacts name sites by row, so no choice of rows keeps them."""
    none = np.zeros(len(found.features), int)
    return replace(
        found,
        anomalies=replace(found.anomalies, labels=none, regions=(), unusual=()),
        audit=replace(found.audit, areas=none, mismatches=(), contacts=()),
        outlines=None,
        ages=None,
    )


@pytest.fixture
def variant(demo_run, stored, tmp_path):
    """Reports on some of the demo's sites, or on new ones that copy ``rows`` of them."""

    def write(rows, change=None, cores=1, name="report"):
        found, plan = stored(demo_run)
        found = of_rows(without_regions(found), rows, len(found.features))
        found = change(found) if change else found
        labels, verdicts = found.clusters.labels, found.verdicts
        present = np.unique(labels[labels > 0])
        ranks = np.searchsorted(present, labels, side="right")
        units = (
            found.units.codes,
            (len(present), len(found.units.legend)),
            verdicts.smallest_group,
            None,
        )
        counted = compare(found.clusters.x, ranks, *units)
        kept = of_rows(verdicts, (present - 1) % len(verdicts.numbers), len(verdicts.numbers))
        kept = replace(
            kept,
            numbers=present,
            comparison=counted,
            power=verdicts.power,
            counted_sites=counted.sites,
        )
        found = with_outlines(replace(found, verdicts=kept))
        options = options_from(ReportOptions, found.record["settings"])
        write_report(found, options, plan, tmp_path / name / "index.html", cores)
        return ReportedStudy(found, options), plan, tmp_path / name

    return write
