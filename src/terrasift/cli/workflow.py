"""Checking a study's inputs, and driving Snakemake."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from terrasift.cli.progress import Watcher
from terrasift.errors import InputError
from terrasift.ground.options import ParcelOptions, PlanOptions
from terrasift.report.options import ReportOptions
from terrasift.runtime.guard import guarded, process_group
from terrasift.runtime.install import PIPELINE
from terrasift.runtime.options import options_from
from terrasift.runtime.record import UNCANCELLED, WORK
from terrasift.runtime.warm import ADDRESS_VARIABLE, warm_jobs
from terrasift.runtime.writing import write_whole
from terrasift.study.study_run import RECEIPT, STAGES, StudyRun
from terrasift.study.up_to_date import note_up_to_date, run_digest

WORKFLOW_LOG = "logs/workflow.log"
SETTINGS = f"{WORK}/settings.json"
SNAKEMAKE = [
    *(sys.executable, "-m", "terrasift.runtime.engine", "--snakefile", str(PIPELINE / "Snakefile")),
    *("--configfile", SETTINGS, "--scheduler", "greedy"),
    # The folder's own lock replaces Snakemake's, which outlives a killed run. A working file is
    # whole and current if it exists, so there is nothing for Snakemake to remember.
    *("--nolock", "--ignore-incomplete", "--drop-metadata"),
]
# For each stage, the step whose libraries are imported while Snakemake starts.
HEAVIEST_STEPS = ("compute_features", "cluster_sites", "audit_map", "write_report")
SPARE_THREADS = 2


def run_workflow(
    study: StudyRun, cores: int | None, cluster: list[str] | None, extra: list[str]
) -> bool:
    """Run it here, or with the options of a ``cluster``. Returns whether any job ran."""
    folder = study.folder
    made_from = run_digest(study)
    with ExitStack() as stack:
        group = stack.enter_context(process_group())
        environment = dict(os.environ)
        if not (cluster or extra or ADDRESS_VARIABLE in environment):
            environment |= stack.enter_context(warm_jobs(group, _expected_steps(study, cores)))
        if not study.was_published:
            _check(study)

        stack.enter_context(folder.locked())
        folder.checksums.save()
        study.known.save()
        config = study.given | {"until": study.until}
        write_whole(folder.path / SETTINGS, json.dumps(config).encode())
        stack.enter_context(_stopping(folder.path))
        if extra:
            # Whoever passes options to Snakemake wants to see what it says, as in a dry run.
            command = [*SNAKEMAKE, *(cluster or ["--cores", str(cores or "all")]), *extra]
            with guarded(command, folder.path, group) as process:
                sys.exit(process.wait())

        folder.claim_logs([WORKFLOW_LOG])
        watcher = Watcher(folder.path)
        command = [*SNAKEMAKE, *(cluster or local_options(cores))]
        if not watcher.follow(command, folder.path / WORKFLOW_LOG, group=group, env=environment):
            raise InputError(watcher.failure(folder.path / WORKFLOW_LOG))
        if not (folder.path / RECEIPT).exists():
            raise InputError("Snakemake ended too soon. Run the same command to resume.")
        note_up_to_date(study, made_from)
    return watcher.saw_a_job


def local_options(cores: int | None) -> list[str]:
    """With the whole machine, another job may run beside one that asks for every core.

    Such a job reads and writes on one core, which would leave the others idle.
    """
    if hasattr(os, "sched_getaffinity"):
        available = len(os.sched_getaffinity(0))
    else:
        available = os.cpu_count() or 1
    cores = cores or available
    if cores != available or cores == 1:
        return ["--cores", str(cores)]
    return [
        *("--cores", str(cores + SPARE_THREADS), "--max-threads", str(cores)),
        *("--default-resources", "jobs_at_once=1", "--resources", f"jobs_at_once={cores}"),
    ]


def _expected_steps(study: StudyRun, cores: int | None) -> list[str]:
    steps = list(HEAVIEST_STEPS[: STAGES.index(study.until) + 1])
    is_demo = not study.tiles
    if is_demo and cores != 1 and study.until != "features":
        steps.insert(1, "compile_ahead")
    return steps


@contextmanager
def _stopping(out: Path) -> Iterator[None]:
    """After Ctrl-C, say whether everything did stop."""
    uncancelled = out / UNCANCELLED
    uncancelled.unlink(missing_ok=True)
    try:
        yield
    except KeyboardInterrupt:
        said = "Stopped. Run the same command to resume."
        if commands := uncancelled.exists() and uncancelled.read_text("utf-8"):
            said = f"SLURM did not answer, so its jobs may still run. Before you resume: {commands}"
        print(said, file=sys.stderr)
        raise


def _check(study: StudyRun) -> None:
    """Refuse bad input before anything is written or any long job starts."""
    from terrasift.cli.checks import check_feature_names, check_files

    options = options_from(ReportOptions, study.settings)
    check_feature_names(options)
    if study.tiles:
        sites = options_from(PlanOptions, study.settings)
        check_files(sites, options_from(ParcelOptions, study.settings), options, study.known.tiles)
    study.folder.check_free([WORKFLOW_LOG, "run.json"])
