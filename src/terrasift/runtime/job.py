"""What every workflow script shares: its files and options, whole outputs, and short errors."""

import json
import logging
import runpy
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from terrasift.errors import ERROR_PREFIX, InputError, explain
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.garbage import collect_seldom
from terrasift.runtime.install import PIPELINE
from terrasift.runtime.options import options_from, with_paths
from terrasift.runtime.record import WORK
from terrasift.runtime.workers import allow_forks

Options = TypeVar("Options")


@dataclass(frozen=True)
class Job:
    """One run of a script. ``run`` is the description of the whole run, and of each of its steps.

    Its outputs are paths in a scratch folder.
    """

    run: dict[str, Any]
    step: str
    output: dict[str, Path]
    threads: int
    batch: str

    @property
    def folder(self) -> ResultsFolder:
        """The results folder."""
        return ResultsFolder(Path(self.run["settings"]["out"]), map(Path, self.run["checksums"]))

    @property
    def input(self) -> dict[str, Path]:
        """The earlier steps' files that it may read, by name."""
        out = self.run["settings"]["out"]
        return {name: Path(out, path) for name, path in self.about(self.step)["inputs"].items()}

    @property
    def tiles(self) -> list[str]:
        """Where the DEM's files are now."""
        return self.located(self.run["settings"]["resolved"]["tiles"])

    def about(self, step: str) -> dict[str, Any]:
        """What ``Step.description`` says of a step."""
        return self.run["steps"][step]

    def options(self, kind: type[Options]) -> Options:
        """Its options. A setting that its step does not declare is not there to be read."""
        return options_from(kind, self.located(self.about(self.step)["settings"]))

    def located(self, settings: Any) -> Any:
        """With the demo's inputs, which are published last, as the working files that they are."""
        return with_paths(settings, lambda path: self.run["unpublished"].get(path, path))


def job_of(log: str) -> tuple[str, str]:
    """The step, and any batch, of a job, by its log: logs/STEP.log or logs/STEP/BATCH.log."""
    folder, name = Path(log).parent.name, Path(log).stem
    return (name, "") if folder == "logs" else (folder, name)


@cache
def script_of(step: str) -> Callable[..., None]:
    """The ``main`` of a step's script."""
    return runpy.run_path(str(PIPELINE / "scripts" / f"{step}.py"))["main"]


def run_job(description: str, log: str, threads: str) -> None:
    """Run one job of the run that the file ``description`` describes."""
    logging.getLogger("terrasift").setLevel(logging.INFO)
    logging.getLogger("terrasift").addHandler(logging.StreamHandler())
    collect_seldom()
    allow_forks()
    try:
        run = json.loads(Path(description).read_bytes())
        _run(run, *job_of(log), int(threads))
    except (InputError, OSError, MemoryError) as error:
        sys.exit(f"{ERROR_PREFIX}{explain(error)}")
    except Exception as error:
        traceback.print_exc()
        sys.exit(f"{ERROR_PREFIX}{type(error).__name__}: {' '.join(str(error).split())}")


def _run(run: dict[str, Any], step: str, batch: str, threads: int) -> None:
    out = Path(run["settings"]["out"])
    about = run["steps"][step]
    targets = {key: out / name.format(batch=batch) for key, name in about["outputs"].items()}
    with TemporaryDirectory(prefix="partial-", dir=out / WORK) as scratch:
        output = {key: Path(scratch, target.name) for key, target in targets.items()}
        job = Job(run, step, output, threads, batch)
        script_of(step)(job)
        checksums = job.folder.checksums
        for file in about["reads"]:
            if checksums.of(Path(file)) != run["checksums"][file]:
                raise InputError(f"{file}: changed during the run. Run the same command again.")
        for key, target in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            output[key].replace(target)


if __name__ == "__main__":
    run_job(*sys.argv[1:])
