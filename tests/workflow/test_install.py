import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pandas as pd
import pyogrio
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
def test_a_copy_from_git_works_at_the_declared_bounds_in_a_folder_with_a_space(tmp_path):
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
    install = *UV, "pip", "install", "--python", environment
    run(*install, f"git+{source.as_uri()}", *lowest)
    shutil.rmtree(source)
    check_demo(environment, folder / "lowest")
    check_draft(environment, folder / "lowest", folder / "lowest draft")

    run(*install, "--upgrade", *DEPENDENCIES)
    check_demo(environment, folder / "newest")
    check_draft(environment, folder / "newest", folder / "newest draft")

    # pandas 3 gives read-only arrays, which shapely 2.1 cannot take apart.
    run(*install, *(line for line in lowest if line.startswith("shapely")))
    check_draft(environment, folder / "newest", folder / "mixed draft")


def check_demo(environment, study):
    quick = "--set=novelty.power=false", "--set=novelty.replicates=19"
    run(environment / "bin/terrasift", "run", "--out", study, *quick, cwd=study.parent)
    assert "novel" in set(pd.read_csv(study / "novelty.csv")["verdict"])
    assert (study / "report/cluster-2.html").exists()


def check_draft(environment, study, out):
    run(environment / "bin/terrasift", "draft", study, "--out", out, cwd=study.parent)
    polygons = pyogrio.read_dataframe(out / "draft.gpkg", layer="MapUnitPolys")
    assert {"Ap", "Hr", "Nd", "Nc"} <= set(polygons["MapUnit"])


def test_every_import_is_declared():
    files = [*ROOT.glob("src/**/*.py"), *ROOT.glob("scripts/*.py")]
    imports = r"(?m)^ *(?:import (\w+)[\w.]*(?: as \w+)?$|from (\w+)\S* import )"
    modules = {"".join(m) for file in files for m in re.findall(imports, file.read_text())}
    modules -= {*sys.stdlib_module_names, "terrasift"}
    declared = {canonicalize_name(line.partition(">=")[0]) for line in DEPENDENCIES}
    providers = packages_distributions()
    assert len(modules) > 20
    assert [m for m in modules if not declared & set(map(canonicalize_name, providers[m]))] == []
