"""Starting the workflow so that none of its jobs can outlive the command."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any

# Waits for its standard input to close, as it does however the command ends, and then kills its
# own process group.
GUARD = ["sh", "-c", "trap '' INT TERM HUP; read -r _; kill -s KILL 0"]
SECONDS_TO_STOP = 20


@contextmanager
def process_group() -> Iterator[int]:
    """The number of a process group that dies with this process, even after ``kill -9``."""
    # Only the main thread may set a handler, and only it is ever interrupted.
    if current_thread() is main_thread() and signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        # A script's background job ignores SIGINT. The group would inherit that, and could not
        # be asked to stop. A handler is not inherited.
        signal.signal(signal.SIGINT, lambda *_: None)
    with subprocess.Popen(GUARD, stdin=subprocess.PIPE, process_group=0) as guard:
        yield guard.pid


@contextmanager
def guarded(
    command: list[str], folder: Path, group: int | None = None, **options: Any
) -> Iterator[subprocess.Popen]:
    """Run ``command`` in such a group, by default a new one. The whole group ends with it."""
    with ExitStack() as stack:
        group = group or stack.enter_context(process_group())
        process = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, process_group=group, **options
        )
        try:
            yield process
            process.wait()
        except KeyboardInterrupt:
            # Snakemake needs a moment to cancel any jobs that it gave to a cluster.
            os.killpg(group, signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(timeout=SECONDS_TO_STOP)
            raise
        finally:
            os.killpg(group, signal.SIGKILL)
            process.wait()
