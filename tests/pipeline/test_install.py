import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from packaging.utils import canonicalize_name
from support import uniform_planet, write_raster

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--quiet"]
SLURM_COMMANDS = {"sacct", "sacctmgr", "sbatch", "scontrol", "sinfo", "squeue", "srun", "sshare"}
DEPENDENCIES = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]


def run(*command, cwd=None):
    subprocess.run(command, cwd=cwd, check=True)


@pytest.fixture
def without_slurm(tmp_path, monkeypatch):
    """Every command but SLURM's, whose presence could hide a failure that most users would meet."""
    (folder := tmp_path / "commands").mkdir()
    for command in (path for each in os.get_exec_path() for path in Path(each).glob("*")):
        if command.name not in SLURM_COMMANDS and not (folder / command.name).is_symlink():
            (folder / command.name).symlink_to(command.absolute())
    monkeypatch.setenv("PATH", str(folder))


def source_copy(folder):
    ignored = shutil.ignore_patterns(".*", "results", "__pycache__")
    return shutil.copytree(ROOT, folder / "source", ignore=ignored)


def install(environment, *arguments):
    run(*UV, "venv", "--python", sys.executable, environment)
    run(*UV, "pip", "install", "--python", environment, *arguments)
    return environment / "bin/terrasift"


@pytest.mark.usefixtures("without_slurm")
def test_a_copy_installed_from_git_runs_in_a_folder_with_a_space(tmp_path):
    source, folder = source_copy(tmp_path), tmp_path / "my mars"
    author = "-c", "user.name=test", "-c", "user.email=test@example.org"
    for step in (["init", "--quiet"], ["add", "."], [*author, "commit", "-qm", "Test"]):
        run("git", *step, cwd=source)
    pins = "--constraint", ROOT / "constraints.txt"
    command = install(folder / "an env", *pins, f"git+{source.as_uri()}")
    shutil.rmtree(source)
    write_raster(folder / "dem.tif", uniform_planet(240).astype(np.float32))
    quick = "--until=features", "--set=features.families=[relief]"
    run(command, "run", "--dem", "dem.tif", *quick, cwd=folder)
    assert (folder / "results/features.csv").exists()


@pytest.mark.usefixtures("without_slurm")
def test_a_wheel_runs_the_demo_on_the_lowest_versions_allowed(tmp_path):
    run(*UV, "build", "--wheel", "--out-dir", tmp_path, source_copy(tmp_path))
    lowest = [line.replace(">=", "==") for line in DEPENDENCIES]
    command = install(tmp_path / "env", next(tmp_path.glob("*.whl")), *lowest)
    shutil.rmtree(tmp_path / "source")
    quick = "--set=novelty.power=false", "--set=novelty.replicates=19"
    run(command, "run", *quick, cwd=tmp_path)
    assert "novel" in set(pd.read_csv(tmp_path / "results/novelty.csv")["verdict"])
    assert (tmp_path / "results/report/cluster-2.html").exists()


def test_every_import_is_declared():
    files = [*ROOT.glob("src/**/*.py"), *ROOT.glob("scripts/*.py")]
    imports = r"(?m)^ *(?:import (\w+)[\w.]*(?: as \w+)?$|from (\w+)\S* import )"
    modules = {"".join(m) for file in files for m in re.findall(imports, file.read_text())}
    modules -= {*sys.stdlib_module_names, "terrasift"}
    declared = {canonicalize_name(line.partition(">=")[0]) for line in DEPENDENCIES}
    providers = packages_distributions()
    assert len(modules) > 20
    assert [m for m in modules if not declared & set(map(canonicalize_name, providers[m]))] == []
