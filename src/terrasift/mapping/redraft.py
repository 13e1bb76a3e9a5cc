"""One round of drafting: gather all that the mapper has said, draft, and write without loss.

Their work is saved before any file that held it is rewritten, and taking the same edits in twice
adds nothing. So a run may be killed at any moment.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.content import content_of
from terrasift.inputs.files import file_of
from terrasift.mapping.draft.draft_map import check_mappable, draft_map
from terrasift.mapping.draft.record import Draft
from terrasift.mapping.edits.changes import Edits
from terrasift.mapping.edits.taking import UNFINISHED, edits_in, name_of, take_edits
from terrasift.mapping.export import draft_file, files
from terrasift.mapping.export import gems_schema as gems
from terrasift.mapping.export.draft_file import StoredDraft, is_draft_file, read_draft
from terrasift.mapping.export.gems_tables import Tables, gems_tables
from terrasift.mapping.export.qgis import draft_styles, mapping_styles
from terrasift.mapping.work import answers
from terrasift.mapping.work.file import TRIES, ChangedMeanwhileError, MappingFile
from terrasift.mapping.work.given_files import Named, read_files
from terrasift.mapping.work.layers import LABELS, UNIT
from terrasift.mapping.work.listed_units import labelled_units, list_units, units_in_order
from terrasift.mapping.work.rows import FILE, Work
from terrasift.mapping.work.stamp import stamp_of
from terrasift.mapping.work.study_map import map_settings, units_of_study
from terrasift.pages.gis.database import changing, reading
from terrasift.pages.gis.styles import keep_styles
from terrasift.pages.text.formats import counted, listing
from terrasift.runtime.folder import ResultsFolder
from terrasift.study.saved_ground import crater_source_of
from terrasift.study.saved_study import SavedStudy

if TYPE_CHECKING:
    from terrasift.mapping.export.crater_ages import SuggestedAges

LISTINGS_KEPT = 4
STAGES = ("Reading your edits", "Drafting the map", "Writing rasters and pages", "Writing the map")
READING, DRAFTING, PICTURING, SAVING = STAGES
# What is told of each stage as it begins.
Begins = Callable[[str], None]
Result = TypeVar("Result")


@dataclass
class Round:
    """A draft, and what to tell the mapper of it. ``taken`` counts their new edits by kind.

    ``losses`` are those of the ``notes`` that tell of an edit that could not be kept.
    """

    draft: Draft
    tables: Tables
    taken: Counter[str]
    notes: list[str]
    losses: list[str]
    backups: list[Path] = field(default_factory=list)


def preview(study: SavedStudy, named: Named, ask: int) -> Round:
    """From the named labels, or else from the study's mapping.gpkg. Nothing is written."""
    work = Work() if named.labels else MappingFile(study.folder / FILE).work
    gathering = _Gathering(study, work, study.folder)
    gathering.take_named(named)
    return gathering.drafted(ask)


def redraft(
    study: SavedStudy, named: Named, ask: int, out: Path, begins: Begins = lambda stage: None
) -> Round:
    """Draft into a folder. If a GIS saves an edit meanwhile, the round starts again with it."""
    return _in_folder(study, named, out, lambda folder: folder.redraft(named, ask, begins))


def gather(study: SavedStudy, named: Named, out: Path) -> list[str]:
    """Bring into mapping.gpkg what a round would, and draft nothing. Returns notes.

    The study's own map is not among it, and a file is not made to hold nothing.
    """
    return _in_folder(study, named, out, lambda folder: folder.gather(named))


def _in_folder(
    study: SavedStudy, named: Named, out: Path, do: Callable[["_Folder"], Result]
) -> Result:
    folder = ResultsFolder(out, [*map(file_of, named.files), out / draft_file.FILE])
    with folder.locked(f"{files.WRITER}.lock"):
        for _ in range(TRIES - 1):
            with suppress(ChangedMeanwhileError):
                return do(_Folder(study, folder))
        return do(_Folder(study, folder))


class _Gathering:
    """The mapper's work, as what they have said elsewhere is added to it."""

    def __init__(self, study: SavedStudy, work: Work, folder: Path) -> None:
        check_mappable(study)
        self.study, self.work, self.folder = study, work, folder
        self.taken: Counter[str] = Counter()
        self.notes: list[str] = []
        self.losses: list[str] = []
        self._published = cache(partial(units_of_study, study))

    def take_named(self, named: Named, own: tuple[Path, ...] = (), with_map: bool = True) -> None:
        """Files in ``own`` are read whether they are named or not."""
        if not 0 <= (named.least_km2 or 0) < np.inf:
            raise InputError("--min-area-km2: must be a number, from 0 up.")
        is_first = "files" not in self.work.memory
        own_map = map_settings(self.study)["path"]
        labels = named.labels or ([own_map] if is_first and own_map and with_map else [])
        labels = [path for path in labels if path.resolve() not in map(Path.resolve, own)]
        drafts = {path: draft for path in labels if (draft := _draft_at(path))}
        labels = [path for path in labels if path not in drafts]
        self.notes += read_files(self.work, self.study, replace(named, labels=labels), self.folder)
        if is_first and any(self.work.rows.values()):
            self.list_units()
            # Edits that are already there answer a draft of these files, and so come after them.
            self.work.round += 1
        for path, draft in drafts.items():
            self.take_draft(draft, path.name)

    def take_draft(self, draft: StoredDraft, name: str, edited_units: Path | None = None) -> Edits:
        edits = edits_in(draft, self.work, edited_units)
        self.taken += take_edits(self.work, draft, edits, name)
        for what, count in edits.afresh.items():
            self.notes.append(f"The model drew again where {name} had {counted(count, what)}.")
        if edits.lost:
            self.losses.append(
                f"These changes to {name} could not be kept: {'; '.join(edits.lost)}."
            )
        return edits

    def list_units(self) -> None:
        list_units(self.work, self._published)

    def drafted(self, ask: int) -> Round:
        if (
            not any(self.work[layer] for layer in LABELS)
            and not self.work.memory["files"]["labels"]
        ):
            was = self.study.record["settings"].get("geology", {}).get("path")
            is_gone = was and not map_settings(self.study)["path"]
            cause = f"its map {was} is gone" if is_gone else "it has no labels and no geologic map"
            raise InputError(
                f"{self.study.folder}: has nothing to learn from, as {cause}. Give points, lines "
                f"or polygons with a '{self.work.memory.get('field', UNIT)}' in --labels."
            )
        self.list_units()
        try:
            draft = draft_map(self.study, self.work, ask)
        except InputError as error:
            raise InputError(" ".join([str(error), *self.notes])) from error
        notes = [*self.losses, *self.notes, *draft.labels.notes]
        return Round(draft, gems_tables(draft), self.taken, notes, self.losses)


class _Folder:
    """The mapper's files in a draft's folder, as they were when the round began."""

    def __init__(self, study: SavedStudy, folder: ResultsFolder) -> None:
        self._study, self._folder = study, folder
        self._draft_path = folder.path / draft_file.FILE
        self._questions_path = folder.path / answers.QUESTIONS
        self._edited = files.edited_files(folder)
        self._mapping = MappingFile(folder.path / FILE)
        self._draft = _draft_at(self._draft_path)
        if self._draft_path.exists() and not self._draft:
            raise InputError(
                f"{self._draft_path}: is not a draft that terrasift wrote, or is damaged, so it "
                "was not replaced. Move it, or give another folder with --out."
            )
        self._lines = answers.read_lines(self._questions_path)

    def gather(self, named: Named) -> list[str]:
        gathering, _, _ = self._gathered(named, with_map=False)
        gathering.list_units()
        work = gathering.work
        if any(work.rows.values()) or not self._mapping.is_new:
            with self._mapping.saving(*stamp_of(self._study)) as own:
                keep_styles(own, mapping_styles(units_in_order(work, labelled_units(work))))
        return [*gathering.losses, *gathering.notes]

    def _gathered(
        self, named: Named, with_map: bool
    ) -> tuple[_Gathering, bool, list[answers.Listing]]:
        """With whether the draft was edited, and what the file of questions may have said."""
        work = self._mapping.work
        gathering = _Gathering(self._study, work, self._folder.path)
        own = self._mapping.path, self._draft_path, self._questions_path
        gathering.take_named(named, own, with_map)
        is_edited = self._take_draft(gathering)
        listings = work.memory.get("listings") or self._asked_by_draft()
        west = self._study.features.dem.west
        given, cleared = answers.take_answers(work, self._lines, listings, west)
        gathering.taken += Counter({"answers": given, "cleared answers": cleared})
        if others := self._mapping.other_layers:
            gathering.notes.append(
                f"These layers of {FILE} stay, but are not read: {listing(others)}."
            )
        return gathering, is_edited, listings

    def redraft(self, named: Named, ask: int, begins: Begins) -> Round:
        begins(READING)
        gathering, is_edited, listings = self._gathered(named, with_map=True)
        work = gathering.work
        begins(DRAFTING)
        found = gathering.drafted(ask)
        ages = _suggest_ages(found)
        begins(PICTURING)
        questions = answers.questions_table(work, found.draft.questions, listings)
        newest = answers.listing_of(questions)
        older = [each for each in listings if each != newest]
        work.memory["listings"] = [newest, *older][:LISTINGS_KEPT]
        with self._folder.writing(files.WRITER) as scratch:
            kept = files.write_files(
                found.draft, found.tables, ages, found.notes, self._folder, scratch
            )
            begins(SAVING)
            self._save(found, is_edited)
        found.notes += [f"{name} has changes of yours, so it was left as it is." for name in kept]
        if answers.read_lines(self._questions_path) != self._lines:
            raise ChangedMeanwhileError(self._questions_path)
        answers.write_questions(questions, self._questions_path)
        return found

    def _take_draft(self, gathering: _Gathering) -> bool:
        """Returns whether it was edited."""
        # Release 0.3.0 kept a draft's checksum in place of a baseline.
        checksum = self._folder.entry(files.WRITER).files.get(draft_file.FILE)
        if not self._draft or (checksum and self._folder.is_unchanged(draft_file.FILE, checksum)):
            return False
        units = self._folder.path / files.TABLE if files.TABLE in self._edited else None
        edits = gathering.take_draft(self._draft, draft_file.FILE, units)
        if edits.rows:
            gathering.work.memory[UNFINISHED] = [draft_file.FILE, name_of(self._draft)]
        return bool(edits) or self._draft.baseline is None

    def _asked_by_draft(self) -> list[answers.Listing]:
        asked = self._draft.tables.get(gems.ASKED.name, []) if self._draft else []
        complete = [each.fields for each in asked if each.fields.keys() >= set(answers.ASKED)]
        return [[{name: fields[name] for name in answers.ASKED} for fields in complete]]

    def _save(self, found: Round, is_edited: bool) -> None:
        """The mapper's work first, and then the draft, which no one else can change meanwhile."""
        draft, out, mapping = found.draft, self._folder.path, self._mapping
        crs, description = stamp_of(self._study)
        if self._draft_path.exists() != bool(self._draft):
            raise ChangedMeanwhileError(self._draft_path)
        with changing(self._draft_path) as database:
            if self._draft and read_draft(database) != self._draft:
                raise ChangedMeanwhileError(self._draft_path)
            if is_edited:
                found.backups.append(files.backup_path(self._draft_path, out))
                with reading(self._draft_path) as edited:
                    edited.copy_to(found.backups[-1])
            last_round = mapping.last_round
            with mapping.saving(crs, description) as own:
                keep_styles(own, mapping_styles(draft.labels.units))
            for name in self._edited:
                found.backups.append(files.move_to_backups(out / name, out))
                found.notes.append(f"{name} had been changed, and was made again.")
            draft_file.write_draft(database, found.tables, draft.work, last_round, crs, description)
            styles = draft_styles(draft, found.tables)
            keep_styles(database, {name: s for name, s in styles.items() if database.has(name)})
        if mapping.work.memory.pop(UNFINISHED, None):
            with mapping.saving(crs, description):
                pass


def _suggest_ages(found: Round) -> "SuggestedAges | None":
    """Add them to its tables, if the study has craters."""
    study = found.draft.study
    if not (source := crater_source_of(study)):
        if path := study.record["settings"].get("craters", {}).get("path"):
            found.notes.append(f"No ages were suggested, as {Path(path).name} is gone or changed.")
        return None
    from terrasift.mapping.export.crater_ages import SuggestedAges

    ages = SuggestedAges.of(found.draft, found.tables, source)
    found.tables = ages.added_to(found.tables)
    return ages


def _draft_at(path: Path) -> StoredDraft | None:
    """The draft in a file, whatever it has been called, if it is one."""
    file = file_of(path)
    if not file.is_file() or content_of(file) != "sqlite":
        return None
    with reading(file) as database:
        is_draft = database.has("gpkg_contents") and is_draft_file(database)
        return read_draft(database) if is_draft else None
