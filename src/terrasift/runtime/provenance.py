"""The record of a run: its settings, its inputs' checksums and the packages that made it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from terrasift.runtime.code import versions
from terrasift.runtime.digests import Checksums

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
