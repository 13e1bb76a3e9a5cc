"""Put a run's finished results in its folder all at once, and keep the set before them."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.job import Job
from terrasift.runtime.record import RUN, SUMMARY, WORK, Entry
from terrasift.runtime.text_files import write_json
from terrasift.runtime.writing import write_whole
from terrasift.study.site_size import SITE_SIZE
from terrasift.study.study_run import RESULTS

NOT_OF_A_STEP = ("batches", "checksums.json", "settings.json")


def publish(
    job: Job, record: dict[str, Any], summarise: Callable[[Path, Path | None], str]
) -> None:
    """``summarise`` is given the folder of the new results, and that of any before them."""
    folder = job.folder
    new = Entry(study=job.run["study"], stages=job.run["stages"], work=_working_names(job))
    last, kept = folder.entry(RUN), folder.previous.entry(RUN)
    goes_on = last.study == new.study and last.stages.items() <= new.stages.items()
    # A set that stopped early never takes the place of a kept one that went further.
    keep = folder.holds(RUN) and not goes_on and len(last.stages) >= len(kept.stages)
    before = folder.path if keep else folder.previous.path if kept.files else None
    with folder.writing(RUN, new, keep) as scratch:
        for path in job.input.values():
            if name := path.relative_to(folder.path).as_posix().partition(RESULTS)[2]:
                _copy(path, scratch / name)
        write_json(record, scratch / "run.json")
        write_whole(scratch / SUMMARY, summarise(scratch, before).encode())
    if size := job.run["site_size"]:
        write_whole(folder.path / SITE_SIZE, json.dumps(size).encode())
    own = next(iter(job.output.values())).parent.name
    _remove_older_work(folder, {own, *new.work, *folder.previous.entry(RUN).work})


def _copy(source: Path, target: Path) -> None:
    """A link would let an edit of a result change the working file too."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns(".snakemake*"))
    else:
        shutil.copy2(source, target)


def _working_names(job: Job) -> list[str]:
    """The steps' folders, and the batches that their plans name."""
    folders = [step["folder"] for step in job.run["steps"].values()]
    plans = (p for name in folders for p in (job.folder.path / WORK / name).glob("*plan.json"))
    return folders + [name for plan in plans for name in json.loads(plan.read_bytes())["batches"]]


def _remove_older_work(folder: ResultsFolder, wanted: set[str]) -> None:
    work = folder.path / WORK
    for path in [*work.iterdir(), *work.glob("batches/*")]:
        if path.stem in wanted or path.name in NOT_OF_A_STEP or path.suffix == ".held":
            continue
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
            continue
        path.unlink(missing_ok=True)
        for log in folder.path.glob(f"logs/*/{path.stem}.log") if path.parent != work else ():
            log.unlink()
