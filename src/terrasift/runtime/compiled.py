"""Compiled functions, cached on disk in a way that concurrent jobs can share."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from filelock import SoftFileLock, Timeout
from numba import njit

from terrasift.runtime.library_internals import NUMBA_OPTIONS, compile_within

LONGEST_WAIT_S = 60


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """``njit``, cached beside the source or, from a read-only install, in the user's own cache.

    Assigning an array to a slice, sorting, and most of NumPy's functions each take seconds to
    compile, which every new user waits for. So kernels are plain loops.

    A running ``a[i] = min(a[i], b)`` compiles to a masked store, which is several times slower with
    AMD's AVX2. Adding 0.0 to the result prevents that.
    """
    options |= NUMBA_OPTIONS

    def compiled(function: Callable[..., Any]) -> Any:
        function.__qualname__ += f"_{_constants_digest(function)}"
        try:
            dispatcher = njit(cache=True, **options)(function)
        except RuntimeError:  # Neither can be written, so each process compiles its own.
            return njit(**options)(function)
        if folder := dispatcher.stats.cache_path:
            lock = Path(folder, f"{function.__module__}.{function.__name__}.held")
            compile_within(dispatcher, partial(_one_process_at_a_time, lock))
        return dispatcher

    return compiled


def _constants_digest(function: Callable[..., Any]) -> str:
    """numba compiles constants in, and notices an edit only to the function's own file.

    So those that its module has imported are part of the name under which it is cached.
    """
    constants = {
        name: np.asarray(value).tolist()
        for name, value in function.__globals__.items()
        if name.isupper() and isinstance(value, int | float | np.number | np.ndarray)
    }
    return f"{crc32(repr(constants).encode()):08x}"


@contextmanager
def _one_process_at_a_time(lock: Path) -> Iterator[None]:
    """Extends numba's lock, for one function, to all processes that share its cache.

    Without it two jobs, say on nodes with different processors, can save different code under
    one file name. With it, they also compile each function once between them.
    """
    with ExitStack() as stack:
        # A job that was killed on another node must not hold up all later ones.
        with suppress(Timeout):
            stack.enter_context(SoftFileLock(lock, timeout=LONGEST_WAIT_S))
        yield


@kernel()
def start_compiler() -> None:
    """Does nothing, but the first call of any kernel loads numba's tables."""
