"""Where there is no flock, and as a part of another workflow."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import terrasift, uniform_planet, write_raster

from terrasift import InputError
from terrasift.runtime.folder import ResultsFolder

ROOT = Path(__file__).parents[2]
REFUSING = """
import errno, fcntl
def refuse(*_):
    raise OSError(errno.ENOSYS, "Function not implemented")
fcntl.flock = refuse
"""
IMPORTER = """
module terrain:
    snakefile: "{root}/workflow/Snakefile"
    config: {{"dem": ["dem.tif"], "out": "terrain", "until": "features"}}

use rule * from terrain as terrain_*

rule count:
    default_target: True
    input: rules.terrain_all.input, "dem.tif"
    output: "count.txt"
    shell: "wc -l < terrain/features.csv > {{output}}"
"""


def test_a_lock_holds_without_flock_and_dies_with_its_holder(tmp_path):
    script = REFUSING + (
        "import pathlib, sys\nfrom terrasift.runtime.folder import ResultsFolder\n"
        "with ResultsFolder(pathlib.Path(sys.argv[1])).locked(): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(InputError, match="another run"), ResultsFolder(tmp_path).locked():
            pass
        holder.kill()
    with ResultsFolder(tmp_path).locked():
        assert (tmp_path / ".terrasift/lock.held").exists()


@pytest.mark.slow
def test_a_study_runs_on_a_disk_that_refuses_flock(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(REFUSING)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=":")
    write_raster(tmp_path / "dem.tif", uniform_planet(120).astype(np.float32))
    terrasift(tmp_path, "run", "--dem", "dem.tif", "--until", "features", fresh=True)
    assert (tmp_path / "results/features.csv").exists()


def test_assess_is_imported_without_fcntl():
    script = "import sys; sys.modules['fcntl'] = None; from terrasift import assess"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.slow
def test_the_workflow_is_a_module_that_leaves_the_working_folder_alone(tmp_path):
    write_raster(tmp_path / "dem.tif", uniform_planet(120).astype(np.float32))
    (tmp_path / "Snakefile").write_text(IMPORTER.format(root=ROOT))
    subprocess.run([sys.executable, "-m", "snakemake", "--cores", "2"], cwd=tmp_path, check=True)
    terrasift(tmp_path, "run", "--dem", "dem.tif", "--until", "features")
    own, imported = (tmp_path / name / "features.csv" for name in ("results", "terrain"))
    assert own.read_bytes() == imported.read_bytes()
    assert int((tmp_path / "count.txt").read_text()) == own.read_text().count("\n")
