"""What Python users really pass, and do to the tables that they are given."""

import errno
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import terrasift
from terrasift.cli import run as running
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.guard import guarded
from terrasift.settings import load

TABLE = pd.DataFrame({"x": np.arange(20.0) % 7, "kind": list("ab") * 10})


@pytest.fixture
def study(tmp_path):
    stored = Path(__file__).parents[1] / "stored/v2/stored"
    return terrasift.open_study(shutil.copytree(stored, tmp_path / "study"))


@pytest.mark.filterwarnings("ignore:The inplace keyword")
@pytest.mark.parametrize("ignore_index", [False, True])
def test_sorting_the_tables_changes_nothing_that_methods_return(study, ignore_index):
    fresh = terrasift.open_study(study.folder)
    study.features.sort_values("relief_m", inplace=True, ignore_index=ignore_index)
    study.features["twice"] = 2 * study.features["relief_m"]
    study.sites.sort_values("lat", inplace=True, ignore_index=ignore_index)
    found = study.to_geodataframe()
    assert found.pop("twice").equals(2 * found["relief_m"])
    assert found.equals(fresh.to_geodataframe())
    assert study.scaled_features.equals(fresh.scaled_features)


def test_numpys_numbers_are_numbers():
    given = {
        "seed": np.int64(3),
        "sites.min_valid_share": np.float32(0.7),
        "sites.size_km": np.float64(80),
        "clustering.k": np.arange(2, 5),
        "novelty.power": np.False_,
        "region": pd.Series([0, -10.5, 20, 10]),
        "dem": np.array(["a.tif"]),
    }
    plain = [3, 0.7, 80, [2, 3, 4], False, [0, -10.5, 20, 10], ["a.tif"]]
    assert repr(load(overrides=given.items())) == repr(
        load(overrides=zip(given, plain, strict=True))
    )


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("folder", lambda _: terrasift.open_study(None)),
        ("study", lambda _: terrasift.run({"dem": "a.tif"})),
        ("settings", lambda _: terrasift.run(settings=["seed=1"])),
        ("cores", lambda _: terrasift.run(cores="2")),
        ("until", lambda _: terrasift.run(until=["features"])),
        ("dem", lambda _: terrasift.run(dem=np.zeros((30, 30)))),
        ("table", lambda _: terrasift.assess(TABLE.to_numpy())),
        ("classes", lambda _: terrasift.assess(TABLE, classes=TABLE["kind"])),
        ("example", lambda study: study.similar(5)),
        ("example", lambda study: study.similar(TABLE)),
        ("within", lambda study: study.similar((1, 2), within=3)),
        ("column", lambda study: study.plot(np.zeros((2, 2)))),
        ("labels", lambda study: study.draft(7)),
        ("ask", lambda study: study.draft(ask="ten")),
    ],
)
def test_a_wrong_type_is_an_input_error_that_names_it(study, name, call):
    with pytest.raises(terrasift.InputError, match=rf"\b{name}'?:? cannot be"):
        call(study)


def test_run_works_from_a_thread_of_a_background_job(study, tmp_path, monkeypatch):
    """Such a job ignores SIGINT, which only the main thread may change."""

    def update(settings, until, cores, *_):
        with guarded([sys.executable, "-c", ""], tmp_path) as process:
            assert (process.wait(), cores) == (0, 1)

    monkeypatch.setattr(running, "update_study", update)
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        with ThreadPoolExecutor() as pool:
            found = pool.submit(terrasift.run, out=study.folder, cores=np.int64(1)).result()
    finally:
        signal.signal(signal.SIGINT, before)
    assert found.folder == study.folder


def test_a_read_only_study_suggests_another_folder(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    # Permissions alone would not stop a test that runs as root.
    monkeypatch.setattr(Path, "mkdir", refuse)
    with pytest.raises(terrasift.InputError, match="--out"), ResultsFolder(tmp_path).locked():
        pass
