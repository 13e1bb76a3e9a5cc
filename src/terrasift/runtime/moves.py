"""Many renames as one: they are listed first, so that what a kill cuts short can be finished."""

import json
import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path

from terrasift.runtime.digests import sha256
from terrasift.runtime.record import is_inside
from terrasift.runtime.writing import write_whole

LIST = "moves.json"
STOPS = {signal.SIGINT, signal.SIGTERM}


def move_all(folder: Path, moves: list[tuple[str, str]], staging: Path) -> None:
    """Rename files within ``folder``, in order, each to a name that is by then free.

    All that needs room on the disk is done before the first rename. ``staging`` holds the list.
    """
    for _, target in moves:
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
    listed = [(source, target, sha256(folder / source)) for source, target in moves]
    write_whole(staging / LIST, json.dumps(listed).encode())
    _move(folder, listed, staging, is_fresh=True)


def finish_moves(folder: Path, staging: Path) -> None:
    """Make those of the listed renames that are still to be made."""
    with suppress(FileNotFoundError):
        _move(folder, json.loads((staging / LIST).read_bytes()), staging, is_fresh=False)


def _move(folder: Path, listed: list, staging: Path, is_fresh: bool) -> None:
    block = getattr(signal, "pthread_sigmask", None)
    earlier = block(signal.SIG_BLOCK, STOPS) if block else ()
    try:
        for source, target, checksum in listed:
            old, new = folder / source, folder / target
            is_due = is_inside(source) and is_inside(target) and not os.path.lexists(new)
            # A file that its owner has edited since the kill is theirs.
            if is_due and old.is_file() and (is_fresh or sha256(old) == checksum):
                new.parent.mkdir(parents=True, exist_ok=True)
                old.rename(new)
        (staging / LIST).unlink()
    finally:
        if block:
            block(signal.SIG_SETMASK, earlier)
    shutil.rmtree(staging, ignore_errors=True)
    emptied = {parent for source, *_ in listed for parent in Path(source).parents[:-1]}
    for name in sorted(filter(is_inside, map(str, emptied)), reverse=True):
        with suppress(OSError):
            (folder / name).rmdir()
