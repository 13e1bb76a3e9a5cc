"""A lock between processes, on any platform and file system."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class HeldError(Exception):
    """Another process holds the lock. ``marker`` is the file that says so, if it takes one."""

    def __init__(self, marker: Path | None = None) -> None:
        self.marker = marker


@contextmanager
def locked(path: Path, wait_s: float = 0) -> Iterator[int]:
    """Hold ``path``, and give a descriptor that keeps it held in a child process too.

    Windows, and some Lustre and NFS mounts, have no flock. There a marker file names its holder,
    and is broken if that process has died on this machine. Only that waits no more than ``wait_s``.
    """
    with path.open("a") as stream:
        try:
            import fcntl

            fcntl.flock(stream, fcntl.LOCK_EX | (0 if wait_s else fcntl.LOCK_NB))
        except BlockingIOError as error:
            raise HeldError from error
        except (ImportError, OSError):
            pass
        else:
            yield stream.fileno()
            return
        with _marked(path.with_name(f"{path.name}.held"), wait_s):
            yield stream.fileno()


@contextmanager
def _marked(path: Path, wait_s: float) -> Iterator[None]:
    from filelock import SoftFileLock, Timeout

    try:
        # The first try may only break a dead holder's marker.
        held = SoftFileLock(path).acquire(timeout=max(wait_s, 0.5))
    except Timeout as error:
        raise HeldError(path) from error
    with held:
        yield
