"""``terrasift run``: check the inputs, drive Snakemake, and say what came of it."""

import json
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from terrasift.cli.slurm import slurm_options
from terrasift.errors import InputError
from terrasift.inputs.sources import other_inputs, with_demo, with_preset
from terrasift.runtime.code import module_digest
from terrasift.runtime.digests import digest
from terrasift.runtime.folder import WORK, ResultsFolder
from terrasift.runtime.guard import guarded
from terrasift.runtime.install import PIPELINE
from terrasift.runtime.options import options_from
from terrasift.runtime.writing import write_whole
from terrasift.settings import Settings
from terrasift.stages.options import PlanOptions, ReportOptions, ThresholdOptions
from terrasift.stages.schedule import BATCHED, Schedule
from terrasift.stages.steps import results_of, stages_until

WORKFLOW_LOG, SUMMARY = "logs/workflow.log", f"{WORK}/summary.json"


def run_study(
    settings: Settings, until: str, cores: int | None, slurm: bool, extra: list[str]
) -> None:
    """Bring a study's results up to date, and print their summary."""
    if not update_study(settings, until, cores, slurm, extra):
        print("Nothing to do: the results are up to date.")
    print(_summary(Path(settings["out"]), until, options_from(ThresholdOptions, settings)))


def _summary(out: Path, until: str, limits: ThresholdOptions) -> str:
    """It is kept, since its libraries take longer to load than the rest of an idle run."""
    results = {name: e.files for name, e in ResultsFolder(out).entries().items() if e.made_from}
    code = module_digest(Path(__file__).with_name("summary.py"))
    made_from = digest([str(out), until, asdict(limits), results, code])
    with suppress(OSError, ValueError, KeyError):
        return json.loads((out / SUMMARY).read_bytes())[made_from]
    from terrasift.cli.summary import summarise

    text = summarise(out, until, limits)
    write_whole(out / SUMMARY, json.dumps({made_from: text}).encode())
    return text


def update_study(
    settings: Settings, until: str, cores: int | None, slurm: bool, extra: list[str]
) -> bool:
    """Run the workflow as far as the stage ``until``. Returns whether there was anything to do."""
    out = Path(settings["out"])
    executor = ["--cores", str(cores or "all")]
    if slurm:
        executor = slurm_options(cores, settings["slurm"]["partition"])
    settings = with_preset(settings)
    schedule = _checked(settings, until)
    wanted = schedule.wanted
    with schedule.folder.locked() as lock:
        (out / WORK / "settings.json").write_text(
            json.dumps(settings | {"until": until}), encoding="utf-8"
        )
        command = [
            *(sys.executable, "-m", "snakemake", *results_of(*stages_until(until))),
            *("--snakefile", str(PIPELINE / "Snakefile"), "--configfile", f"{WORK}/settings.json"),
            # The folder's own lock replaces Snakemake's, which outlives a killed run. A failed job
            # leaves no output, so any file of that name is the user's, and must be kept.
            *("--nolock", "--rerun-incomplete", "--keep-incomplete"),
            *(*executor, "--scheduler", "greedy", *extra),
        ]
        schedule.folder.checksums.save()
        if extra:
            # Whoever passes options to Snakemake wants to see what it says. It may be a dry run.
            with guarded(command, out, lock) as process:
                sys.exit(process.wait())
        if stale := schedule.stale(wanted):
            _run_quietly(schedule, wanted, command, lock, [] if slurm else [*stale, BATCHED])
        else:
            schedule.clear(wanted)
            schedule.end(succeeded=True)
    return bool(stale)


def _checked(settings: Settings, until: str) -> Schedule:
    """Refuse bad input before anything is written or any long job starts."""
    with_demo(settings)
    if (out := Path(settings["out"])).is_file():
        raise InputError(f"{out}: is a file, not a folder for results. Give another --out.")
    for path in other_inputs(settings):
        if not path.exists():
            raise InputError(f"{path}: no such file. Check the path.")
    schedule = Schedule(settings, until)
    # Inputs that every result was made from have passed these checks before.
    if not schedule.folder.entries() or schedule.stale(schedule.wanted):
        from terrasift.stages.checks import check_feature_names, check_files

        check_feature_names(options := options_from(ReportOptions, settings))
        if settings["dem"]:
            check_files(options_from(PlanOptions, schedule.settings), options)
        schedule.folder.check_free([WORKFLOW_LOG])
    schedule.check(schedule.wanted)
    return schedule


def _run_quietly(
    schedule: Schedule, wanted: list[str], command: list[str], lock: int, warm: list[str]
) -> None:
    from terrasift.cli.progress import Watcher

    folder, succeeded = schedule.folder, False
    watcher = Watcher(folder.path)
    schedule.begin(wanted)
    folder.open_logs("workflow-log", [WORKFLOW_LOG])
    try:
        succeeded = watcher.follow(command, lock, folder.path / WORKFLOW_LOG, warm)
        if not succeeded:
            raise InputError(watcher.failure(folder.path / WORKFLOW_LOG))
    except KeyboardInterrupt:
        print("Stopped. Run the same command to resume.", file=sys.stderr)
        raise
    finally:
        # On a full disk the logs stay open, and the cause of the failure is what must be told.
        with suppress(OSError):
            folder.seal("workflow-log")
            schedule.end(succeeded)
