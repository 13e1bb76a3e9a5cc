"""The code that a job's results depend on: its script, what this imports, and their libraries."""

import ast
import os
import platform
import re
from collections.abc import Iterable
from functools import cache
from importlib.metadata import metadata
from pathlib import Path

from terrasift.runtime.digests import digest, sha256
from terrasift.runtime.install import PACKAGE, PIPELINE

RESOURCE_FOLDERS = ("templates", "static")
IMPORT = re.compile(
    r"(?m)^ *(from [\w.]+ import (?:\([^)]*\)|[\w, ]+$)|import [\w.]+(?: as \w+)?$)"
)
# These report errors, move finished files, and drive other libraries. They change no result.
PLUMBING = ("errors.py", "runtime/folder.py", "runtime/library_internals.py")
PLUMBING_LIBRARIES = {"terrasift", "filelock"}
# What an import brings besides the package of its name, and what that one requires.
DISTRIBUTIONS = {
    "bs4": ["beautifulsoup4"],
    "jinja2": ["xstatic-leaflet"],
    "sklearn": ["scikit-learn"],
    "PIL": ["pillow"],
    "ruamel": ["ruamel-yaml"],
    "xarray": ["h5netcdf", "h5py"],
}


def code_digest(script: str) -> str:
    """It changes with an edit or an upgrade, and not with a reinstall of the same code."""
    files = code_files(PIPELINE / "scripts" / f"{script}.py")
    libraries = {name: versions()[name] for name in libraries_of(files)}
    return digest([sorted(map(_checksum, files)), libraries])


def installed_digest() -> str:
    """The same for all of terrasift, with its workflow and its libraries."""
    files = [PIPELINE / "Snakefile"]
    for top in (PACKAGE, PIPELINE / "scripts", PIPELINE / "workflow"):
        for folder, inner, names in os.walk(top):
            inner[:] = [name for name in inner if name != "__pycache__" and name[0] != "."]
            files += [Path(folder, name) for name in names if name[0] != "."]
    return digest([sorted(map(sha256, files)), versions()])


def code_files(module: Path) -> set[Path]:
    """A file and the modules that it imports at any depth. If they write pages, the templates and
    scripts of their packages too.
    """
    found: set[Path] = set()
    pending = {module}
    plumbing = {PACKAGE / name for name in PLUMBING}
    while pending:
        found |= pending
        pending = {other for path in pending for other in own_imports(path)} - found - plumbing
    if not any("jinja2" in imported_names(path) for path in found):
        return found
    packages = {PACKAGE / path.relative_to(PACKAGE).parts[0] for path in found - {module}}
    return found.union(*map(_page_files, packages))


def libraries_of(files: Iterable[Path]) -> set[str]:
    """Those of ``versions`` that these files import, or that serve those which they import."""
    imported = {name.partition(".")[0] for path in files for name in imported_names(path)}
    pending = {"python"} | {name.replace("_", "-") for name in imported}
    pending.update(*(DISTRIBUTIONS.get(name, []) for name in imported))
    found: set[str] = set()
    while pending := (pending & versions().keys()) - found - PLUMBING_LIBRARIES:
        found |= pending
        pending = {other for name in pending - {"python"} for other in _required_by(name)}
    return found


@cache
def versions() -> dict[str, str]:
    """Of Python, terrasift and the packages that it needs."""
    names = ["terrasift", *_required_by("terrasift")]
    return {"python": platform.python_version()} | {n: _metadata(n)["Version"] for n in names}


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


def _required_by(name: str) -> list[str]:
    lines = _metadata(name).get_all("Requires-Dist") or []
    return [re.split(r"[^\w.-]", line)[0] for line in lines if ";" not in line]


@cache
def _page_files(package: Path) -> set[Path]:
    folders = (folder for name in RESOURCE_FOLDERS for folder in package.rglob(name))
    return {path for folder in folders for path in folder.rglob("[!.]*.*")}


_checksum = cache(sha256)
_metadata = cache(metadata)
