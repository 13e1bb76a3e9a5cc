"""A TIFF with no sidecar is all in its own file, so thousands of them can be handled quickly.

GDAL lists the folder and parses the coordinate system each time that it opens one, which costs
ten times as much as reading a small tile.
"""

import os
import time
from collections import Counter
from functools import lru_cache
from pathlib import Path

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# A second change to a folder within a tick of the file system's clock would leave no trace.
LONGEST_TICK_NS = 2 * 10**9


def is_lone_tiff(path: Path) -> bool:
    """Whether its content is TIFF, and no other file's name starts as its own does."""
    folder, name = os.path.split(path)
    try:
        with path.open("rb", buffering=0) as stream:
            if stream.read(4) not in SIGNATURES:
                return False
        changed = os.stat(folder or ".").st_mtime_ns  # noqa: PTH116
        is_settled = abs(time.time_ns() - changed) > LONGEST_TICK_NS
        stems = (_stems if is_settled else _stems.__wrapped__)(os.path.abspath(folder), changed)  # noqa: PTH100
    except OSError:
        return False
    return stems[name.rpartition(".")[0].lower() or name.lower()] == 1


@lru_cache(maxsize=64)
def _stems(folder: str, _changed: int) -> Counter[str]:
    """How many names start with each stem: a.tif.aux.xml counts for a, a.tif and a.tif.aux."""
    names = (name.lower().split(".") for name in os.listdir(folder))  # noqa: PTH208
    return Counter(".".join(parts[:n]) for parts in names for n in range(1, max(len(parts), 2)))
