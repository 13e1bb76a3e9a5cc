"""Keeping the mapper's work in step with the files that they have named, now or before."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from terrasift.errors import InputError
from terrasift.inputs.files import file_of, layer_of, parts_of
from terrasift.mapping.work import file_rows
from terrasift.mapping.work.file_rows import FileRows
from terrasift.mapping.work.layers import LAYERS, LINES, UNIT
from terrasift.mapping.work.map_scale import read_scale
from terrasift.mapping.work.rows import Origin, Row, Work
from terrasift.pages.gis.database import Layout
from terrasift.pages.text.formats import counted
from terrasift.runtime.digests import digest, sha256
from terrasift.study.saved_study import SavedStudy


@dataclass(frozen=True)
class Named:
    """What a command names. Anything that it leaves out is as it was the last time.

    ``passing`` are the files among them that will not be there again, as those of data frames.
    """

    labels: Sequence[Path] = ()
    contacts: Sequence[Path] = ()
    legend: Path | None = None
    boundary: Path | None = None
    field: str | None = None
    least_km2: float | None = None
    scale: str | float | None = None
    passing: Sequence[Path] = ()

    @property
    def files(self) -> list[Path]:
        """All of them."""
        return [*self.labels, *self.contacts, *filter(None, [self.legend, self.boundary])]


def read_files(work: Work, study: SavedStudy, named: Named, folder: Path) -> list[str]:
    """Bring in what is new or changed, and return notes. Paths are kept relative to ``folder``."""
    scale = None if named.scale is None else read_scale(named.scale)
    for key, value in (("field", named.field), ("least_km2", named.least_km2), ("scale", scale)):
        if value is not None:
            work.memory[key] = value
    unit_field = work.memory.get("field", UNIT)
    options = _Options(work, folder, named.passing)
    options.update(
        Origin.LEGEND,
        [named.legend] if named.legend else [],
        lambda path: file_rows.legend_rows(path, unit_field),
        unit_field,
    )
    legends = work.memory["files"][Origin.LEGEND]
    legend = next((options.path_of(name) for name in legends), None)
    options.update(
        Origin.LABELS,
        named.labels,
        lambda path: file_rows.label_rows(study, path, unit_field, legend),
        [unit_field, legends],
    )
    options.update(
        Origin.CONTACTS, named.contacts, lambda path: file_rows.contact_rows(study, path)
    )
    options.update(
        Origin.BOUNDARY,
        [named.boundary] if named.boundary else [],
        lambda path: file_rows.boundary_rows(study, path),
    )
    return options.notes


class _Options:
    """Each option's files are remembered with a checksum, which is empty for a passing one."""

    def __init__(self, work: Work, folder: Path, passing: Sequence[Path]) -> None:
        self._work = work
        self._folder = folder.resolve()
        self._passing = passing
        self.notes: list[str] = []

    def path_of(self, name: str) -> Path:
        return Path(os.path.normpath(self._folder / name))

    def update(
        self,
        option: Origin,
        paths: Sequence[Path],
        read: Callable[[Path], FileRows],
        read_with: object = None,
    ) -> None:
        """``read_with`` is whatever else decides how a file is read."""
        before: dict[str, str] = self._work.memory.setdefault("files", {}).get(option, {})
        for path in paths:
            if not file_of(path).exists():
                raise InputError(f"{path}: no such file. Check the path of --{option}.")
        files = {self._name_of(path): path for path in paths}
        files = files or {name: self.path_of(name) for name in before}
        checksums: dict[str, str] = {}
        fresh: dict[str, FileRows] = {}
        for name, path in files.items():
            if not paths and not (before[name] and file_of(path).exists()):
                checksums[name] = before[name]
                if before[name]:
                    self.notes.append(f"{path} is no longer there. Its rows were kept.")
                continue
            checksums[name] = "" if path in self._passing else _checksum(path, read_with)
            if not checksums[name] or checksums[name] != before.get(name):
                fresh[name] = read(path)
        if fresh or checksums.keys() != before.keys():
            # A row that two files share may be on record under the one that has lost it.
            present = {n: p for n, p in files.items() if checksums[n] and file_of(p).exists()}
            fresh = {n: fresh.get(n) or read(p) for n, p in files.items() if n in fresh | present}
            self._replace(option, fresh, unread=files.keys() - fresh.keys())
        self._work.memory["files"][option] = checksums

    def _name_of(self, path: Path) -> str:
        if path in self._passing:
            return path.name
        layer = str(path).removeprefix(str(file_of(path))) if layer_of(path) else ""
        return os.path.relpath(file_of(path).resolve(), self._folder) + layer

    def _replace(self, option: Origin, files: dict[str, FileRows], unread: set[str]) -> None:
        work = self._work

        def key_of(layer: Layout, row: Row) -> str:
            return digest([option, layer.name, row.content_digest])

        offered: dict[str, tuple[Layout, Row]] = {}
        for name, found in files.items():
            self.notes += found.notes
            work.note_fields(LINES, found.added_fields)
            for layer, row in found.rows:
                # Of two labels in one place the later counts, so a repeated row moves to the end.
                offered.pop(key := key_of(layer, row), None)
                offered[key] = layer, replace(row, origin=option, file=name)
        went: dict[str, int] = {}
        for layer in LAYERS:
            rows = []
            for row in work[layer]:
                if row.origin != option or row.file in unread:
                    rows.append(row)
                elif (key := key_of(layer, row)) in offered:
                    _, now = offered[key]
                    rows.append(replace(row, file=now.file, place=now.place))
                else:
                    work.given.discard(key)
                    went[row.file] = went.get(row.file, 0) + 1
            work.rows[layer.name] = rows
        for key, (layer, row) in offered.items():
            work.add_once(layer, row, key)
        for name, count in went.items():
            cause = (
                "that are no longer in it" if name in files else f"as --{option} now names others"
            )
            self.notes.append(f"Dropped {counted(count, 'rows')} of {Path(name).name}, {cause}.")


def _checksum(path: Path, read_with: object) -> str:
    file = file_of(path)
    parts = [*parts_of(path), Path(f"{file}-wal"), *file.glob("*")]
    return digest([[sha256(part) for part in parts if part.is_file()], read_with])
