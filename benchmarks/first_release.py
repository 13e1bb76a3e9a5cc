"""Whether a version 1 study gives the tables that release 0.1.0 gave, on the demo and on Mars.

Usage: python -m benchmarks.first_release DATA, in a clone, where DATA holds the folder mars.
"""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

COMMIT = "a1ec22b"


def first_release(folder: Path) -> dict[str, str]:
    """Unpack that release, and return the environment in which Python imports it."""
    command = ["git", "-C", str(Path(__file__).parents[1]), "archive", COMMIT]
    archive = subprocess.run(command, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return os.environ | {"PYTHONPATH": str(folder / "src")}


def differences(old: Path, new: Path) -> dict[str, list[str]]:
    """For each of the old folder's tables, those of its columns that the new one changes."""
    found = {}
    for path in sorted(old.glob("*.csv")):
        a, b = (pd.read_csv(p, dtype=str, keep_default_na=False) for p in (path, new / path.name))
        assert list(b)[: a.shape[1]] == list(a), f"{path.name}: its columns have moved"
        found[path.name] = [name for name in a if not _same(a[name], b[name])]
    return found


def _same(old: pd.Series, new: pd.Series) -> bool:
    """Numbers may differ in their last digit, which follows the order of a sum."""
    a, b = (pd.to_numeric(column, errors="coerce") for column in (old, new))
    return len(a) == len(b) and bool(((old == new) | ((a - b).abs() <= 1e-14 * a.abs())).all())


def main(data: Path) -> None:
    """Print a line a table."""
    dem, geology = (str(data / "mars" / name) for name in ("mola_8ppd.tif", "sim3292_rebuilt.gpkg"))
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sides = {"old": first_release(folder / "release"), "new": None}
        for name, study in {"demo": {}, "mars": {"dem": dem, "geology": geology}}.items():
            (folder / "study.yaml").write_text(json.dumps({"version": 1} | study))
            for side, environment in sides.items():
                command = [sys.executable, "-m", "terrasift", "run", "study.yaml", "--out", side]
                subprocess.run(
                    command, cwd=folder, env=environment, capture_output=True, check=True
                )
            for table, changed in differences(folder / "old", folder / "new").items():
                print(f"{name:<6}{table:<17}{', '.join(changed) or 'the same'}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
