import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import uniform_planet, write_raster

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--quiet"]


def run(*command, cwd=None):
    subprocess.run(command, cwd=cwd, check=True)


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_runs_in_a_folder_with_a_space(tmp_path, route):
    source, folder = tmp_path / "source", tmp_path / "my mars"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "results", "__pycache__"))
    if route == "wheel":
        run(*UV, "build", "--wheel", "--out-dir", tmp_path, source)
        target = next(tmp_path.glob("*.whl"))
    else:
        run("git", "init", "--quiet", cwd=source)
        run("git", "add", ".", cwd=source)
        run(
            "git",
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.org",
            "commit",
            "-qm",
            "Test",
            cwd=source,
        )
        target = f"git+{source.as_uri()}"
    run(*UV, "venv", "--python", sys.executable, folder / "an env")
    run(
        *UV,
        "pip",
        "install",
        "--python",
        folder / "an env",
        "--constraint",
        ROOT / "constraints.txt",
        target,
    )
    shutil.rmtree(source)
    write_raster(folder / "dem.tif", uniform_planet(240).astype(np.float32))
    run(
        folder / "an env/bin/terrasift",
        "run",
        "--dem",
        "dem.tif",
        "--set",
        "clustering.k=[2]",
        cwd=folder,
    )
    assert (folder / "results/report/cluster-2.html").exists()
