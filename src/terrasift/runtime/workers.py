"""Independent tasks on several cores, with the same results as on one."""

import logging
import multiprocessing
import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")
PROGRESS = "%d/%d"
log = logging.getLogger("terrasift.progress")
_inherited: list["_Queue"] = []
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
    calls, cores = [partial(task, *each) for each in arguments], min(cores, len(arguments))
    # Threaded sums round differently with the thread count.
    with _pools(task.__module__).limit(limits=1):
        if cores > 1 and _may_fork and not threads:
            return _with_forks(calls, cores - 1)
        results: list[Result] = []
        for result in _in_pool(calls, cores, threads) if cores > 1 else map(operator.call, calls):
            results.append(result)
            log.info(PROGRESS, len(results), len(calls))
        return results


def run_seeded(
    task: Callable[..., Result], arguments: Sequence[tuple], seed: list[int], cores: int
) -> list[Result]:
    """Run tasks that each take their own random numbers as a last argument."""
    generators = np.random.default_rng(seed).spawn(len(arguments))
    return run_tasks(
        task, [(*each, rng) for each, rng in zip(arguments, generators, strict=True)], cores
    )


def _in_pool(calls: Sequence[Callable[[], Result]], cores: int, threads: bool) -> Iterator[Result]:
    from joblib import Parallel, delayed, parallel_config

    with parallel_config("loky", inner_max_num_threads=1):
        parallel = Parallel(cores, "threading" if threads else None, return_as="generator")
        yield from parallel(delayed(call)() for call in calls)


def _with_forks(calls: Sequence[Callable[[], Result]], forks: int) -> list[Result]:
    """Forks import nothing and copy no argument. joblib's own hang if one runs out of memory.

    This process works too, so that later forks inherit the kernels that it has had to load.
    """
    context = multiprocessing.get_context("fork")
    queue = _Queue(calls, context.Value("q", 0))
    with ProcessPoolExecutor(forks, context, _inherited.append, (queue,)) as pool:
        others = [pool.submit(_work_on_inherited) for _ in range(forks)]
        for other in others:
            other.add_done_callback(lambda _: queue.close())
        found = queue.work(lambda done: log.info(PROGRESS, done, len(calls)))
        for other in others:
            found |= other.result()
    log.info(PROGRESS, len(calls), len(calls))
    return [found[place] for place in range(len(calls))]


@dataclass(frozen=True)
class _Queue:
    """Calls, and how many of them have been ``taken`` by any process."""

    calls: Sequence[Callable[[], Any]]
    taken: Any

    def work(self, tell: Callable[[int], None] = lambda _: None) -> dict[int, Any]:
        """By place, the results of those that this process took. If one fails, all stop taking."""
        found = {}
        try:
            while (place := self._take(1)) < len(self.calls):
                found[place] = self.calls[place]()
                tell(place)
        finally:
            self.close()
        return found

    def close(self) -> None:
        """Let no more be taken."""
        self._take(len(self.calls))

    def _take(self, count: int) -> int:
        with self.taken.get_lock():
            self.taken.value += count
            return self.taken.value - count


def _work_on_inherited() -> dict[int, Any]:
    return _inherited[-1].work()


@cache
def _pools(module: str) -> ThreadpoolController:
    """The thread pools that are loaded once ``module`` is; the search for them is slow."""
    return ThreadpoolController()
