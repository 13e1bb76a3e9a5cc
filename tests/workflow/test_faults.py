"""Runs that are killed, run out of disk, or meet another run."""

import resource
import shutil
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from shapely import box
from support import published, terrasift, uniform_planet, write_map, write_raster

from terrasift import InputError, assess
from terrasift.cli.progress import Watcher
from terrasift.cli.run import run_study
from terrasift.settings import load

RUN = ["run", "study.yaml", "--until", "clusters", "--cores", "1"]
STUDY = """
dem: dem.tif
geology: map.gpkg
out: .
features: {families: [relief]}
clustering: {k: [2], methods: [kmeans]}
"""
TABLES = ["features.csv", "sites.csv", "indexes.csv"]


def prepare(folder):
    """A study whose results go among its inputs and its owner's other files."""
    write_raster(folder / "dem.tif", uniform_planet(180).astype(np.float32))
    write_map(folder / "map.gpkg", [("N", box(-180, 0, 180, 90)), ("S", box(-180, -90, 180, 0))])
    (folder / "study.yaml").write_text(STUDY)
    for name in ("notes.txt", "logs/field.log", "report/draft.html"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("mine")
    return {path: state(path) for path in folder.rglob("*.*")}


def state(path):
    return path.read_bytes(), path.stat().st_mtime_ns


def tables(folder):
    return {name: (folder / name).read_bytes() for name in TABLES if (folder / name).exists()}


def start(folder, *arguments, **options):
    command = [sys.executable, "-m", "terrasift", *RUN, *arguments]
    return subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True, **options)


def wait_for(process, path):
    while not path.exists():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)


@pytest.fixture(scope="module")
def undisturbed_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    prepare(folder)
    terrasift(folder, *RUN)
    return tables(folder)


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (12_000, 12_000))


def as_a_scripts_background_job():
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def test_a_run_out_of_disk_and_then_killed_resumes_to_the_same_result(tmp_path, undisturbed_run):
    mine = prepare(tmp_path)
    with start(tmp_path, preexec_fn=limit_file_size) as process:
        *steps, cause, log = process.stderr.read().splitlines()
    assert process.returncode == 1 and len(steps) < 5
    assert "File too large. Make room" in cause
    assert log.startswith(f"Log: {tmp_path}/logs/")
    assert not tables(tmp_path) and not list(tmp_path.rglob("*.npy"))

    for how, when in [
        (signal.SIGTERM, "logs/merge_features.log"),
        (signal.SIGKILL, "logs/cluster_sites.log"),
    ]:
        with start(tmp_path, preexec_fn=as_a_scripts_background_job) as process:
            wait_for(process, tmp_path / when)
            process.send_signal(how)
            said = process.stderr.read()
        assert process.returncode and "Traceback" not in said
        assert how == signal.SIGKILL or "same command to resume" in said
        assert not tables(tmp_path)

    with start(tmp_path) as process:
        process.stderr.readline()
        with pytest.raises(InputError, match="another run is using this folder"):
            run_study(load(tmp_path / "study.yaml"), "clusters", 1, False, [])
        said = process.stderr.read()
    assert process.returncode == 0, said
    assert tables(tmp_path) == undisturbed_run
    assert {path: state(path) for path in mine} == mine
    assert not list(tmp_path.rglob("partial-*"))


def test_no_job_outlives_a_killed_command(tmp_path):
    # The job holds the pipe open, so reading ends only once it is dead or has spoken again.
    parent = (
        "from terrasift.runtime.guard import guarded\n"
        "job = '(echo started; sleep 30; echo survived) & wait'\n"
        "with guarded(['sh', '-c', job], '.'): pass"
    )
    with subprocess.Popen([sys.executable, "-c", parent], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"started\n"
        process.kill()
        assert process.stdout.read() == b""


@pytest.mark.parametrize(
    ("event", "log", "free", "cause"),
    [
        ({"event": "job_error", "log": ["log"]}, "Trace\nerror: KeyError: 'x'", 10**9, "KeyError"),
        ({"event": "error", "message": "WorkflowError:\n no profile"}, "", 10**9, "r: no profile"),
        ({"event": "job_error", "log": ["log"]}, "", 10**9, "lack of memory"),
        ({"event": "run_info", "stats": {}}, "Trace\nOSError: no sacct", 10**9, "no sacct"),
        ({"event": "job_error", "log": ["log"]}, "Trace", 0, "the disk is full"),
    ],
)
def test_the_cause_is_picked_from_the_events(tmp_path, monkeypatch, event, log, free, cause):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    (tmp_path / "log").write_text(log)
    watcher = Watcher(tmp_path)
    watcher.note(event)
    first, second = watcher.failure(tmp_path / "log").splitlines()
    assert cause in first and second == f"Log: {tmp_path / 'log'}"


def test_the_schedulers_cause_outlives_a_repeat_of_the_failure(tmp_path):
    watcher = Watcher(tmp_path)
    for said in ("SLURM job 7 ended as TIMEOUT.", None):
        watcher.note({"event": "job_error", "jobid": 3, "log": ["log"], "rule_msg": said})
    assert "ended as TIMEOUT" in watcher.failure(tmp_path / "log")


def test_an_error_of_snakemakes_own_comes_through_its_logger(tmp_path):
    (tmp_path / "Snakefile").write_text("rule a:\n  input: 'absent.txt'\n")
    watcher, command = Watcher(tmp_path), [sys.executable, "-m", "snakemake", "-c1"]
    assert not watcher.follow(command, tmp_path / "log")
    assert "Missing input files for rule a" in watcher.failure(tmp_path / "log")


@pytest.mark.slow
def test_an_input_that_changes_during_a_run_is_not_taken_for_the_one_on_record(tmp_path):
    prepare(tmp_path)
    with start(tmp_path) as process:
        wait_for(process, tmp_path / "logs/compute_features")
        write_map(tmp_path / "new.gpkg", [("All", box(-180, -90, 180, 90))])
        (tmp_path / "new.gpkg").replace(tmp_path / "map.gpkg")
        assert "map.gpkg: changed during the run" in process.stderr.read()
    terrasift(tmp_path, *RUN)
    assert set(pd.read_csv(tmp_path / "sites.csv")["unit"]) == {"All"}


def test_a_run_does_not_replace_an_assessment(tmp_path):
    prepare(tmp_path)
    quick = {"clustering.k": [2], "novelty.power": False}
    assess(pd.DataFrame({"x": np.arange(30.0) ** 2}), out=tmp_path, settings=quick)
    before = published(tmp_path)
    with pytest.raises(InputError, match="holds the assessment of a table"):
        run_study(load(tmp_path / "study.yaml"), "features", 1, False, [])
    assert published(tmp_path) == before and "sites.csv" in before


@pytest.mark.slow
def test_a_users_file_with_a_results_name_is_not_replaced(tmp_path):
    prepare(tmp_path)
    (tmp_path / "sites.csv").write_text("mine")
    with pytest.raises(InputError, match=r"sites.csv: a result would replace"):
        run_study(load(tmp_path / "study.yaml"), "clusters", 1, False, [])
    assert (tmp_path / "sites.csv").read_text() == "mine"
