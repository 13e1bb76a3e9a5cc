"""The mapper's file while the page is open. An action counts only once the file has it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from terrasift.mapping.export.qgis import mapping_styles
from terrasift.mapping.live.history import Change, OvertakenError, snapshot
from terrasift.mapping.live.requests import RefusedError
from terrasift.mapping.live.units import symbols_of
from terrasift.mapping.work.file import TRIES, ChangedMeanwhileError, MappingFile
from terrasift.mapping.work.layers import UNITS
from terrasift.mapping.work.listed_units import units_in_order
from terrasift.mapping.work.rows import FILE, Work
from terrasift.mapping.work.stamp import stamp_of
from terrasift.pages.gis.styles import keep_styles
from terrasift.study.saved_study import SavedStudy


def stamp_on(*paths: Path) -> list[tuple]:
    """It changes when one of these files is saved, be it only in its log."""
    found = []
    for path in paths:
        for file in (path, Path(f"{path}-wal")):
            with suppress(FileNotFoundError):
                status = file.stat()
                if status.st_size:
                    found.append((status.st_ino, status.st_mtime_ns, status.st_size))
    return found


class Keeper:
    """``work`` is always as the file had it, and is replaced rather than changed."""

    def __init__(self, study: SavedStudy, out: Path) -> None:
        self._stamp = stamp_on(out / FILE)
        self._file = MappingFile(out / FILE)
        self._crs, self._description = stamp_of(study)
        self.work = snapshot(self._file.work)
        self.done: list[Change] = []
        self.undone: list[Change] = []

    def look_again(self) -> bool:
        """Pick up what another program has saved. Returns whether there was anything."""
        if (stamp := stamp_on(self._file.path)) == self._stamp:
            return False
        self._file.read_again()
        self._stamp = stamp
        self.work = snapshot(self._file.work)
        return True

    def do(self, action: Callable[[Work], str]) -> None:
        """In a round of its own."""
        self.done.append(self._saved(action))
        self.undone.clear()

    def undo(self) -> None:
        """Take back the last action."""
        self._take_back(self.done, self.undone, "undo")

    def redo(self) -> None:
        """Take back the last undo."""
        self._take_back(self.undone, self.done, "redo")

    def _take_back(self, source: list[Change], target: list[Change], verb: str) -> None:
        if not source:
            raise RefusedError(f"There is nothing to {verb}.")
        change = source[-1].reversed()

        def apply(work: Work) -> str:
            change.apply(work)
            return change.title

        try:
            self._saved(apply)
        except OvertakenError:
            source.pop()
            raise
        source.pop()
        target.append(change)

    def _saved(self, action: Callable[[Work], str]) -> Change:
        """If a GIS has saved meanwhile, the action is done again on top of that."""
        self.look_again()
        for _ in range(TRIES - 1):
            try:
                return self._save(action)
            except ChangedMeanwhileError:
                self._file.read_again()
        return self._save(action)

    def _save(self, action: Callable[[Work], str]) -> Change:
        file, work = self._file, self._file.work
        # With no files on record, `draft` would add the study's own map to the mapper's work.
        work.memory.setdefault("files", {})
        # Edits that were made elsewhere are in the round in hand, and this comes after them.
        work.round = file.last_round + 1
        before = snapshot(work)
        try:
            change = Change.between(action(work), before, work)
            is_restyled = file.is_new or UNITS.name in change.before.rows | change.after.rows
            with file.saving(self._crs, self._description) as database:
                if is_restyled:
                    keep_styles(database, mapping_styles(units_in_order(work, symbols_of(work))))
        except BaseException:
            file.forget_changes()
            raise
        finally:
            self.work = snapshot(file.work)
        # The next look compares the rows, in case a GIS saved just after this did.
        self._stamp = []
        return change
