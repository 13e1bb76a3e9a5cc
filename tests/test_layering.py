"""Data flows one way, as docs/contributing.md lays the packages out."""

import ast
from pathlib import Path

import terrasift

ROOT = Path(terrasift.__file__).parent
LAYERS = [
    "errors",
    "runtime migration",
    "ground inputs settings",
    "space",
    "clusters learning",
    "findings",
    "queries",
    "stores",
    "report",
    "landforms",
    "stages",
    "cli api __init__ __main__",
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names.split()}
# Options are frozen records with no logic, and a table of samples is read straight into features.
RECORDS = {("report", "stages.options"), ("inputs", "stores.features")}


def imports():
    for path in ROOT.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                base = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for top, _, name in ((base + each.name).partition(".") for each in node.names):
                    if top == "terrasift" and name:
                        yield path.relative_to(ROOT), name.split(".")


def test_no_package_imports_from_one_above_it():
    found = [(path, path.parts[0].removesuffix(".py"), name) for path, name in imports()]
    upward = [
        f"{path} imports {'.'.join(name)}"
        for path, own, name in found
        if HEIGHT[name[0]] > HEIGHT[own] and (own, ".".join(name[:2])) not in RECORDS
    ]
    assert len(found) > 500 and upward == []
