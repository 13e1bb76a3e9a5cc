"""The results folder: which files a run owns there, and keeping them consistent."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from terrasift.errors import InputError

WORK = Path(".terrasift")
RECORD = "run.json"
STAGES = {
    "features": ["features.nc", "features.csv"],
    "clusters": ["model.nc", "sites.csv", "indexes.csv", "choices.csv"],
    "novelty": ["distances.csv", "novelty.csv", "contingency.csv", "power.csv"],
    "report": ["report/index.html", "clusters.gpkg", "clusters.tif", "clusters.qml"],
}
REPORT_FILES = "terrasift-files"
# The report's files other than its index, which vary in number.
REPORT_PARTS = ("cluster-[0-9].html", "cluster-[0-9][0-9].html", f"{REPORT_FILES}/*")


def results_until(stage: str) -> list[str]:
    """The files of a run that stops after ``stage``."""
    stages = list(STAGES)[: list(STAGES).index(stage) + 1]
    return [RECORD, *(name for each in stages for name in STAGES[each])]


@contextmanager
def claim(out: Path, inputs: list[Path]) -> Iterator[int]:
    """Hold the folder for one run, unless a result would replace a file that is not a run's."""
    for path in (out / name for name in results_until("report")):
        if path.exists() and (path.resolve() in inputs or not (out / WORK).is_dir()):
            raise not_ours(path)
    with locked(out / WORK) as descriptor:
        yield descriptor


@contextmanager
def locked(work: Path) -> Iterator[int]:
    """Lock a results folder's working folder. The lock dies with those who hold its descriptor."""
    work.mkdir(parents=True, exist_ok=True)
    with (work / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise InputError(
                f"{work.parent}: another run is using this folder. Wait for it, or give another "
                "--out."
            ) from error
        yield lock.fileno()


def not_ours(path: Path) -> InputError:
    """The refusal to write over a file of the user's."""
    return InputError(
        f"{path}: a result would replace this file, which is an input or not terrasift's. "
        "Give another folder with --out."
    )


def drop_outdated(out: Path, stages: list[str]) -> None:
    """Delete the results of ``stages`` that predate the record of the present settings."""
    if not (out / RECORD).exists():
        return
    for path in (out / name for stage in stages for name in STAGES[stage]):
        if path.exists() and path.stat().st_mtime_ns < (out / RECORD).stat().st_mtime_ns:
            path.unlink()
    if not (out / STAGES["report"][0]).exists():
        clear_report(out / "report")


def clear_results(out: Path) -> None:
    """Delete every result of an earlier run, and nothing else."""
    for name in results_until("report"):
        (out / name).unlink(missing_ok=True)
    clear_report(out / "report")


def clear_report(folder: Path) -> None:
    """Delete an earlier report's pages and figures, and nothing else in its folder."""
    for pattern in REPORT_PARTS:
        for path in filter(Path.is_file, folder.glob(pattern)):
            path.unlink()
