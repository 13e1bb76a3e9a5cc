"""Repeats of one random task, which several jobs may share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from terrasift.runtime.record import WORK
from terrasift.runtime.workers import run_tasks

Drawn = Mapping[int, np.ndarray]
MOST_REPLICATES = 999
SHARE_FILE = f"{WORK}/nulls/{{batch}}.npy"


def share_name(folder: str, share: int | str, shares: int | str) -> str:
    """A job's share of a step's replicates is named after the step's working folder."""
    return f"{folder}-{share}-{shares}"


@dataclass(frozen=True)
class Replicates:
    """``task(*arguments, rng)``, up to ``count`` times. Each is the same whichever job draws it."""

    task: Callable[..., np.ndarray]
    arguments: tuple
    count: int
    seed: list[int]

    def some(self, numbers: Sequence[int], cores: int) -> dict[int, np.ndarray]:
        """The results of these, which count from 0."""
        seeds = (np.random.SeedSequence(self.seed, spawn_key=(number,)) for number in numbers)
        tasks = [(*self.arguments, np.random.default_rng(seed)) for seed in seeds]
        return dict(zip(numbers, run_tasks(self.task, tasks, cores), strict=True))

    def first(self, count: int, cores: int, drawn: Drawn | None = None) -> np.ndarray:
        """A row for each of so many. Those already ``drawn`` are not drawn again."""
        found = dict(drawn or {})
        found |= self.some([number for number in range(count) if number not in found], cores)
        return np.array([found[number] for number in range(count)])
