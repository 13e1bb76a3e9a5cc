"""``terrasift run``: bring a study up to date, and say what came of it."""

from pathlib import Path

from terrasift.cli.slurm import slurm_options
from terrasift.inputs.sources import with_preset
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.record import RUN, SUMMARY
from terrasift.settings import Settings
from terrasift.study.study_run import REPORT, StudyRun
from terrasift.study.up_to_date import is_up_to_date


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
    settings: Settings, until: str | None, cores: int | None, slurm: bool, extra: list[str]
) -> bool:
    """Run the workflow as far as the stage ``until``. Returns whether there was anything to do."""
    executor = slurm_options(cores, settings["slurm"]["partition"]) if slurm else None
    study = StudyRun(with_preset(settings), until)
    if not extra and is_up_to_date(study):
        return False
    from terrasift.cli.workflow import run_workflow

    return run_workflow(study, cores, executor, extra)
