"""The code that a job's results depend on: its script, what this imports, and their libraries."""

import ast
import platform
import re
from functools import cache
from importlib.metadata import requires, version
from pathlib import Path

from terrasift.runtime.digests import digest, sha256
from terrasift.runtime.install import PACKAGE, PIPELINE

RESOURCE_FOLDERS = ("templates", "static")
IMPORT = re.compile(
    r"(?m)^ *(from [\w.]+ import (?:\([^)]*\)|[\w, ]+$)|import [\w.]+(?: as \w+)?$)"
)
# These start jobs and hand them their options, and change no result.
PLUMBING = (
    *("errors.py", "settings.py", "inputs/sources.py", "runtime/job.py"),
    *("runtime/folder.py", "runtime/record.py", "runtime/workers.py", "filelock"),
)
DISTRIBUTIONS = {
    "bs4": "beautifulsoup4",
    "sklearn": "scikit-learn",
    "PIL": "pillow",
    "xstatic": "xstatic-leaflet",
}


def code_digest(script: str) -> str:
    """It changes with an edit or an upgrade, and not with a reinstall of the same code."""
    files = code_files(PIPELINE / "scripts" / f"{script}.py")
    imported = {name.partition(".")[0] for path in files for name in imported_names(path)}
    used = {"python", *(DISTRIBUTIONS.get(name, name) for name in imported)}
    libraries = {
        name: v for name, v in versions().items() if name in used - {"terrasift", *PLUMBING}
    }
    return digest([sorted(map(_checksum, files)), libraries])


def code_files(module: Path) -> set[Path]:
    """A file, the modules that it imports at any depth, and the templates beside those."""
    found: set[Path] = set()
    pending, plumbing = {module}, {PACKAGE / name for name in PLUMBING}
    while pending:
        found |= pending
        pending = {other for path in pending for other in own_imports(path)} - found - plumbing
    folders = {path.parent / name for path in found for name in RESOURCE_FOLDERS}
    return found | {path for folder in folders for path in folder.glob("*.*")}


@cache
def versions() -> dict[str, str]:
    """Of Python, terrasift and the packages that it needs."""
    needed = [
        re.split(r"[^\w.-]", line)[0] for line in requires("terrasift") or [] if ";" not in line
    ]
    return {"python": platform.python_version()} | {n: version(n) for n in ["terrasift", *needed]}


@cache
def own_imports(path: Path) -> set[Path]:
    """The package's modules that a file imports, inside functions too. Imports are absolute."""
    parts = (name.split(".")[1:] for name in imported_names(path) if name.startswith("terrasift."))
    return set(filter(Path.is_file, (PACKAGE.joinpath(*p).with_suffix(".py") for p in parts)))


@cache
def imported_names(path: Path) -> list[str]:
    """Every dotted name that a file of Python imports."""
    # Parsing whole files would be half the time of a run that has nothing to do.
    lines = IMPORT.findall(path.read_text("utf-8")) if path.suffix == ".py" else []
    names = []
    for node in ast.parse("\n".join(lines)).body:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    return names


_checksum = cache(sha256)
