"""Independent tasks on several cores, with the same results as on one."""

import logging
import multiprocessing
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")
log = logging.getLogger("terrasift.progress")
_inherited: list[Callable[[], Any]] = []
_may_fork = False


def allow_forks() -> None:
    """Declare that this process is terrasift's own, with no threads of a caller's in it."""
    global _may_fork
    _may_fork = sys.platform == "linux"


def run_tasks(
    task: Callable[..., Result], arguments: Sequence[tuple], cores: int, threads: bool = False
) -> list[Result]:
    """``task(*each)`` for each of ``arguments``, in order, logging how many are done.

    Tasks that write into shared arrays need ``threads``.
    """
    calls, results = [partial(task, *each) for each in arguments], []
    # Threaded sums round differently with the thread count.
    with _pools(task.__module__).limit(limits=1):
        for result in _results(calls, min(cores, len(calls)), threads):
            results.append(result)
            log.info("%d/%d", len(results), len(calls))
    return results


def run_seeded(
    task: Callable[..., Result], arguments: Sequence[tuple], seed: list[int], cores: int
) -> list[Result]:
    """Run tasks that each take their own random numbers as a last argument."""
    generators = np.random.default_rng(seed).spawn(len(arguments))
    return run_tasks(
        task, [(*each, rng) for each, rng in zip(arguments, generators, strict=True)], cores
    )


def _results(calls: Sequence[Callable[[], Result]], cores: int, threads: bool) -> Iterator[Result]:
    if cores <= 1:
        yield from (call() for call in calls)
    elif _may_fork and not threads:
        # Forks import nothing and copy no argument. joblib's own hang if one runs out of memory.
        with ProcessPoolExecutor(
            cores, multiprocessing.get_context("fork"), _inherit, (calls,)
        ) as pool:
            yield from pool.map(_call_inherited, range(len(calls)))
    else:
        from joblib import Parallel, delayed, parallel_config

        with parallel_config("loky", inner_max_num_threads=1):
            parallel = Parallel(cores, "threading" if threads else None, return_as="generator")
            yield from parallel(delayed(call)() for call in calls)


def _inherit(calls: Sequence[Callable[[], Any]]) -> None:
    _inherited[:] = calls


def _call_inherited(place: int) -> Any:
    return _inherited[place]()


@cache
def _pools(module: str) -> ThreadpoolController:
    """The thread pools that are loaded once ``module`` is; the search for them is slow."""
    return ThreadpoolController()
