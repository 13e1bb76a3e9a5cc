"""A run that has nothing to do starts no engine, and any other run does."""

import json

import numpy as np
import pytest
from support import uniform_planet, write_raster

from terrasift import InputError
from terrasift.cli import workflow
from terrasift.cli.run import update_study
from terrasift.runtime import code
from terrasift.runtime.record import RUN, Entry
from terrasift.runtime.writing import write_whole
from terrasift.settings import load
from terrasift.study.site_size import SITE_SIZE
from terrasift.study.study_run import StudyRun
from terrasift.study.up_to_date import note_up_to_date, run_digest

HEIGHTS = uniform_planet(30).astype(np.float32)


@pytest.fixture
def starts_engine(tmp_path, monkeypatch):
    """Whether a run does, in a folder that is as a finished run leaves it."""
    given = {"dem": write_raster(tmp_path / "dem.tif", HEIGHTS), "out": tmp_path / "out"}
    study = StudyRun(load(None, given.items()), "features")
    with study.folder.writing(RUN, Entry(study=study.study)) as scratch:
        (scratch / "features.csv").write_text("site")
    note_up_to_date(study, run_digest(study))
    monkeypatch.setattr(workflow, "run_workflow", lambda *_: True)

    def run(until="features", extra=(), **changed):
        return update_study(load(None, (given | changed).items()), until, 1, False, list(extra))

    assert not run()
    return run


def test_other_settings_stages_and_options_start_it(starts_engine):
    assert starts_engine(seed=5)
    assert starts_engine(until="clusters")
    assert starts_engine(extra=["--forceall"])
    assert not starts_engine()


@pytest.mark.parametrize(
    "change",
    [
        lambda folder: write_raster(folder / "dem.tif", HEIGHTS + 1),
        lambda folder: (folder / "dem.tif.aux.xml").write_text("<PAMDataset/>"),
        lambda folder: (folder / "out/features.csv").unlink(),
        lambda folder: (folder / "out/features.csv").write_text("mine"),
        lambda folder: write_whole(folder / "out" / SITE_SIZE, json.dumps({"grids": []}).encode()),
    ],
    ids=["input", "sidecar", "lost result", "edited result", "kept site size"],
)
def test_a_changed_file_starts_it(starts_engine, tmp_path, change):
    change(tmp_path)
    assert starts_engine()


@pytest.mark.parametrize("name", ["workers.py", "index.html", "publish.py", "novelty.smk"])
def test_an_edit_to_terrasift_starts_it(starts_engine, monkeypatch, name):
    checksum = code.sha256
    monkeypatch.setattr(code, "sha256", lambda path: "new" if path.name == name else checksum(path))
    assert starts_engine()


def test_an_upgrade_starts_it(starts_engine, monkeypatch):
    upgraded = code.versions() | {"numpy": "99"}
    monkeypatch.setattr(code, "versions", lambda: upgraded)
    assert starts_engine()


def test_a_folder_in_use_is_not_called_up_to_date(starts_engine, tmp_path):
    other = StudyRun(load(None, {"dem": tmp_path / "dem.tif", "out": tmp_path / "out"}.items()))
    with other.folder.locked(), pytest.raises(InputError, match="another run"):
        starts_engine()
