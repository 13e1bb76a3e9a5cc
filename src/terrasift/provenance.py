"""The record of a run: its settings, its inputs' checksums and the packages that made it."""

import hashlib
import platform
import re
from importlib.metadata import requires, version
from pathlib import Path
from typing import Any

from terrasift.inputs.files import parts_of


def run_record(settings: dict[str, Any], inputs: list[Path]) -> dict[str, Any]:
    """The content of run.json."""
    needed = [
        re.split(r"[^\w.-]", line)[0] for line in requires("terrasift") or [] if ";" not in line
    ]
    return {
        "format_version": 1,
        "settings": settings,
        "inputs": [_describe(part) for path in inputs for part in parts_of(path)],
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in ["terrasift", *needed]},
    }


def _describe(path: Path) -> dict[str, Any]:
    with path.open("rb") as stream:
        checksum = hashlib.file_digest(stream, "sha256").hexdigest()
    return {"path": str(path), "bytes": path.stat().st_size, "sha256": checksum}
