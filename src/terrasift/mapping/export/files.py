"""The files that follow from a draft, and can always be made again."""

import shutil
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from terrasift.mapping.draft.record import Draft
from terrasift.mapping.export.gems_tables import Tables, left_to_fill
from terrasift.mapping.export.page import write_draft_page
from terrasift.mapping.export.qgis import PROJECT, write_project
from terrasift.mapping.export.rasters import DraftRasters
from terrasift.mapping.export.relief import write_relief
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.text_files import write_csv
from terrasift.runtime.writing import whole_file

if TYPE_CHECKING:
    from terrasift.mapping.export.crater_ages import SuggestedAges

WRITER, BACKUPS = "draft", "draft-backups"
UNITS, STYLE, PROBABILITY = "draft.tif", "draft.qml", "draft-probability.tif"
TABLE, PAGE = "draft_units.csv", "draft-report/index.html"
# How the mapper likes to see the map is theirs, so these are left alone once they have changed.
VIEWS = (PROJECT, STYLE)


def edited_files(folder: ResultsFolder) -> list[str]:
    """Those that have changed since they were written. Refuses if a stranger's is in the way."""
    written = folder.entry(WRITER).files
    edited = [
        name
        for name, checksum in written.items()
        if (folder.path / name).is_file() and not folder.is_unchanged(name, checksum)
    ]
    edited = [name for name in edited if name not in VIEWS and not name.endswith(".gpkg")]
    folder.check_free(name for name in (UNITS, PROBABILITY, TABLE, PAGE) if name not in edited)
    return edited


def write_files(
    draft: Draft,
    tables: Tables,
    ages: "SuggestedAges | None",
    notes: list[str],
    folder: ResultsFolder,
    scratch: Path,
) -> list[str]:
    """Write them in ``scratch``. Returns the views that were left as the mapper has them."""
    rasters = DraftRasters.of(draft)
    rasters.write(draft, scratch / UNITS, scratch / PROBABILITY)
    write_csv(draft.units, scratch / TABLE)
    if ages:
        ages.write_table(scratch)
    write_project(draft, tables, write_relief(draft, folder), scratch / PROJECT)
    write_draft_page(draft, rasters, notes, left_to_fill(tables), ages, scratch / PAGE)
    written = folder.entry(WRITER).files
    theirs = [
        name
        for name in VIEWS
        if (folder.path / name).exists() and not folder.is_unchanged(name, written.get(name, ""))
    ]
    for name in theirs:
        (scratch / name).unlink()
    return theirs


def backup_path(path: Path, folder: Path) -> Path:
    """A name that no earlier backup has."""
    names = (folder / BACKUPS / f"{path.stem}-{number:03}{path.suffix}" for number in count(1))
    return next(name for name in names if not name.exists())


def move_to_backups(path: Path, folder: Path) -> Path:
    """Returns where it went."""
    with whole_file(backup := backup_path(path, folder)) as partial:
        shutil.copyfile(path, partial)
    path.unlink()
    return backup
