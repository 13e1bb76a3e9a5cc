"""What every workflow script shares: its files and options, whole outputs, and short errors."""

import json
import logging
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from terrasift.errors import ERROR_PREFIX, InputError, explain
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.garbage import collect_seldom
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


def run_job(main: Callable[[Job], None]) -> None:
    """Run a script's ``main``. The arguments are the run's file, its threads and any batch."""
    logging.getLogger("terrasift").setLevel(logging.INFO)
    logging.getLogger("terrasift").addHandler(logging.StreamHandler())
    collect_seldom()
    allow_forks()
    try:
        _run(main, *sys.argv)
    except (InputError, OSError, MemoryError) as error:
        sys.exit(f"{ERROR_PREFIX}{explain(error)}")
    except Exception as error:
        traceback.print_exc()
        sys.exit(f"{ERROR_PREFIX}{type(error).__name__}: {' '.join(str(error).split())}")


def _run(
    main: Callable[[Job], None], script: str, path: str, threads: str, batch: str = ""
) -> None:
    run, step = json.loads(Path(path).read_bytes()), Path(script).stem
    out, about = Path(run["settings"]["out"]), run["steps"][step]
    targets = {key: out / name.format(batch=batch) for key, name in about["outputs"].items()}
    with TemporaryDirectory(prefix="partial-", dir=out / WORK) as scratch:
        output = {key: Path(scratch, target.name) for key, target in targets.items()}
        main(job := Job(run, step, output, int(threads), batch))
        checksums = job.folder.checksums
        for file in about["reads"]:
            if checksums.of(Path(file)) != run["checksums"][file]:
                raise InputError(f"{file}: changed during the run. Run the same command again.")
        for key, target in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            output[key].replace(target)
