"""What every workflow script shares: its recipe, whole outputs, and short errors."""

import gc
import json
import logging
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from terrasift.errors import ERROR_PREFIX, InputError, explain
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.options import options_from
from terrasift.runtime.workers import allow_forks

Options = TypeVar("Options")


@dataclass(frozen=True)
class Recipe:
    """All that one step's results are made from, of which ``made_from`` is the digest.

    ``reads`` has the checksums of the user's files, and ``after`` the digests of earlier steps.
    """

    step: str
    made_from: str
    settings: dict[str, Any]
    reads: dict[str, str]
    after: dict[str, str]
    inputs: dict[str, str]
    outputs: dict[str, str]


@dataclass(frozen=True)
class Job:
    """One run of a script, whose outputs are paths in a scratch folder."""

    recipe: Recipe
    folder: ResultsFolder
    output: dict[str, Path]
    threads: int
    batch: str

    @property
    def input(self) -> dict[str, Path]:
        """The earlier steps' files that it may read, by name."""
        return {name: self.folder.path / path for name, path in self.recipe.inputs.items()}

    def options(self, kind: type[Options]) -> Options:
        """Its options. A setting that its step does not declare is not there to be read."""
        return options_from(kind, self.recipe.settings)


def run_job(main: Callable[[Job], None], outputs: dict[str, str] | None = None) -> None:
    """Run a script's ``main``. The arguments are its recipe, its threads and perhaps its batch.

    A script that works from another step's recipe names its own ``outputs``.
    """
    logging.getLogger("terrasift").setLevel(logging.INFO)
    logging.getLogger("terrasift").addHandler(logging.StreamHandler())
    # Most jobs are short, and would spend a fifth of their time scanning libraries for garbage.
    gc.freeze()
    gc.set_threshold(50_000)
    allow_forks()
    try:
        _run(main, outputs, *sys.argv[1:])
    except (InputError, OSError, MemoryError) as error:
        sys.exit(f"{ERROR_PREFIX}{explain(error)}")
    except Exception as error:
        traceback.print_exc()
        sys.exit(f"{ERROR_PREFIX}{type(error).__name__}: {' '.join(str(error).split())}")
    gc.freeze()


def _run(
    main: Callable[[Job], None],
    outputs: dict[str, str] | None,
    path: str,
    threads: str,
    batch: str = "",
) -> None:
    recipe = Recipe(**json.loads(Path(path).read_bytes())["recipe"])
    folder = ResultsFolder(Path.cwd(), map(Path, recipe.reads))
    names = {
        name: pattern.format(batch=batch) for name, pattern in (outputs or recipe.outputs).items()
    }
    # A batch is a working file that is named by what it is made from, so it needs no record.
    with folder.scratch(batch) if batch else folder.writing(recipe.step, recipe.made_from) as root:
        for name in names.values():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
        main(Job(recipe, folder, {key: root / n for key, n in names.items()}, int(threads), batch))
        for file, checksum in recipe.reads.items():
            if folder.checksums.of(Path(file)) != checksum:
                raise InputError(f"{file}: changed during the run. Run the same command again.")
        for name in names.values() if batch else ():
            (root / name).replace(folder.path / name)
