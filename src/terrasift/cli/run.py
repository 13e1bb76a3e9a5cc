"""``terrasift run``: check the inputs, drive Snakemake, and say what came of it."""

import json
import subprocess
import sys
from pathlib import Path

from terrasift.bundle import PIPELINE
from terrasift.cli.progress import Watcher
from terrasift.errors import InputError
from terrasift.inputs.files import find_tiles
from terrasift.results import STAGES, WORK, claim, drop_outdated, results_until
from terrasift.settings import Settings
from terrasift.sources import other_inputs, with_demo
from terrasift.study import check_feature_names, check_map, plan_study

WORKFLOW_LOG = Path("logs/workflow.log")


def run_study(settings: Settings, until: str, cores: int | None, extra: list[str]) -> None:
    """Bring a study's results up to date, as far as the stage ``until``."""
    out = Path(settings["out"])
    _check(settings)
    with claim(out, find_tiles(settings["dem"]) + other_inputs(settings)) as lock:
        (out / WORK / "settings.json").write_text(json.dumps(settings), encoding="utf-8")
        command = [
            *(sys.executable, "-m", "snakemake", *results_until(until)),
            *("--snakefile", str(PIPELINE / "Snakefile"), "--configfile", f"{WORK}/settings.json"),
            # The folder's own lock replaces Snakemake's, which outlives a killed run.
            *("--cores", str(cores or "all"), "--nolock", "--rerun-incomplete"),
            *("--scheduler", "greedy", *extra),
        ]
        if extra:
            # Whoever passes options to Snakemake wants to see what it says.
            sys.exit(subprocess.run(command, cwd=out, pass_fds=[lock], check=False).returncode)
        watcher = Watcher(out)
        succeeded = watcher.follow(command, lock, out / WORKFLOW_LOG)
        unfinished = [
            s for s, names in STAGES.items() if not all((out / n).exists() for n in names)
        ]
        stages = list(STAGES)
        first_stale = stages.index(until) + 1
        if not succeeded and unfinished:
            first_stale = min(first_stale, stages.index(unfinished[0]))
        drop_outdated(out, stages[first_stale:])
    if not succeeded:
        raise InputError(watcher.failure(out / WORKFLOW_LOG))
    from terrasift.cli.summary import summarise

    if not watcher.started:
        print("Nothing to do: the results are up to date.")
    print(summarise(out, until))


def _check(settings: Settings) -> None:
    """Refuse bad input before anything is written or any long job starts."""
    with_demo(settings)
    check_feature_names(settings)
    if settings["dem"]:
        plan = plan_study(settings, Path(settings["out"]))
        if settings["geology"]["path"]:
            check_map(settings, plan)
