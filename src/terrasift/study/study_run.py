"""One run of a study: its inputs' content, and whether its results are those that are published."""

import json
import os
import time
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

from terrasift.errors import InputError
from terrasift.inputs.files import all_parts, file_of, find_tiles, parts_of
from terrasift.inputs.sources import DEMO, other_inputs, with_demo
from terrasift.runtime.digests import digest
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.options import with_paths
from terrasift.runtime.provenance import read_record
from terrasift.runtime.record import RUN, WORK, Entry
from terrasift.runtime.writing import write_whole
from terrasift.settings import Settings
from terrasift.study.known_tiles import KnownTiles
from terrasift.study.site_size import SiteSize

STAGES = ("features", "clusters", "novelty", "report")
# These say where and how a study is run, and change no result.
PLACING = ("out", "slurm", "downloads", "resolved")
RECEIPT, REPORT, RESULTS = f"{WORK}/published", "report/index.html", "/results/"


class StudyRun:
    """``given`` has its preset filled in. The rules add their ``steps``, which are by name."""

    def __init__(self, given: Settings, until: str | None = None) -> None:
        if (until := until or STAGES[-1]) not in STAGES:
            raise InputError(f"until: cannot be {until!r}. It must be one of: {', '.join(STAGES)}.")
        self.given = given
        self.until = until
        self._stated = with_demo(given)
        for path in other_inputs(given):
            if not file_of(path).exists():
                raise InputError(f"{path}: no such file. Check the path.")
        self.tiles = find_tiles(given["dem"])
        self._parts = {str(path): parts_of(path) for path in [*self.tiles, *other_inputs(given)]}
        for pattern in given["images"]:
            self._parts[pattern] = all_parts(find_tiles([pattern], "image"))
        files = [part for parts in self._parts.values() for part in parts]
        self.folder = ResultsFolder(Path(given["out"]), files)
        self._check_folder()
        self.checksums = {str(file): self.folder.checksums.of(file) for file in files}
        self.known = KnownTiles(
            self.folder.path, list(map(str, self.tiles)), given["dem_crs"], self.checksums
        )
        self.steps: dict[str, Any] = {}

    @cached_property
    def settings(self) -> Settings:
        """The settings, and under ``resolved`` what follows from them and from the folder."""
        tiles = list(map(str, self.tiles)) or self._stated["dem"]
        resolved = {"tiles": tiles, "default_size_km": self._size.default_km}
        return self._stated | {"resolved": resolved}

    @cached_property
    def study(self) -> str:
        """The digest of every setting and input, wherever the files lie."""
        stated = {key: value for key, value in self._stated.items() if key not in PLACING}
        return digest(self.content_of([stated, list(map(str, self.tiles))]))

    def content_of(self, settings: Any) -> Any:
        """With each file's name and content in place of its path."""
        return with_paths(
            settings,
            lambda path: [PurePath(path).name, *map(self.checksums.get, self.files_in(path))],
        )

    def files_in(self, settings: Any) -> list[str]:
        """The user's files that some settings name, with their sidecars."""
        files: list[str] = []
        with_paths(settings, lambda path: files.extend(map(str, self._parts.get(path, []))))
        return files

    def path_of(self, name: str = "") -> str:
        """A file of the results folder, as Snakemake is to know it."""
        if "{" in (out := os.path.relpath(self.folder.path)):
            raise InputError(f"{out}: Snakemake takes braces for wildcards. Give another out.")
        return os.path.normpath(Path(out, name))

    def outputs(self) -> dict[str, str]:
        """By name, the files of the stages that are to be published. The last of a name counts."""
        files = {n: self.path_of(path) for n, path in self._outputs(self._wanted_stage).items()}
        # Published results need no working files, which a copy of the folder may lack.
        return {
            n: path for n, path in files.items() if not self._is_published or Path(path).exists()
        }

    @property
    def was_published(self) -> bool:
        """Whether these settings and inputs have given results here before, with whatever code."""
        return self._published.study == self.study

    def prepare(self) -> None:
        """Once every rule is known: refuse what could not be published, and say if it already is.

        The receipt is the one working file that stands for the published ones.
        """
        receipt, is_published = self.folder.path / RECEIPT, self._is_published
        if not is_published:
            self.folder.check_free(self._results(self._wanted_stage))
        self.folder.claim_logs([f"logs/{name}.log" for name in self.steps])
        self.folder.checksums.save()
        self.known.save()
        write_whole(self.description_file, json.dumps(self._description()).encode())
        if not is_published:
            receipt.unlink(missing_ok=True)
        elif not receipt.exists():
            write_whole(receipt, b"")
        # Snakemake fails a job whose input is dated in the future, as by another machine's clock.
        now = time.time()
        for path in (self.folder.path / WORK).glob("*/**/*"):
            if path.lstat().st_mtime > now + 60:
                path.touch()

    @property
    def description_file(self) -> Path:
        """It holds all that a job knows of the run."""
        return self.folder.path / WORK / f"run-{digest([self.study, self.until])}.json"

    def _description(self) -> dict[str, Any]:
        demo = self.steps["generate_demo"].outputs if "generate_demo" in self.steps else {}
        out = self.folder.path
        return {
            "settings": self.settings,
            "checksums": self.checksums,
            "unpublished": {str(out / DEMO[name]): str(out / path) for name, path in demo.items()},
            "steps": {name: step.description for name, step in self.steps.items()},
            "study": self.study,
            "is_published": self._is_published,
            "stages": self._digests(self._wanted_stage),
            "site_size": self._size.to_remember(),
        }

    def _check_folder(self) -> None:
        out = self.folder.path
        if out.is_file():
            raise InputError(f"{out}: is a file, not a folder for results. Give another --out.")
        if self.folder.holds("assess"):
            raise InputError(
                f"{out}: holds the assessment of a table, which a run would replace. "
                "Give another folder with --out."
            )
        if not self.tiles and self.folder.holds(RUN) and DEMO["dem"] not in self._published.files:
            raise InputError(
                f"{out}: holds a real study, which the synthetic demo would replace. Give its "
                "study file or --dem to run it again, or another --out for the demo."
            )

    @cached_property
    def _published(self) -> Entry:
        return self.folder.entry(RUN)

    @cached_property
    def _size(self) -> SiteSize:
        given = self.given
        is_chosen = bool(given["sites"]["size_km"] or given["clustering"]["model"])
        return SiteSize(self.folder.path, [] if is_chosen else self.known.tiles)

    @cached_property
    def _wanted_stage(self) -> str:
        """Stopping early takes nothing from results that went further, if nothing has changed."""
        reached = next(reversed(self._published.stages), self.until)
        return max(reached, self.until, key=STAGES.index) if self._is_at(reached) else self.until

    def _is_at(self, stage: str) -> bool:
        return (self._published.study, self._published.stages) == (self.study, self._digests(stage))

    @cached_property
    def _is_published(self) -> bool:
        if not self._is_at(self._wanted_stage):
            return False
        files = self._published.files
        needed = files if self.until == self._wanted_stage else self._results(self.until)
        if not all(self.folder.is_unchanged(name, files[name]) for name in needed):
            return False
        recorded = {each["path"] for each in read_record(self.folder.path)["inputs"]}
        return recorded >= set(self.checksums)

    def _digests(self, last: str) -> dict[str, str]:
        """Whatever the stage, publishing writes its summary."""
        steps = self.steps.values()
        summary = self.steps["publish"].method
        return {
            stage: digest([summary, [step.folder for step in steps if step.stage == stage]])
            for stage in STAGES[: STAGES.index(last) + 1]
        }

    def _outputs(self, last: str) -> dict[str, str]:
        steps = [
            s for stage in self._digests(last) for s in self.steps.values() if s.stage == stage
        ]
        return {name: path for step in steps for name, path in step.outputs.items()}

    def _results(self, last: str) -> list[str]:
        """The published files whose names are known beforehand."""
        names = [path.partition(RESULTS)[2] for path in self._outputs(last).values()]
        return [
            "run.json",
            *(REPORT if name.startswith("report") else name for name in names if name),
        ]
