"""Which of a study's results are out of date, and clearing the way for new ones.

Each result is on record with a digest of all that it was made from: its options, the content of its
inputs, its code, and the digests of the steps before it. Snakemake's own memory of a run is in a
hidden folder that may be gone, and knows nothing of sidecars or code, so it is not relied on.
"""

import json
import os
import time
from collections.abc import Collection
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

from terrasift.inputs.files import all_parts, find_tiles
from terrasift.inputs.sources import INPUT_KEYS, other_inputs, with_demo
from terrasift.runtime.code import code_digest
from terrasift.runtime.digests import SECOND_NS, digest
from terrasift.runtime.folder import WORK, Entry, ResultsFolder
from terrasift.runtime.job import Recipe
from terrasift.runtime.options import keys_of
from terrasift.runtime.writing import write_whole
from terrasift.settings import Settings, select
from terrasift.stages.site_size import SiteSize
from terrasift.stages.steps import PATHS, Step, stages_until, steps_of

UNFINISHED = "terrasift-unfinished.txt"
UNFINISHED_TEXT = (
    "A run is under way in this folder, or it stopped early, so some results are missing.\n"
    "The same command resumes the run and removes this file.\n"
)
# Its jobs are named by what they are made from, so it has no record, and the plan stands for it.
BATCHED = "compute_features"
GIVE_COLUMNS = ("find_anomalies", "audit_map")
BATCH_FILES = f"{WORK}/batches/*"
# Writers whose files a study of a DEM takes the place of.
SUPERSEDED = ("first-release", "assess", "generate_demo")


def recipe_path(step: str) -> str:
    """Where a step's recipe is, within the results folder."""
    return f"{WORK}/recipes/{step}.json"


class Schedule:
    """A study's steps, set against its results folder. ``given`` has its preset filled in.

    ``wanted`` are the steps of a run that stops after ``stage``.
    """

    def __init__(self, given: Settings, stage: str = "report") -> None:
        self._given, self.tiles = given, find_tiles(given["dem"])
        kind = not given["dem"], bool(given["clustering"]["guidance"]), bool(given["layers"])
        self.steps = steps_of(*kind)
        self.wanted = [n for n, step in self.steps.items() if step.stage in stages_until(stage)]
        # A run that stops early leaves the later columns of sites.csv empty, unless they are known.
        if later := [name for name in GIVE_COLUMNS if name not in self.wanted]:
            stale = self.stale(self.steps) if self.folder.entries() else later
            self.steps = steps_of(*kind, unknown=[name for name in later if name in stale])
            vars(self).pop("recipes", None)

    @cached_property
    def folder(self) -> ResultsFolder:
        """The results folder."""
        files = self._tile_parts + all_parts(other_inputs(self._given))
        return ResultsFolder(Path(self._given["out"]), files)

    @cached_property
    def settings(self) -> Settings:
        """The settings, and under ``resolved`` what follows from them and from the folder."""
        settings = with_demo(self._given)
        tiles = [str(path) for path in self.tiles] or settings["dem"]
        return settings | {"resolved": {"tiles": tiles, "default_size_km": self._size.default_km}}

    @cached_property
    def recipes(self) -> dict[str, Recipe]:
        """By step."""
        found: dict[str, Recipe] = {}
        for name, step in self.steps.items():
            keys = keys_of(step.options) if step.options else [*self.settings]
            chosen = select(self.settings, keys)
            after = {other: found[other].made_from for other in self._before(step)}
            files = all_parts(
                other_inputs(self._given, [k for k in INPUT_KEYS if k in keys or not step.options])
            )
            reads = self._checksums(files + self._tile_parts * ("resolved" in chosen))
            made_from = digest([chosen, reads, after, code_digest(name)])
            # Whatever is given the plan may open the DEM, which must not change under it.
            reads |= self._checksums(self._tile_parts * ("plan" in step.inputs))
            inputs = {each: PATHS[each] for each in step.inputs}
            found[name] = Recipe(name, made_from, chosen, reads, after, inputs, step.outputs)
        return found

    def stale(self, among: Collection[str]) -> list[str]:
        """Those of these steps whose results are missing, changed or made from something else."""
        entries = self.folder.entries()
        found: list[str] = []
        for name, recipe in self.recipes.items():
            entry = entries.get(name, Entry())
            is_current = entry.made_from == recipe.made_from and set(recipe.after).isdisjoint(found)
            if (
                name in among
                and name != BATCHED
                and not (is_current and self.folder.is_whole(entry))
            ):
                found.append(name)
        return found

    def check(self, wanted: Collection[str]) -> None:
        """Refuse if running these steps could replace a file that is not ours. Writes nothing."""
        entries, names = self.folder.entries(), [UNFINISHED]
        for name in set(wanted) & set(self.steps):
            names += self.steps[name].outputs.values()
            # The pages of a report are known only once it is written.
            if (entry := entries.get(name, Entry())).made_from == self.recipes[name].made_from:
                names += entry.files
        self.folder.check_free(sorted(names) + self._logs(wanted) * bool(self.stale(wanted)))

    def write_recipes(self) -> None:
        """Write each step's recipe, which is an input of its rule.

        Snakemake reruns a rule whose input is new. So a stale step's recipe is dated after its
        outputs, and differs from any before it, and the others are dated long ago.
        """
        stale = self.stale(self.steps)
        for name, recipe in self.recipes.items():
            outputs = filter(Path.exists, (self.folder.path / p for p in recipe.outputs.values()))
            dates = [time.time_ns(), *(path.stat().st_mtime_ns + SECOND_NS for path in outputs)]
            date, path = max(dates) if name in stale else 0, self.folder.path / recipe_path(name)
            write_whole(path, json.dumps({"recipe": asdict(recipe), "date": date}).encode())
            os.utime(path, ns=(date, date))
        self.folder.checksums.save()

    def begin(self, wanted: Collection[str]) -> None:
        """Clear the way for these steps, and mark the folder as unfinished until ``end``."""
        self.check(wanted)
        self.clear(wanted)
        with self.folder.writing("unfinished") as scratch:
            (scratch / UNFINISHED).write_text(UNFINISHED_TEXT, encoding="utf-8")
        self.folder.open_logs("logs", self._logs(wanted))
        # Snakemake refuses an output that is older than its input: one from a machine whose clock
        # is ahead, or a recipe with a late date.
        now, names = (
            time.time(),
            (n for entry in self.folder.entries().values() for n in entry.files),
        )
        for path in [*map(self.folder.path.joinpath, names), *self.folder.path.glob(BATCH_FILES)]:
            if path.exists() and path.stat().st_mtime > now:
                os.utime(path, (now, now))
        for path in (self.folder.path / WORK / "recipes").glob("*.json"):
            os.utime(path, (0, 0))

    def clear(self, wanted: Collection[str]) -> None:
        """Delete the results that are to be made again, and all that are out of date."""
        stale = self.stale(wanted)
        self._size.remember()
        self.folder.adopt()
        for writer, entry in self.folder.entries().items():
            if recipe := self.recipes.get(writer):
                if writer in stale or entry.made_from != recipe.made_from:
                    self.folder.remove(writer)
            elif writer in SUPERSEDED:
                self.folder.remove(writer)

    def end(self, succeeded: bool) -> None:
        """Put the logs on record, and drop the batches and logs of earlier plans."""
        plan = self.folder.path / PATHS["plan"]
        batches = list(json.loads(plan.read_bytes())["batches"]) if plan.exists() else None
        logs = [f"logs/{BATCHED}/{batch}.log" for batch in batches or []]
        self.folder.seal("logs", also=logs)
        if succeeded:
            self.folder.remove("unfinished")
        if succeeded and batches:
            self.folder.remove("logs", keep=logs + self._logs(self.steps))
            for path in self.folder.path.glob(BATCH_FILES):
                if path.stem not in batches:
                    path.unlink()
        self.folder.checksums.save()

    @cached_property
    def _tile_parts(self) -> list[Path]:
        return all_parts(self.tiles)

    @cached_property
    def _size(self) -> SiteSize:
        given = self._given
        is_chosen = bool(given["sites"]["size_km"] or given["clustering"]["model"])
        return SiteSize(self.folder, [] if is_chosen else self.tiles, given["dem_crs"])

    def _before(self, step: Step) -> list[str]:
        if step.name == BATCHED:
            return []
        makers = [name for name, other in self.steps.items() if set(other.outputs) & {*step.inputs}]
        return makers + [BATCHED] * ("plan" in step.outputs)

    def _checksums(self, files: list[Path]) -> dict[str, str]:
        return {str(file): self.folder.checksums.of(file) for file in files}

    def _logs(self, steps: Collection[str]) -> list[str]:
        return [f"logs/{name}.log" for name in steps if name in self.steps and name != BATCHED]
