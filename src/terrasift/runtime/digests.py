"""Digests of values and of files' content, which tell when work has to be redone."""

import hashlib
import json
import time
from pathlib import Path
from typing import Any

from terrasift.runtime.writing import write_whole

SECOND_NS = 10**9


def digest(value: Any) -> str:
    """A short digest of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


class Checksums:
    """The SHA-256 of files. One is read again only if the file system shows that it was touched.

    A program can put back a file's size and modification time, but not its change time.
    """

    def __init__(self, cache: Path) -> None:
        self._cache, self._learnt = cache, False
        try:
            self._known: dict[str, list[Any]] = json.loads(cache.read_bytes())
        except (OSError, ValueError):
            self._known = {}

    def of(self, path: Path) -> str:
        """The checksum of a file's content as it is now."""
        now, status = time.time_ns(), path.stat()
        mark = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
        *seen, checksum = self._known.get(str(path), [""])
        if seen != mark:
            checksum = sha256(path)
            # A second change within one tick of the file system's clock would leave no trace.
            tick = SECOND_NS // 50 if status.st_ctime_ns % SECOND_NS else 2 * SECOND_NS
            if abs(now - status.st_ctime_ns) > tick:
                self._known[str(path)], self._learnt = [*mark, checksum], True
        return checksum

    def save(self) -> None:
        """Keep what was learnt for later runs, and for this run's jobs."""
        if self._learnt:
            present = {path: mark for path, mark in self._known.items() if Path(path).exists()}
            write_whole(self._cache, json.dumps(present).encode())
            self._learnt = False


def sha256(path: Path) -> str:
    """The checksum of a file, read in full."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
