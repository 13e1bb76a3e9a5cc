"""The code that a job runs: its script, all that this imports, and the libraries' versions."""

import ast
import platform
import re
from functools import cache
from importlib.metadata import requires, version
from pathlib import Path

from terrasift.runtime.digests import digest, sha256
from terrasift.runtime.install import PACKAGE, PIPELINE

RESOURCE_FOLDERS = ("templates", "static")
OWN_IMPORT = re.compile(r"(?m)^ *(from terrasift\S* import (?:\([^)]*\)|.*)|import terrasift.*)")


def code_digest(script: str) -> str:
    """It changes with an edit or an upgrade, and not with a reinstall of the same code."""
    return module_digest(PIPELINE / "scripts" / f"{script}.py")


def module_digest(module: Path) -> str:
    """The same for any file of Python."""
    return digest([sorted(map(sha256, code_files(module))), versions()])


def code_files(module: Path) -> set[Path]:
    """A file, the modules that it imports at any depth, and the templates beside those."""
    found: set[Path] = set()
    pending = {module}
    while pending:
        found |= pending
        pending = {other for path in pending for other in _imports(path)} - found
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
def _imports(path: Path) -> set[Path]:
    """The package's modules that a file imports, inside functions too. Imports are absolute."""
    names = []
    # Parsing whole files would be half the time of a run that has nothing to do.
    for node in ast.parse("\n".join(OWN_IMPORT.findall(path.read_text("utf-8")))).body:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    parts = (name.split(".")[1:] for name in names if name.startswith("terrasift."))
    return set(filter(Path.is_file, (PACKAGE.joinpath(*p).with_suffix(".py") for p in parts)))
