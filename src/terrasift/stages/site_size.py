"""A study keeps its first default site size, so that a new tile renumbers no site."""

import json
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from terrasift.errors import InputError
from terrasift.ground.sites.grid import default_size_km
from terrasift.inputs.rasters.dem import Tile, open_tiles
from terrasift.runtime.digests import digest
from terrasift.runtime.first_release import first_release_record
from terrasift.runtime.folder import RECORD, WORK, ResultsFolder
from terrasift.runtime.writing import write_whole

FORMAT_VERSION = 1


class SiteSize:
    """The default for these tiles: an earlier run's, if that had a tile on the same grid.

    With no tiles, as when the user chooses the size, there is none, and the earlier one is kept.
    """

    def __init__(self, folder: ResultsFolder, tiles: list[Path], dem_crs: str | None) -> None:
        self._folder, self._tiles = folder, open_tiles(tiles, dem_crs)
        self._path = folder.path / RECORD / "site-size.json"

    @cached_property
    def default_km(self) -> float | None:
        """The size to use."""
        if not self._tiles:
            return None
        size_km, grids = self._earlier()
        if set(grids) & set(map(_grid, self._tiles)):
            return size_km
        return default_size_km(max(tile.pixel_m for tile in self._tiles))

    def remember(self) -> None:
        """Keep it for later runs, where a copy of the folder keeps it too."""
        if self.default_km:
            kept = {"size_km": self.default_km, "grids": sorted(set(map(_grid, self._tiles)))}
            write_whole(self._path, json.dumps({"format_version": FORMAT_VERSION} | kept).encode())

    def _earlier(self) -> tuple[float, list[str]]:
        if self._path.exists():
            kept = _read(self._path)
            return kept["size_km"], kept["grids"]
        if "first-release" not in self._folder.entries():
            return 0, []
        out = self._folder.path
        if (out / WORK / "last-plan.json").exists():
            plan = _read(out / WORK / "last-plan.json")
            return plan["layout"]["size_km"], [_grid(Tile.from_dict(t)) for t in plan["tiles"]]
        if not (out / "features.nc").exists():
            return 0, []
        from terrasift.stores.features import read_features

        read = {each["sha256"] for each in first_release_record(out / "run.json")["inputs"]}
        same = [t for t in self._tiles if self._folder.checksums.of(Path(t.path)) in read]
        return read_features(out / "features.nc").dem.scale.size_km, list(map(_grid, same))


def _grid(tile: Tile) -> str:
    return digest([asdict(tile.body), asdict(tile.placement)])


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path}: is damaged. Delete it, and set sites.size_km.") from error
