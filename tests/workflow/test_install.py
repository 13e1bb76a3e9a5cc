import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pandas as pd
import pytest
from packaging.utils import canonicalize_name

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


@pytest.mark.usefixtures("without_slurm")
def test_a_copy_from_git_runs_the_demo_on_the_lowest_versions_in_a_folder_with_a_space(tmp_path):
    ignored, folder = (
        shutil.ignore_patterns(".*", "results", "__pycache__", "node_modules"),
        tmp_path / "my mars",
    )
    source, environment = (
        shutil.copytree(ROOT, tmp_path / "source", ignore=ignored),
        folder / "an env",
    )
    author = "-c", "user.name=test", "-c", "user.email=test@example.org"
    for step in (["init", "--quiet"], ["add", "."], [*author, "commit", "-qm", "Test"]):
        run("git", *step, cwd=source)
    lowest = [line.replace(">=", "==") for line in DEPENDENCIES]
    run(*UV, "venv", "--python", sys.executable, environment)
    run(*UV, "pip", "install", "--python", environment, f"git+{source.as_uri()}", *lowest)
    shutil.rmtree(source)
    quick = "--set=novelty.power=false", "--set=novelty.replicates=19"
    run(environment / "bin/terrasift", "run", *quick, cwd=folder)
    assert "novel" in set(pd.read_csv(folder / "results/novelty.csv")["verdict"])
    assert (folder / "results/report/cluster-2.html").exists()


def test_every_import_is_declared():
    files = [*ROOT.glob("src/**/*.py"), *ROOT.glob("scripts/*.py")]
    imports = r"(?m)^ *(?:import (\w+)[\w.]*(?: as \w+)?$|from (\w+)\S* import )"
    modules = {"".join(m) for file in files for m in re.findall(imports, file.read_text())}
    modules -= {*sys.stdlib_module_names, "terrasift"}
    declared = {canonicalize_name(line.partition(">=")[0]) for line in DEPENDENCIES}
    providers = packages_distributions()
    assert len(modules) > 20
    assert [m for m in modules if not declared & set(map(canonicalize_name, providers[m]))] == []
