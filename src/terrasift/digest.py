"""Short digests that tell when work has to be redone."""

import hashlib
import json
from typing import Any

from terrasift.bundle import PACKAGE, PIPELINE


def digest(value: Any) -> str:
    """A digest of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def code_digest(script: str, *parts: str) -> str:
    """A digest of a script and of the library's folders or files that it relies on.

    Snakemake cannot see into the library. With this in a rule's parameters an edit or upgrade
    reruns the rule, and a reinstall of the same code does not.
    """
    files = [PIPELINE / "scripts" / f"{script}.py", PACKAGE / "store.py"]
    for part in parts:
        path = PACKAGE / part
        files += sorted(path.rglob("*.*")) if path.is_dir() else [path]
    return digest([f.read_text("utf-8") for f in files if f.parent.name != "__pycache__"])
