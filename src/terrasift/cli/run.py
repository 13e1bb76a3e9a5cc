"""``terrasift run``: check the inputs, drive Snakemake, and say what came of it."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from terrasift.cli.progress import Watcher
from terrasift.cli.slurm import slurm_options
from terrasift.errors import InputError
from terrasift.ground.options import ParcelOptions, PlanOptions
from terrasift.inputs.sources import with_preset
from terrasift.report.options import ReportOptions
from terrasift.runtime import engine
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.guard import guarded
from terrasift.runtime.install import PIPELINE
from terrasift.runtime.options import options_from
from terrasift.runtime.record import RUN, SUMMARY, UNCANCELLED, WORK
from terrasift.runtime.writing import write_whole
from terrasift.settings import Settings
from terrasift.study.study_run import REPORT, StudyRun

WORKFLOW_LOG, SETTINGS = "logs/workflow.log", f"{WORK}/settings.json"


def run_study(
    settings: Settings, until: str, cores: int | None, slurm: bool, extra: list[str]
) -> None:
    """Bring a study's results up to date, and print their summary."""
    if not update_study(settings, until, cores, slurm, extra):
        print("Nothing to do: the results are up to date.")
    out = Path(settings["out"])
    names = [name for name in ResultsFolder(out).entry(RUN).files if (out / name).exists()]
    if SUMMARY in names:
        print((out / SUMMARY).read_text("utf-8"))
    tables = ", ".join(name for name in names if "/" not in name)
    print(f"Report: {out / REPORT}" if REPORT in names else f"Results in {out}: {tables}")


def update_study(
    settings: Settings, until: str, cores: int | None, slurm: bool, extra: list[str]
) -> bool:
    """Run the workflow as far as the stage ``until``. Returns whether there was anything to do."""
    executor = ["--cores", str(cores or "all")]
    if slurm:
        executor = slurm_options(cores, settings["slurm"]["partition"])
    study = StudyRun(settings := with_preset(settings), until)
    if not study.was_published:
        _check(study)
    folder, watcher = study.folder, Watcher(study.folder.path)
    command = [
        *(sys.executable, "-m", engine.__name__, "--snakefile", str(PIPELINE / "Snakefile")),
        # The folder's own lock replaces Snakemake's, which outlives a killed run. A working file
        # is whole and current if it exists, so there is nothing for Snakemake to remember.
        *("--configfile", SETTINGS, "--nolock", "--ignore-incomplete", "--drop-metadata"),
        *(*executor, "--scheduler", "greedy", *extra),
    ]
    with folder.locked():
        folder.checksums.save()
        study.known.save()
        write_whole(folder.path / SETTINGS, json.dumps(settings | {"until": until}).encode())
        with _stopping(folder.path):
            if extra:
                # Whoever passes options to Snakemake wants to see what it says, as in a dry run.
                with guarded(command, folder.path) as process:
                    sys.exit(process.wait())
            folder.claim_logs([WORKFLOW_LOG])
            if not watcher.follow(command, folder.path / WORKFLOW_LOG, warm=not slurm):
                raise InputError(watcher.failure(folder.path / WORKFLOW_LOG))
    return watcher.saw_a_job


@contextmanager
def _stopping(out: Path) -> Iterator[None]:
    """After Ctrl-C, say whether everything did stop."""
    (uncancelled := out / UNCANCELLED).unlink(missing_ok=True)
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

    check_feature_names(options := options_from(ReportOptions, study.settings))
    if study.tiles:
        sites = options_from(PlanOptions, study.settings)
        check_files(sites, options_from(ParcelOptions, study.settings), options, study.known.tiles)
    study.folder.check_free([WORKFLOW_LOG, "run.json"])
