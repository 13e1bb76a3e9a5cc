"""A results folder, and the one way in which every command writes to it.

terrasift replaces or deletes a file only if it recorded writing it, and the file is unchanged
since. A command's last files stay whole until all their replacements are ready beside them.
"""

import errno
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from terrasift.errors import InputError
from terrasift.runtime.digests import Checksums, sha256
from terrasift.runtime.moves import LIST, finish_moves, move_all
from terrasift.runtime.record import (
    ANY_CONTENT,
    PREVIOUS,
    RECORD,
    WORK,
    Entry,
    entry_name,
    read_entries,
)
from terrasift.runtime.writing import write_whole

# It is in the record, which a copy of the folder keeps.
STAGING = f"{RECORD}/incoming"
# The first try may only break a dead holder's lock.
WAIT_S, WAIT_FOR_MOVES_S = 0.5, 30


class ResultsFolder:
    """Files are named by their path within the folder. ``inputs`` are never touched."""

    def __init__(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        self.path = path
        self.checksums = Checksums(path / WORK / "checksums.json")
        self._given = list(inputs)

    @cached_property
    def _inputs(self) -> set[Path]:
        return {file.resolve() for file in self._given}

    @property
    def previous(self) -> "ResultsFolder":
        """The one that keeps the run before."""
        return ResultsFolder(self.path / PREVIOUS, self._given)

    def entry(self, writer: str) -> Entry:
        """A command's files on record, if any."""
        return self.entries().get(writer, Entry())

    def entries(self) -> dict[str, Entry]:
        """The record, by command."""
        self.recover()
        return read_entries(self.path)

    def holds(self, writer: str) -> bool:
        """Whether any of a command's results is there."""
        names = (name for name in self.entry(writer).files if not name.startswith(RECORD))
        return any((self.path / name).exists() for name in names)

    def recover(self) -> None:
        """Finish replacing the files of a command that was killed as it did so."""
        for listed in list(self.path.glob(f"{STAGING}/*/{LIST}")):
            with self.locked("moves", WAIT_FOR_MOVES_S):
                finish_moves(self.path, listed.parent)

    def is_unchanged(self, name: str, checksum: str) -> bool:
        """Whether a file is there, as it was written."""
        path = self.path / name
        # A GIS keeps its edits to an open GeoPackage in a log beside it.
        edits = path.with_name(f"{path.name}-wal")
        if not path.is_file() or (edits.is_file() and edits.stat().st_size):
            return False
        return checksum == ANY_CONTENT or checksum == self.checksums.of(path)

    def check_free(self, names: Iterable[str]) -> None:
        """Refuse if writing one of these files would replace anything that is not ours."""
        entries = self.entries().values()
        for name in names:
            path = self.path / name
            if blocked := next(filter(Path.is_file, path.parents), None):
                raise InputError(
                    f"{blocked}: is a file, not a folder for results. Give another --out."
                )
            known = ({name: entry.files[name]} for entry in entries if name in entry.files)
            if os.path.lexists(path) and not any(map(self._removable, known)):
                raise InputError(
                    f"{path}: a result would replace this file, which is an input, not on "
                    "terrasift's record, or changed since it was written. Move it, or give "
                    "another folder with --out."
                )

    @contextmanager
    def locked(self, name: str = "lock", wait_s: float = WAIT_S) -> Iterator[None]:
        """Hold the folder for one command.

        The lock is a file that names its holder, as flock is refused by some clusters' disks, and
        on others excludes only within one node. It is broken if the holder died on this machine.
        """
        from filelock import SoftFileLock, Timeout

        marker = self.path / WORK / f"{name}.held"
        try:
            marker.parent.mkdir(parents=True, exist_ok=True)
            held = SoftFileLock(marker).acquire(timeout=wait_s)
        except Timeout as error:
            raise InputError(
                f"{self.path}: another run is using this folder. Wait for it, or give another "
                f"--out. If it has ended on another machine, delete {marker}."
            ) from error
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
                raise
            raise InputError(
                f"{self.path}: cannot be written to ({error.strerror}). Give another folder for "
                "the results with --out."
            ) from error
        with held:
            yield

    @contextmanager
    def writing(
        self, writer: str, about: Entry | None = None, keep: bool = False
    ) -> Iterator[Path]:
        """An empty folder, whose files replace the command's last if nothing fails.

        With ``keep`` those last files go to ``previous``, in place of the ones there.
        """
        self.recover()
        staging = self.path / STAGING / writer
        shutil.rmtree(staging, ignore_errors=True)
        (new := staging / "new").mkdir(parents=True)
        try:
            yield new
            paths = sorted(filter(Path.is_file, new.rglob("*")))
            files = {path.relative_to(new).as_posix(): sha256(path) for path in paths}
            self.check_free(files)
            write_whole(new / entry_name(writer), replace(about or Entry(), files=files).encode())
            moves = self._moves(writer, files, keep)
            with self.locked("moves", WAIT_FOR_MOVES_S):
                move_all(self.path, moves, staging)
        finally:
            if not (staging / LIST).exists():
                shutil.rmtree(staging, ignore_errors=True)

    def claim_logs(self, names: Collection[str]) -> None:
        """Put on record files that grow in place."""
        earlier, claimed = self.entry("logs").files, dict.fromkeys(names, ANY_CONTENT)
        if not claimed.items() <= earlier.items():
            self.check_free(names)
            write_whole(self.path / entry_name("logs"), Entry(earlier | claimed).encode())

    def _moves(self, writer: str, new: Iterable[str], keep: bool) -> list[tuple[str, str]]:
        staging, going, moves = f"{STAGING}/{writer}", self._going(writer), []
        if keep:
            self.previous.check_free(name for name in going if not name.startswith(RECORD))
            older = (f"{PREVIOUS}/{name}" for name in self.previous._going(writer))
            moves += [(name, f"{staging}/old/{name}") for name in older]
        moves += [(name, f"{PREVIOUS if keep else f'{staging}/old'}/{name}") for name in going]
        return moves + [(f"{staging}/new/{name}", name) for name in (*new, entry_name(writer))]

    def _going(self, writer: str) -> list[str]:
        return self._removable(self.entry(writer).files | {entry_name(writer): ANY_CONTENT})

    def _removable(self, files: dict[str, str]) -> list[str]:
        return [
            name
            for name, checksum in files.items()
            if (self.path / name).resolve() not in self._inputs
            and self.is_unchanged(name, checksum)
        ]


def without_results(paths: list[Path]) -> list[Path]:
    """The paths that are not results, by the record of the folder that each lies in."""
    results = {
        folder / name.partition("/")[0]
        for folder in {path.parent for path in paths}
        for entry in read_entries(folder).values()
        for name in [RECORD, PREVIOUS, *entry.files]
    }
    return [path for path in paths if path not in results]
