"""Independent tasks on several cores, with the same results as on one."""

import logging
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")
log = logging.getLogger("terrasift.progress")


def run_tasks(task: Callable[..., Result], arguments: Sequence[tuple], cores: int) -> list[Result]:
    """``task(*each)`` for each of ``arguments``, in order, logging how many are done."""
    pending = (delayed(_on_one_thread)(task, each) for each in arguments)
    results = []
    for result in Parallel(min(cores, len(arguments)) or 1, return_as="generator")(pending):
        results.append(result)
        log.info("%d/%d", len(results), len(arguments))
    return results


def run_seeded(
    task: Callable[..., Result], arguments: Sequence[tuple], seed: list[int], cores: int
) -> list[Result]:
    """Run tasks that each take their own random numbers as a last argument."""
    generators = np.random.default_rng(seed).spawn(len(arguments))
    return run_tasks(
        task, [(*each, rng) for each, rng in zip(arguments, generators, strict=True)], cores
    )


def _on_one_thread(task: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    # Threaded sums round differently with the thread count.
    with _pools(task.__module__).limit(limits=1):
        return task(*arguments)


@cache
def _pools(module: str) -> ThreadpoolController:
    """The thread pools that are loaded once ``module`` is; the search for them is slow."""
    return ThreadpoolController()
