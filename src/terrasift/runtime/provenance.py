"""The record of a run: its settings, its inputs' checksums and the packages that made it."""

import glob
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from terrasift.errors import InputError
from terrasift.runtime.code import versions
from terrasift.runtime.digests import Checksums
from terrasift.runtime.options import with_paths

FORMAT_VERSION = 2


def run_record(
    settings: dict[str, Any], files: Iterable[Path], checksums: Checksums
) -> dict[str, Any]:
    """The content of run.json."""
    return {
        "format_version": FORMAT_VERSION,
        "settings": settings,
        "inputs": [
            {"path": str(path), "bytes": path.stat().st_size, "sha256": checksums.of(path)}
            for path in files
        ],
        "versions": versions(),
    }


def read_record(folder: Path) -> dict[str, Any]:
    """A folder's run.json, if any, with the paths of the inputs that have moved along with it."""
    if not (path := folder / "run.json").is_file():
        return {"settings": {}, "inputs": []}
    try:
        record = json.loads(path.read_bytes())
        was = record["settings"].get("out", folder)
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path}: is damaged. Move it away, and run the study again.") from error

    def now(old: str) -> str:
        moved = os.path.normpath(folder.resolve() / os.path.relpath(old, was))
        is_gone = Path(old).is_relative_to(was) or not _is_there(old)
        return moved if is_gone and _is_there(moved) else old

    return with_paths(record, now)


def _is_there(pattern: str) -> bool:
    return Path(pattern).exists() or any(glob.iglob(pattern, recursive=True))  # noqa: PTH207
