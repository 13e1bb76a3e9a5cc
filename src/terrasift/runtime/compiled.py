"""Compiled functions, cached on disk in a way that concurrent jobs can share."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from filelock import SoftFileLock, Timeout
from numba import njit
from numba.core import event

LONGEST_WAIT_S = 60


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """``njit``, cached beside the source or, from a read-only install, in the user's own cache.

    Assigning an array to a slice, sorting, and most of NumPy's functions each take seconds to
    compile, which every new user waits for. So kernels are plain loops.

    A running ``a[i] = min(a[i], b)`` compiles to a masked store, which is several times slower with
    AMD's AVX2. Adding 0.0 to the result prevents that.
    """
    options["no_cfunc_wrapper"] = True

    def compiled(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # Neither can be written, so each process compiles its own.
            return njit(**options)(function)

    return compiled


class _OneProcessAtATime(event.Listener):
    """Extends numba's compiler lock to all processes that share its cache.

    Without it two jobs, say on nodes with different processors, can save different code under
    one file name. With it, they also compile each function once between them.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._held: list[ExitStack] = []

    def on_start(self, _: event.Event) -> None:
        self._held.append(stack := ExitStack())
        # A job that was killed on another node must not hold up all later ones.
        with suppress(Timeout):
            if len(self._held) == 1:
                stack.enter_context(SoftFileLock(self._path, timeout=LONGEST_WAIT_S))

    def on_end(self, _: event.Event) -> None:
        if self._held:
            self._held.pop().close()


@kernel()
def start_compiler() -> None:
    """Does nothing, but the first call of any kernel loads numba's tables."""


if _folder := start_compiler.stats.cache_path:
    event.register("numba:compiler_lock", _OneProcessAtATime(Path(_folder, "kernels.held")))
