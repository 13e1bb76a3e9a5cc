"""Independent tasks on several cores, with the same results as on one."""

import logging
import multiprocessing
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")
log = logging.getLogger("terrasift.progress")
# What forked workers inherit, and whether this process is one that may fork.
_inherited: list[Callable[[], dict[int, Any]]] = []
_is_job = False


def allow_forks() -> None:
    """Declare that this process is terrasift's own, with no threads of a caller's in it."""
    global _is_job
    _is_job = True


def run_tasks(task: Callable[..., Result], arguments: Sequence[tuple], cores: int) -> list[Result]:
    """``task(*each)`` for each of ``arguments``, in order, logging how many are done."""
    cores = min(cores, len(arguments))
    if cores > 1 and _is_job and sys.platform == "linux":
        return _forked(task, arguments, cores)
    found: Iterator[Result] = (_on_one_thread(task, each) for each in arguments)
    if cores > 1:
        from joblib import Parallel, delayed

        pending = (delayed(_on_one_thread)(task, each) for each in arguments)
        found = Parallel(cores, return_as="generator")(pending)
    results = []
    for result in found:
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


def _forked(task: Callable[..., Result], arguments: Sequence[tuple], cores: int) -> list[Result]:
    """This process and its forks take tasks in turn. They import nothing, and copy no argument."""
    context = multiprocessing.get_context("fork")
    taken = context.Value("q", 0)

    def take_turns() -> dict[int, Result]:
        done: dict[int, Result] = {}
        while True:
            with taken.get_lock():
                place, taken.value = taken.value, taken.value + 1
            if place >= len(arguments):
                return done
            done[place] = _on_one_thread(task, arguments[place])
            log.info("%d/%d", place + 1, len(arguments))

    _inherited.append(take_turns)
    try:
        with ProcessPoolExecutor(cores - 1, context) as pool:
            shares = [pool.submit(_take_turns) for _ in range(cores - 1)]
            results = take_turns()
            for share in shares:
                results |= share.result()
    finally:
        _inherited.pop()
    return [results[place] for place in range(len(arguments))]


def _take_turns() -> dict[int, Any]:
    return _inherited[-1]()


def _on_one_thread(task: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    # Threaded sums round differently with the thread count.
    with _pools(task.__module__).limit(limits=1):
        return task(*arguments)


@cache
def _pools(module: str) -> ThreadpoolController:
    """The thread pools that are loaded once ``module`` is; the search for them is slow."""
    return ThreadpoolController()
