"""Knowing that a run has nothing to do, without starting Snakemake to read the rules.

After a run, a note says what it was made from. Whatever differs from the note, whether or not it
could change a result, is left for the workflow to judge.
"""

from dataclasses import asdict

from terrasift.runtime.code import installed_digest
from terrasift.runtime.digests import digest
from terrasift.runtime.record import RUN, WORK
from terrasift.runtime.writing import write_whole
from terrasift.study.site_size import SITE_SIZE
from terrasift.study.study_run import StudyRun

NOTE = f"{WORK}/up-to-date"


def run_digest(study: StudyRun) -> str:
    """Of a run's settings, the paths and content of its inputs, and all of terrasift."""
    return digest([study.given, study.checksums, study.study, study.until, installed_digest()])


def note_up_to_date(study: StudyRun, made_from: str) -> None:
    """Once the workflow has succeeded. ``made_from`` is the ``run_digest`` from before it began."""
    write_whole(study.folder.path / NOTE, _note(study, made_from))


def is_up_to_date(study: StudyRun) -> bool:
    """Whether this very run was the last, and its results are as it left them."""
    folder = study.folder
    note = folder.path / NOTE
    if not study.was_published or not note.is_file():
        return False
    with folder.locked():
        if not note.is_file() or note.read_bytes() != _note(study, run_digest(study)):
            return False
        is_whole = all(folder.is_unchanged(*file) for file in folder.entry(RUN).files.items())
        folder.checksums.save()
    return is_whole


def _note(study: StudyRun, made_from: str) -> bytes:
    site_size = study.folder.path / SITE_SIZE
    kept_size = site_size.is_file() and study.folder.checksums.of(site_size)
    return digest([made_from, asdict(study.folder.entry(RUN)), kept_size]).encode()
