"""What every workflow script shares: its arguments, whole outputs, and short errors."""

import errno
import gc
import json
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from terrasift.errors import InputError

ERROR_PREFIX = "error: "
NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
NO_SPACE_FIX = "Make room for the results, then run the same command to resume."
PARTIAL_PREFIX = ".partial-"
UNFINISHED = "terrasift-unfinished.txt"


@dataclass(frozen=True)
class Job:
    """A rule's named files, and only those settings that the rule declares."""

    input: dict[str, Path]
    output: dict[str, Path]
    wildcards: dict[str, str]
    settings: dict[str, Any]
    threads: int


def run_job(main: Callable[[Job], None]) -> None:
    """Run a script's ``main`` on the rule that is described on standard input."""
    settings, rule = json.loads(sys.stdin.readline()), json.loads(sys.stdin.readline())
    inputs, outputs = ({k: Path(v) for k, v in rule[side].items()} for side in ("input", "output"))
    logging.getLogger("terrasift").setLevel(logging.INFO)
    logging.getLogger("terrasift").addHandler(logging.StreamHandler())
    # Most jobs are short, and would spend a fifth of their time scanning libraries for garbage.
    gc.freeze()
    gc.set_threshold(50_000)
    try:
        with whole_files(outputs) as partial:
            main(Job(inputs, partial, rule["wildcards"], settings, rule["threads"]))
    except (InputError, OSError, MemoryError) as error:
        sys.exit(f"{ERROR_PREFIX}{explain(error)}")
    gc.freeze()


def explain(error: Exception) -> str:
    """An expected failure, for the user."""
    if isinstance(error, MemoryError):
        return "out of memory. Use fewer --cores, larger sites, or a smaller region."
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    where = f"{error.filename}: " if error.filename else ""
    fix = NO_SPACE_FIX if error.errno in NO_SPACE else "Check the path and its permissions."
    return f"{where}{error.strerror}. {fix}"


@contextmanager
def whole_files(paths: dict[str, Path]) -> Iterator[dict[str, Path]]:
    """Hidden paths to write to, which take their real names only once all are written."""
    partial = {name: path.with_name(PARTIAL_PREFIX + path.name) for name, path in paths.items()}
    for path in partial.values():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
    try:
        yield partial
        for name, path in partial.items():
            path.replace(paths[name])
    finally:
        for path in partial.values():
            path.unlink(missing_ok=True)
