"""A run describes its tiles once, for the command, the workflow and the job that plans it."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from terrasift.runtime.code import code_digest
from terrasift.runtime.digests import digest
from terrasift.runtime.record import WORK
from terrasift.runtime.writing import write_whole

if TYPE_CHECKING:
    from terrasift.inputs.rasters.dem import Tile


class KnownTiles:
    """What is kept in ``out`` serves only the same paths, ``checksums`` of inputs, and code."""

    def __init__(
        self, out: Path, paths: Sequence[str], dem_crs: str | None, checksums: Mapping[str, str]
    ) -> None:
        self._file, self._paths, self._crs = out / WORK / "tiles.json", paths, dem_crs
        self._checksums = checksums
        self._is_new = False

    @cached_property
    def _key(self) -> str:
        return digest([self._paths, self._crs, self._checksums, code_digest("plan_sites")])

    @cached_property
    def tiles(self) -> list["Tile"]:
        """In the order given."""
        if not self._paths:
            return []
        # A run with nothing to do would spend a third of its time on this import.
        from terrasift.inputs.rasters.dem import Tile, open_tiles

        with suppress(OSError, ValueError, LookupError):
            return list(map(Tile.from_dict, json.loads(self._file.read_bytes())[self._key]))
        self._is_new = True
        return open_tiles(list(map(Path, self._paths)), self._crs)

    def save(self) -> None:
        """Keep them, if they had to be opened."""
        if self._is_new:
            described = json.dumps({self._key: [tile.as_dict() for tile in self.tiles]})
            write_whole(self._file, described.encode())
            self._is_new = False
