"""terrasift replaces or deletes only what it wrote, and what is unchanged since."""

import itertools
import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import published, terrasift, uniform_planet, write_raster

from terrasift import InputError, assess
from terrasift.cli.run import run_study
from terrasift.inputs.files import find_tiles
from terrasift.runtime.folder import ResultsFolder
from terrasift.settings import load

RUN = ["run", "--dem", "own/*.tif", "--out", "own", "--set=clustering.k=[2]"]
RUN += ["--set=clustering.methods=[kmeans]", "--set=novelty.resamples=5"]
QUICK = {"clustering.k": [2], "novelty.power": False, "novelty.resamples": 5}
TABLE = pd.DataFrame({"x": np.arange(30.0) ** 2})
MINE = [
    "report/cluster-7.html",
    "report/terrasift-files/edited.svg",
    "logs/compute_features/field.log",
]


def put(folder, *names, text="mine"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    files = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def write(folder, writer, *names, text="ours"):
    with ResultsFolder(folder).writing(writer) as scratch:
        put(scratch, *names, text=text)


@pytest.fixture(scope="module")
def own_run(tmp_path_factory):
    """A study whose results go beside its DEM, among its owner's files."""
    folder = tmp_path_factory.mktemp("own")
    put(folder / "own", *MINE)
    write_raster(folder / "own/dem.tif", uniform_planet(180).astype(np.float32))
    terrasift(folder, *RUN)
    return folder / "own"


def test_a_glob_does_not_take_results_for_tiles_and_the_owners_files_stay(own_run):
    assert "Nothing to do" in terrasift(own_run.parent, *RUN).stdout
    assert (own_run / "clusters.tif").exists()
    assert find_tiles([str(own_run / "*")]) == [own_run / "dem.tif"]
    assert [(own_run / name).read_text() for name in MINE] == ["mine"] * 3


def test_a_copy_without_hidden_folders_knows_its_own_files(own_run, tmp_path):
    out = shutil.copytree(own_run, tmp_path / "own", ignore=shutil.ignore_patterns(".*"))
    (out / "novelty.csv").write_text("annotated")
    terrasift(tmp_path, *RUN, "--until=features", "--set=sites.size_km=2000")
    assert len(pd.read_csv(out / "features.csv")) == 36
    assert not (out / "sites.csv").exists() and not (out / "report/index.html").exists()
    assert [(out / n).read_text() for n in [*MINE, "novelty.csv"]] == ["mine"] * 3 + ["annotated"]
    put(out, "sites.csv")
    terrasift(tmp_path, *RUN, "--until=features", "--set=sites.size_km=2500")
    said = terrasift(tmp_path, *RUN, "--until=clusters", ok=False).stderr
    assert "own/sites.csv: a result would replace" in said
    assert (out / "sites.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([*RUN, "--set=segments.size_km=10"], "segments.size_km"),
        (["run", "--out", "own"], "holds a real study, which the synthetic demo would replace"),
    ],
)
def test_a_typing_mistake_loses_nothing(own_run, words, cause):
    before = published(own_run)
    assert cause in terrasift(own_run.parent, *words, ok=False).stderr
    assert published(own_run) == before and "report/index.html" in before


def test_a_renamed_project_has_nothing_to_compute(own_run, tmp_path):
    before = published(shutil.copytree(own_run, tmp_path / "own"))
    said = terrasift(tmp_path, *RUN, "--until=features")
    after = published(tmp_path / "own")
    assert "Nothing to do" in said.stdout and "..." not in said.stderr
    assert after == before and not (tmp_path / "own/terrasift-previous").exists()


def test_stopping_early_with_other_settings_keeps_the_last_whole_set(own_run, tmp_path):
    out = shutil.copytree(own_run, tmp_path / "own")
    whole = {name: each for name, each in published(out).items() if name not in [*MINE, "dem.tif"]}
    for size_km in (2000, 2500):
        said = terrasift(tmp_path, *RUN, "--until=features", f"--set=sites.size_km={size_km}")
        assert published(out / "terrasift-previous") == whole
        assert f"sites.size_km is {size_km}, and was unset" in said.stdout
    assert not (out / "sites.csv").exists()
    assert len(list(out.glob(".terrasift/plan_sites-*"))) == 2

    back = terrasift(tmp_path, *RUN)
    assert "..." not in back.stderr
    assert published(out)["report/index.html"] == whole["report/index.html"]


def test_assess_refuses_the_folder_of_a_dem_study(own_run):
    before = contents(own_run)
    with pytest.raises(InputError, match="holds the results of a study of a DEM"):
        assess(TABLE, out=own_run, settings=QUICK)
    assert contents(own_run) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["logs/workflow.log", "logs/judge_clusters.log", "novelty.csv", "run.json"]
)
def test_a_run_refuses_a_strangers_file_before_any_job_runs(tmp_path, name):
    put(tmp_path, name)
    with pytest.raises(InputError, match=f"{name}: a result would replace"):
        run_study(load(overrides=[("out", tmp_path)]), "report", 1, False, [])
    assert (tmp_path / name).read_text() == "mine" and not list(tmp_path.glob(".terrasift/*-*/"))


def test_a_report_replaces_no_page_of_the_users(tmp_path):
    put(tmp_path, "report/cluster-1.html", "report/cluster-7.html")
    with pytest.raises(InputError, match=r"cluster-1\.html: a result would replace"):
        assess(TABLE, out=tmp_path, settings=QUICK)
    assert {path.read_text() for path in tmp_path.glob("report/*")} == {"mine"}
    (tmp_path / "report/cluster-1.html").unlink()
    assess(TABLE, out=tmp_path, settings=QUICK)
    assert (tmp_path / "report/cluster-7.html").read_text() == "mine"


def test_an_edited_result_is_neither_replaced_nor_deleted(tmp_path):
    write(tmp_path, "step", "a.csv", "b.csv", "c.gpkg", "d.csv")
    put(tmp_path, "a.csv", "c.gpkg-wal", text="edit")
    for name in ("a.csv", "c.gpkg"):
        with pytest.raises(InputError, match=f"{name}: a result would replace"):
            write(tmp_path, "step", name, "b.csv", text="new")
    assert (tmp_path / "b.csv").read_text() == "ours"
    write(tmp_path, "step", "b.csv", text="new")
    left = {path.name: path.read_text() for path in tmp_path.glob("[a-d].*")}
    assert left == {"a.csv": "edit", "b.csv": "new", "c.gpkg": "ours", "c.gpkg-wal": "edit"}


def test_a_failed_write_keeps_every_earlier_file(tmp_path):
    write(tmp_path, "step", "a")
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt), ResultsFolder(tmp_path).writing("step") as scratch:
        put(scratch, "a", "b", text="half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == before


@pytest.mark.parametrize("renames", range(10))
def test_replacing_that_is_cut_short_at_any_point_is_finished_by_the_next_reader(
    tmp_path, monkeypatch, renames
):
    def publish(text, *names):
        with ResultsFolder(tmp_path).writing("run", keep=True) as scratch:
            put(scratch, *names, text=text)

    publish("first", "a", "old/b")
    publish("second", "a", "c")
    rename, count = Path.rename, itertools.count()
    with monkeypatch.context() as patch, suppress(SystemExit):
        patch.setattr(
            Path, "rename", lambda *a: rename(*a) if next(count) < renames else sys.exit()
        )
        publish("third", "a", "new/d")
    ResultsFolder(tmp_path).recover()
    assert published(tmp_path) == {"a": b"third", "new/d": b"third"}
    assert published(tmp_path / "terrasift-previous") == {"a": b"second", "c": b"second"}


def test_a_record_reaches_nothing_outside_its_folder_and_a_damaged_one_is_named(tmp_path):
    put(tmp_path, "thesis.txt")
    entry = {"format_version": 1, "made_from": "", "files": {"../thesis.txt": ["*"]}}
    put(tmp_path / "out", "terrasift-record/files/step.json", text=json.dumps(entry))
    write(tmp_path / "out", "step", "a")
    assert (tmp_path / "thesis.txt").exists()
    put(tmp_path / "out", "terrasift-record/files/step.json", text="{")
    with pytest.raises(InputError, match=r"step\.json: is damaged"):
        write(tmp_path / "out", "step", "a")
