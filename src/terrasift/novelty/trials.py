"""Trials of a study's power, of which no more are made than can change the answer."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

from terrasift.runtime.workers import run_tasks

Result = TypeVar("Result")


class Trials(Generic[Result]):
    """``task(*arguments, rng)``, in ``lots`` that each have their own stream of the seed."""

    def __init__(
        self,
        task: Callable[..., Result],
        arguments: tuple,
        lots: tuple[int, ...],
        seed: list[int],
        cores: int,
    ) -> None:
        self._task = task
        self._cores = cores
        self._arguments = [
            (*arguments, rng)
            for lot, count in enumerate(lots)
            for rng in np.random.default_rng([*seed, lot]).spawn(count)
        ]
        self._results: list[Result] = []

    def succeed(self, is_hit: Callable[[Result], bool], misses_allowed: int) -> bool:
        """Whether so few of them all would miss. Those already made are not made again."""
        while True:
            hits = sum(map(is_hit, self._results))
            to_succeed = len(self._arguments) - misses_allowed - hits
            to_fail = misses_allowed + 1 - (len(self._results) - hits)
            needed = min(to_succeed, to_fail)
            if needed <= 0:
                return to_succeed <= 0
            batch = self._arguments[len(self._results) :][: max(needed, self._cores)]
            self._results += run_tasks(self._task, batch, self._cores)


def patch(
    rows: np.ndarray, points: np.ndarray | None, count: int, rng: np.random.Generator
) -> np.ndarray:
    """The ``count`` of these rows that lie nearest to a random one, which comes first.

    Rows without positions have no neighbours, and are drawn at random.
    """
    if points is None:
        return rng.choice(rows, count, replace=False)
    farness = -points[rows] @ points[rng.choice(rows)]
    near = np.flatnonzero(farness <= np.partition(farness, count - 1)[count - 1])
    return rows[near[np.argsort(farness[near], kind="stable")[:count]]]
