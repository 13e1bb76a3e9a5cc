import os
import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from commands import shared_jobs
from shapely import box
from support import open_in_a_gis, terrasift, uniform_planet, write_map, write_raster

from terrasift.runtime.install import PIPELINE

pytestmark = pytest.mark.slow
STUDY = """
dem: dem.tif
geology: map.gpkg
sites: {size_km: 700}
clustering: {k: [2, 3], methods: [gmm]}
novelty: {replicates: 7}
anomalies: {count: 2}
"""


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "a {study's} folder"
    folder.mkdir()
    heights = uniform_planet(360).astype(np.float32)
    heights[180:] *= 5
    write_raster(folder / "dem.tif", heights)
    write_map(folder / "map.gpkg", [("N", box(-180, 0, 180, 90)), ("S", box(-180, -90, 180, 0))])
    (folder / "study.yaml").write_text(STUDY)
    return folder


def test_only_what_a_change_touches_is_redone(folder):
    out = folder / "results"
    terrasift(folder, "run", "study.yaml", "--set", "clustering.choose.k=3")
    (out / "report/my notes.txt").write_text("mine")
    assert (out / "report/cluster-3.html").exists()

    said = terrasift(folder, "run", "study.yaml", "--set", "clustering.k=[2]")
    assert "Clustering" in said.stderr and "features" not in said.stderr
    assert "Clusters: k = 2. Before: k = 3." in said.stdout
    assert "Clusters: k = 2. Before: k = 3." in terrasift(folder, "compare", "results").stdout
    assert sorted(path.name for path in out.glob("report/[!au]*.*")) == [
        "cluster-1.html",
        "cluster-2.html",
        "index.html",
        "methods.html",
        "my notes.txt",
        "tests.html",
    ]

    write_map(folder / "new.gpkg", [("=all", box(-180, -90, 180, 90))])
    os.utime(folder / "new.gpkg", (0, 0))
    (folder / "new.gpkg").replace(folder / "map.gpkg")
    said = terrasift(folder, "run", "study.yaml", "--set=clustering.k=[2]", "--until=clusters")
    assert set(pd.read_csv(out / "sites.csv")["unit"]) == {"'=all"}
    assert said.stderr == "Reading the map ...\n"
    sites = len(pd.read_csv(out / "sites.csv"))
    assert f"{sites} of {sites} sites changed their unit" in said.stdout
    assert "Inputs: map.gpkg changed." in said.stdout
    assert [path.name for path in out.glob("report/*.*")] == ["my notes.txt"]
    assert not (out / "novelty.csv").exists()


def test_a_failed_job_shows_its_cause_and_its_log(folder):
    heights = uniform_planet(360).astype(np.float32)
    heights[::3] = np.nan
    write_raster(folder / "dem.tif", heights)
    message = terrasift(folder, "run", "study.yaml", ok=False).stderr.splitlines()[-2:]
    assert "dem.tif: only 0 of its" in message[0]
    assert message[1] == f"Log: {folder}/results/logs/merge_features.log"


def test_an_unsaved_edit_to_the_map_reaches_the_tables(folder):
    (folder / "map.gpkg").unlink()
    write_map(folder / "map.gpkg", [("N", box(-180, -90, 180, 90))], SPATIAL_INDEX="NO")
    with open_in_a_gis(folder / "map.gpkg") as edit:
        terrasift(folder, "run", "study.yaml", "--until", "clusters")
        edit("UPDATE map SET Unit = 'X'")
        terrasift(folder, "run", "study.yaml", "--until", "clusters")
    assert set(pd.read_csv(folder / "results/sites.csv")["unit"]) == {"X"}


def test_stopping_at_clusters_leaves_the_later_columns_empty_unless_they_are_known(folder):
    def known(*arguments):
        said = terrasift(
            folder, "run", "study.yaml", "--set=novelty.power=false", *arguments
        ).stdout
        columns = pd.read_csv(folder / "results/sites.csv")[["segment", "unusualness", "anomaly"]]
        return columns.notna().all().tolist(), "Nothing to do" in said

    assert known("--until=clusters") == ([True, False, False], False)
    assert known("--until=novelty") == ([True, True, True], False)
    assert known("--until=clusters") == ([True, True, True], True)
    assert known("--until=clusters", "--set=anomalies.count=3") == ([True, False, False], False)
    assert not (folder / "results/anomalies.csv").exists()


def test_plain_snakemake_on_one_core_and_null_planets_from_other_jobs_give_the_same_tables(folder):
    for jobs in (1, 2):
        words = ["--until", "novelty", "--out", f"by-{jobs}", "--set", f"slurm.null_jobs={jobs}"]
        terrasift(folder, "run", "study.yaml", "--cores", "2", *words)
    command = [sys.executable, "-m", "snakemake", "-s", PIPELINE / "Snakefile", "--cores", "1"]
    command += ["--configfile", "study.yaml", "--config", "out=plain", "until=novelty"]
    subprocess.run(command, cwd=folder, env=os.environ | shared_jobs(), check=True)
    tables = list((folder / "by-1").glob("*.csv"))
    assert len(tables) == 17
    for table, other in product(tables, ("by-2", "plain")):
        assert table.read_bytes() == (folder / other / table.name).read_bytes(), (other, table.name)
    for step in ("judge_clusters", "find_anomalies", "audit_map"):
        drew = ["7/7" in (folder / f"by-{jobs}/logs/{step}.log").read_text() for jobs in (1, 2)]
        assert drew == [True, False], step
