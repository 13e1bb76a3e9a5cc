"""``terrasift run``: check the inputs, drive Snakemake, and say what came of it."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from terrasift.bundle import PIPELINE
from terrasift.cli.progress import Watcher, guarded
from terrasift.cli.slurm import slurm_options
from terrasift.errors import InputError
from terrasift.inputs.files import find_tiles, stamp
from terrasift.job import PARTIAL_PREFIX, UNFINISHED
from terrasift.results import (
    RECORD,
    STAGES,
    WORK,
    claim,
    clear_results,
    drop_outdated,
    results_until,
)
from terrasift.settings import Settings
from terrasift.sources import other_inputs, with_demo, with_preset
from terrasift.study import check_feature_names, check_map, open_mask, plan_study

WORKFLOW_LOG = Path("logs/workflow.log")
UNFINISHED_TEXT = (
    "A run is under way in this folder, or it stopped early. The files here may be from different\n"
    "settings: do not use them together. The same command resumes the run and removes this file.\n"
)


def run_study(
    settings: Settings, until: str, cores: int | None, slurm: bool, extra: list[str]
) -> None:
    """Bring a study's results up to date, as far as the stage ``until``."""
    out = Path(settings["out"])
    executor = slurm_options(settings, cores) if slurm else ["--cores", str(cores or "all")]
    settings = with_preset(settings)
    check_inputs(settings)
    with claim(out, find_tiles(settings["dem"]) + other_inputs(settings)) as lock:
        _clear_leftovers(out)
        (out / WORK / "settings.json").write_text(json.dumps(settings), encoding="utf-8")
        command = [
            *(sys.executable, "-m", "snakemake", *results_until(until)),
            *("--snakefile", str(PIPELINE / "Snakefile"), "--configfile", f"{WORK}/settings.json"),
            # The folder's own lock replaces Snakemake's, which outlives a killed run.
            *("--nolock", "--rerun-incomplete", *executor, "--scheduler", "greedy", *extra),
        ]
        if extra:
            sys.exit(_run_aloud(command, out, lock, until))
        watcher = Watcher(out)
        with _in_progress(out, until):
            if not watcher.follow(command, lock, out / WORKFLOW_LOG):
                raise InputError(watcher.failure(out / WORKFLOW_LOG))
    from terrasift.cli.summary import summarise

    if not watcher.started:
        print("Nothing to do: the results are up to date.")
    print(summarise(out, until))


def check_inputs(settings: Settings) -> None:
    """Refuse bad input before anything is written or any long job starts."""
    with_demo(settings)
    check_feature_names(settings)
    if (out := Path(settings["out"])).is_file():
        raise InputError(f"{out}: is a file, not a folder for results. Give another --out.")
    for path in other_inputs(settings):
        if not path.exists():
            raise InputError(f"{path}: no such file. Check the path.")
    if settings["dem"]:
        plan = plan_study(settings, out)
        if mask := open_mask(settings, plan.layout):
            mask.check_overlap([tile.placement.extent() for tile in plan.tiles])
        if settings["geology"]["path"]:
            check_map(settings, plan)
        if settings["names"]:
            from terrasift.inputs.names import read_names

            body = plan.layout.body
            read_names(Path(settings["names"]), body.name if body.iau_code else "")


def _clear_leftovers(out: Path) -> None:
    """Delete what a killed job was writing, and results of ``assess``, which look up to date."""
    for path in (out / name for name in results_until("report")):
        path.with_name(PARTIAL_PREFIX + path.name).unlink(missing_ok=True)
    with suppress(FileNotFoundError, ValueError):
        if "columns" in json.loads((out / RECORD).read_bytes()):
            clear_results(out)


@contextmanager
def _in_progress(out: Path, until: str) -> Iterator[None]:
    """Mark the folder as unfinished, and at the end drop what earlier settings left there."""
    (out / UNFINISHED).write_text(UNFINISHED_TEXT, encoding="utf-8")
    stages = list(STAGES)
    later = stages.index(until) + 1
    try:
        yield
    except BaseException as error:
        whole = [all((out / name).exists() for name in STAGES[stage]) for stage in stages]
        drop_outdated(out, stages[min(later, [*whole, False].index(False)) :])
        if isinstance(error, KeyboardInterrupt):
            print("Stopped. Run the same command to resume.", file=sys.stderr)
        raise
    drop_outdated(out, stages[later:])
    (out / UNFINISHED).unlink()


def _run_aloud(command: list[str], out: Path, lock: int, until: str) -> int:
    """Whoever passes options to Snakemake wants to see what it says. It may be a dry run."""
    results, marker = [out / name for name in results_until(until)], out / UNFINISHED
    before, was_unfinished = stamp(results), marker.exists()
    marker.write_text(UNFINISHED_TEXT, encoding="utf-8")
    with guarded(command, out, lock) as process:
        code = process.wait()
    changed = stamp(results) != before
    if changed and not code:
        drop_outdated(out, list(STAGES)[list(STAGES).index(until) + 1 :])
    if (changed and not code) or not (changed or was_unfinished):
        marker.unlink()
    return code
