"""After any sequence of edits, failures and kills, nothing is lost and a rerun is a fresh run."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from commands import shared_jobs
from shapely import box
from support import published, terrasift, uniform_planet, write_map, write_part, write_raster

from terrasift.runtime.install import PIPELINE

pytestmark = pytest.mark.slow
ROWS, WEST, EAST = slice(50, 130), slice(0, 90), slice(90, 180)


class Study:
    """Two tiles, one with an ENVI header, and a shapefile."""

    def __init__(self, folder, rng):
        self.folder, self.rng, self.out = folder, rng, "results"
        self.settings = {"dem": ["west.tif", "east.*"], "geology": "map.shp"}
        self.settings |= {"sites": {"size_km": 900}, "features": {"families": ["relief"]}}
        self.settings["clustering"] = {"k": [2], "methods": ["kmeans"]}
        folder.mkdir()
        self.heights = uniform_planet(180).astype(np.float32)
        write_part(folder / "west.tif", self.heights, ROWS, WEST)
        write_part(folder / "east.dat", self.heights, ROWS, EAST, driver="ENVI")
        self.new_map()

    def new_map(self):
        edge = self.rng.uniform(-30, 30)
        halves = [("N", box(0, edge, 180, 90)), ("S", box(0, -90, 180, edge))]
        write_map(self.folder / "map.shp", halves)

    def new_heights_of_the_same_size_and_date(self):
        status = (path := self.folder / "west.tif").stat()
        write_part(path, self.heights * np.float32(self.rng.uniform(2, 9)), ROWS, WEST)
        assert path.stat().st_size == status.st_size
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    def new_header(self):
        (self.folder / "east.dat.aux.xml").unlink(missing_ok=True)
        with (self.folder / "east.hdr").open("a") as header:
            header.write(f"data gain values = {{{self.rng.uniform(2, 9)}}}\n")

    def new_k(self):
        self.settings["clustering"]["k"] = [self.settings["clustering"]["k"][0] % 3 + 2]

    def new_size(self):
        self.settings["sites"]["size_km"] += 100

    def no_snakemake_folder(self):
        shutil.rmtree(self.folder / self.out / ".snakemake", ignore_errors=True)

    def copy_without_hidden_folders(self):
        old, self.out = self.folder / self.out, f"{self.out}-copy"
        shutil.copytree(old, self.folder / self.out, ignore=shutil.ignore_patterns(".*"))

    def results_dated_tomorrow(self):
        for path in (self.folder / self.out).rglob("*.*"):
            os.utime(path, (path.stat().st_mtime + 86_400,) * 2)

    def lost_result(self):
        (self.folder / self.out / "features.csv").unlink(missing_ok=True)

    def refused_inside_a_job(self):
        before = published(self.folder / self.out)
        self.write(self.out)
        words = ["--until=clusters", "--set=segments.size_km=10"]
        assert "Log: " in terrasift(self.folder, "run", "study.yaml", *words, ok=False).stderr
        assert published(self.folder / self.out) == before

    def killed(self):
        before = published(self.folder / self.out)
        self.write(self.out)
        command = [sys.executable, "-m", "terrasift", "run", "study.yaml", "--set=seed=9"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE) as process:
            for _ in range(self.rng.integers(1, 4)):
                assert process.stderr.readline().endswith(b"...\n")
            process.kill()
        assert published(self.folder / self.out) == before

    def write(self, out):
        (self.folder / "study.yaml").write_text(json.dumps(self.settings | {"out": out}))

    def run(self, out, plain=False):
        self.write(out)
        if plain:
            command = [sys.executable, "-m", "snakemake", "-s", PIPELINE / "Snakefile", "-c2"]
            command += ["--configfile", "study.yaml", "--config", "until=clusters"]
            subprocess.run(command, cwd=self.folder, env=os.environ | shared_jobs(), check=True)
        else:
            terrasift(self.folder, "run", "study.yaml", "--until", "clusters")
        record = json.loads((self.folder / out / "run.json").read_bytes())
        names = ("features.csv", "indexes.csv", "sites.csv")
        return {name: (self.folder / out / name).read_text() for name in names} | {
            "inputs": record["inputs"]
        }


CHANGES = [name for name in vars(Study) if name.startswith("new_")]
MISHAPS = [
    "no_snakemake_folder",
    "copy_without_hidden_folders",
    "results_dated_tomorrow",
    "lost_result",
    "refused_inside_a_job",
    "killed",
]


@pytest.mark.parametrize(("seed", "plain"), [(0, False), (1, True)])
def test_a_rerun_equals_a_fresh_run(tmp_path, seed, plain):
    rng = np.random.default_rng(seed)
    study, done = Study(tmp_path / "study", rng), []
    last = study.run(study.out, plain)
    rounds = zip(*(np.array_split(rng.permutation(n), 2) for n in (MISHAPS, CHANGES)), strict=True)
    for i, (mishaps, changes) in enumerate(rounds):
        edits = list(rng.permutation([*mishaps, *changes]))
        for edit in edits:
            getattr(study, edit)()
        done, again = done + edits, study.run(study.out, plain)
        assert again != last, done
        assert (last := again) == study.run(f"fresh-{i}"), done


# The parcels are planned just when a batch of features is written, and its job is not yet over.
COINCIDENCE = """
import pathlib, time
replace = pathlib.Path.replace
def wait_for(folder, pattern):
    for _ in range(600):
        if any(folder.glob(pattern)):
            return
        time.sleep(0.1)
def in_step(self, target):
    work = pathlib.Path(target).parents[1]
    if self.name == "block-plan.json":
        wait_for(work, "batches/*.npy")
    found = replace(self, target)
    if pathlib.Path(target).parent.name == "batches":
        wait_for(work, "plan_parcels-*/block-plan.json")
        time.sleep(2)
    return found
pathlib.Path.replace = in_step
"""


def test_no_step_is_dropped_when_a_checkpoint_ends_with_another_job(tmp_path):
    study = Study(tmp_path / "study", np.random.default_rng(0))
    study.write("results")
    (tmp_path / "sitecustomize.py").write_text(COINCIDENCE)
    command = [sys.executable, "-m", "snakemake", "-s", PIPELINE / "Snakefile", "-c2"]
    command += ["--configfile", "study.yaml", "--config", "until=features"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run(command, cwd=study.folder, env=environment, check=True)
    assert (study.folder / "results/features.csv").exists()


def test_without_its_coarsest_tile_a_study_keeps_its_size_and_not_its_cells(tmp_path):
    def run(out, *arguments):
        common = ["--dem=*.tif", "--until=features", "--set=features.families=[relief]"]
        terrasift(tmp_path, "run", *common, "--out", out, *arguments)
        record = json.loads((tmp_path / out / "run.json").read_bytes())
        return record["site_size_km"], (tmp_path / out / "features.csv").read_text()

    write_raster(tmp_path / "coarse.tif", uniform_planet(120).astype(np.float32))
    write_raster(tmp_path / "fine.tif", uniform_planet(180).astype(np.float32))
    size_km, _ = run("results")
    (tmp_path / "coarse.tif").unlink()
    shutil.rmtree(tmp_path / "results/.terrasift")
    assert run("results") == run("fresh", f"--set=sites.size_km={size_km}")
    assert size_km == 2000 and run("fresh")[0] == 1500
