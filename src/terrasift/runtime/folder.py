"""A results folder, and the one way in which every command writes to it.

terrasift replaces or deletes a file only if it recorded writing it, and the file is unchanged
since. The record is a visible folder, so that any copy keeps it. It has a file for each writer, so
that jobs on several nodes need no lock.
"""

import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from terrasift.errors import InputError
from terrasift.runtime.digests import Checksums, sha256
from terrasift.runtime.first_release import first_release_files
from terrasift.runtime.locks import HeldError, locked
from terrasift.runtime.writing import write_whole

WORK, RECORD = ".terrasift", "terrasift-record"
FORMAT_VERSION = 1
# In place of a checksum, for a log that is still being written.
ANY_CONTENT = "*"


@dataclass(frozen=True)
class Entry:
    """One writer's files, each with the checksums that it may have, and what they were made from.

    ``made_from`` is empty while the files are being replaced.
    """

    files: dict[str, list[str]] = field(default_factory=dict)
    made_from: str = ""


class ResultsFolder:
    """Files are named by their path within the folder. ``inputs`` are never touched."""

    def __init__(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        self.path = path
        self.checksums = Checksums(path / WORK / "checksums.json")
        self._inputs = {file.resolve() for file in inputs}

    def entries(self) -> dict[str, Entry]:
        """The record, by writer. The first release kept none, so its files are known by name."""
        stored = self._stored()
        adopted = first_release_files(self.path, set(stored)).items()
        return stored | {w: Entry({name: [ANY_CONTENT] for name in names}) for w, names in adopted}

    def is_whole(self, entry: Entry) -> bool:
        """Whether all of an entry's files are there, as they were written."""
        return all(self._matches(name, known) for name, known in entry.files.items())

    def check_free(self, names: Iterable[str]) -> None:
        """Refuse if writing one of these files would replace anything that is not ours."""
        entries = self.entries().values()
        for name in names:
            path = self.path / name
            if blocked := next(filter(Path.is_file, path.parents), None):
                raise InputError(
                    f"{blocked}: is a file, not a folder for results. Give another --out."
                )
            known = [checksum for entry in entries for checksum in entry.files.get(name, [])]
            if os.path.lexists(path) and not self._may_remove(name, known):
                raise InputError(
                    f"{path}: a result would replace this file, which is an input, not "
                    "terrasift's, or changed since it was written. Move it, or give another "
                    "folder with --out."
                )

    @contextmanager
    def locked(self, name: str = "lock") -> Iterator[int]:
        """Hold the folder for one command. The lock dies with those who hold its descriptor."""
        (self.path / WORK).mkdir(parents=True, exist_ok=True)
        try:
            with locked(self.path / WORK / name) as lock:
                yield lock
        except HeldError as error:
            dead = f" If it has ended on another machine, delete {error.marker}."
            raise InputError(
                f"{self.path}: another run is using this folder. Wait for it, or give another "
                f"--out.{dead * bool(error.marker)}"
            ) from error

    def adopt(self) -> None:
        """Put a first-release folder's files on record, as they are now."""
        for writer in self.entries().keys() - self._stored().keys():
            self.seal(writer)

    @contextmanager
    def writing(self, writer: str, made_from: str = "") -> Iterator[Path]:
        """A hidden folder to write in, whose files replace the writer's last if nothing fails."""
        with self.scratch(writer) as scratch:
            yield scratch
            paths = sorted(filter(Path.is_file, scratch.rglob("*")))
            files = {path.relative_to(scratch).as_posix(): [sha256(path)] for path in paths}
            self.check_free(files)
            # All the old files go before any new one comes, so a kill never leaves a mixture.
            self.remove(writer)
            self._store(writer, Entry(files))
            for name in files:
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(scratch / name, self.path / name)
            self._store(writer, Entry(files, made_from))

    @contextmanager
    def scratch(self, writer: str) -> Iterator[Path]:
        """An empty hidden folder, which is gone afterwards."""
        scratch = self.path / WORK / "partial" / writer
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True)
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def remove(self, writer: str, keep: Collection[str] = ()) -> None:
        """Delete those of a writer's files that are still as it left them, apart from ``keep``."""
        files = self.entries().get(writer, Entry()).files
        if not files:
            return
        for name, known in files.items():
            if name not in keep and self._may_remove(name, known):
                (self.path / name).unlink(missing_ok=True)
                with suppress(OSError):
                    if "/" in name and not name.startswith((WORK, "logs/")):
                        (self.path / name).parent.rmdir()
        self._store(writer, Entry({name: files[name] for name in files if name in keep}))

    def open_logs(self, writer: str, names: Collection[str]) -> None:
        """Claim files that grow in place. ``seal`` records what they came to hold."""
        self.check_free(names)
        earlier = self.entries().get(writer, Entry()).files
        self._store(writer, Entry(earlier | {name: [ANY_CONTENT] for name in names}))

    def seal(self, writer: str, also: Iterable[str] = ()) -> None:
        """Record the content of a writer's open files, and of those in ``also``."""
        files = self.entries().get(writer, Entry()).files | {name: [ANY_CONTENT] for name in also}
        sealed = {
            name: [self.checksums.of(self.path / name)] if ANY_CONTENT in known else known
            for name, known in files.items()
            if (self.path / name).is_file()
        }
        self._store(writer, Entry(sealed))

    def _may_remove(self, name: str, known: list[str]) -> bool:
        if name.startswith(f"{WORK}/"):
            return True
        return (self.path / name).resolve() not in self._inputs and self._matches(name, known)

    def _matches(self, name: str, known: list[str]) -> bool:
        path = self.path / name
        # A GIS keeps its edits to an open GeoPackage in a log beside it.
        edits = path.with_name(f"{path.name}-wal")
        if not known or not path.is_file() or (edits.is_file() and edits.stat().st_size):
            return False
        return ANY_CONTENT in known or self.checksums.of(path) in known

    def _stored(self) -> dict[str, Entry]:
        return {p.stem: _read_entry(p) for p in (self.path / RECORD / "files").glob("[!.]*.json")}

    def _store(self, writer: str, entry: Entry) -> None:
        text = json.dumps({"format_version": FORMAT_VERSION} | asdict(entry), indent=1)
        write_whole(self.path / RECORD / "files" / f"{writer}.json", text.encode())


def without_results(paths: list[Path]) -> list[Path]:
    """The paths that are not results, by the record of the folder that each lies in."""
    results = {
        folder / name.partition("/")[0]
        for folder in {path.parent for path in paths}
        for entry in ResultsFolder(folder).entries().values()
        for name in [RECORD, *entry.files]
    }
    return [path for path in paths if path not in results]


def _read_entry(path: Path) -> Entry:
    try:
        stored = json.loads(path.read_bytes())
        newer = stored["format_version"] > FORMAT_VERSION
        entry = Entry() if newer else Entry(dict(stored["files"]), stored["made_from"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path}: is damaged, so it is not known which files are terrasift's. Restore it, or "
            "give another folder with --out."
        ) from error
    if newer:
        raise InputError(f"{path}: was written by a newer terrasift. Upgrade to use this folder.")
    # A record comes with a folder, from anyone, and must not reach outside it.
    inside = (n for n in entry.files if not Path(n).is_absolute() and ".." not in Path(n).parts)
    return Entry({name: entry.files[name] for name in inside}, entry.made_from)
