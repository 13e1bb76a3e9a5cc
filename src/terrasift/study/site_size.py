"""A study keeps its first default site size, so that a new tile renumbers no site."""

import json
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from terrasift.errors import InputError
from terrasift.runtime.digests import digest
from terrasift.runtime.record import RECORD

if TYPE_CHECKING:
    from terrasift.inputs.rasters.dem import Tile

FORMAT_VERSION = 1
SITE_SIZE = f"{RECORD}/site-size.json"


class SiteSize:
    """The default for these tiles: an earlier run's, if that had a tile on the same grid.

    With no tiles, as when the user chooses the size, there is none, and the earlier one is kept.
    """

    def __init__(self, out: Path, tiles: list["Tile"]) -> None:
        self._path, self._tiles = out / SITE_SIZE, tiles
        self._grids = {digest([asdict(t.body), asdict(t.placement)]) for t in self._tiles}

    @cached_property
    def default_km(self) -> float | None:
        """The size to use."""
        if not self._tiles:
            return None
        try:
            kept = json.loads(self._path.read_bytes()) if self._path.exists() else {"grids": []}
            if self._grids.intersection(kept["grids"]):
                return kept["size_km"]
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(
                f"{self._path}: is damaged. Delete it, and set sites.size_km."
            ) from error
        from terrasift.ground.sites.grid import default_size_km

        return default_size_km(max(tile.pixel_m for tile in self._tiles))

    def to_remember(self) -> dict[str, Any]:
        """What ``SITE_SIZE`` is to hold for later runs, if anything."""
        kept = {"size_km": self.default_km, "grids": sorted(self._grids)}
        return {"format_version": FORMAT_VERSION} | kept if self.default_km else {}
