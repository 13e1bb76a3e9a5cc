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


def code_digest(script: str) -> str:
    """It changes with an edit or an upgrade, and not with a reinstall of the same code."""
    return digest([sorted(map(sha256, code_files(script))), versions()])


def code_files(script: str) -> set[Path]:
    """A script, the modules that it imports at any depth, and the templates beside those."""
    found: set[Path] = set()
    pending = {PIPELINE / "scripts" / f"{script}.py"}
    while pending:
        found |= pending
        pending = {module for path in pending for module in _imports(path)} - found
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
    statements: list[ast.AST] = [ast.parse(path.read_bytes())]
    for node in statements:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
        else:
            statements += [n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.expr)]
    ours = (name.split(".")[1:] for name in names if name.startswith("terrasift."))
    return set(filter(Path.is_file, (PACKAGE.joinpath(*p).with_suffix(".py") for p in ours)))
