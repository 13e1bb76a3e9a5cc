"""MOLA topography, the global geologic map and the IAU's names."""

import sys
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from terrasift.errors import InputError
from terrasift.inputs.coordinates import Extent
from terrasift.inputs.presets.cache import Cache, Download, DownloadError
from terrasift.inputs.presets.global_map import GlobalMap
from terrasift.runtime.install import PIPELINE
from terrasift.runtime.writing import write_whole
from terrasift.settings import Settings

LEGEND = PIPELINE / "resources" / "sim3292_legend.csv"


@cache
def catalogue() -> dict[str, Any]:
    """The content of resources/presets.yaml."""
    return YAML(typ="safe").load(PIPELINE / "resources" / "presets.yaml")


def fill_in(settings: Settings) -> Settings:
    """The settings, with the preset's files in place of those that they do not name."""
    store, grid = Cache(**settings["downloads"]), catalogue()["grids"][settings["preset"]]
    tiles = [] if settings["dem"] else _tiles(grid, settings["region"])
    geology, world = settings["geology"], GlobalMap(store, catalogue()["geology"])
    wanted = not geology["path"] and not world.path.exists()
    try:
        paths = store.fetch(tiles)
        if wanted:
            world.fetch()
    except DownloadError as error:
        pages = world.missing_pages() if wanted and not store.has(world.archive) else []
        needed = [*tiles, *pages, *([] if settings["names"] else [_names()])]
        instead = f" In place of the map's pages, you may save {world.archive.urls[0]} there."
        raise store.refusal(error, needed, instead * bool(pages)) from error
    store.finish()
    if not geology["path"]:
        geology = geology | {"path": str(world.path), "legend": geology["legend"] or _legend(store)}
    names = settings["names"] or _fetch_names(store)
    return settings | {
        "dem": settings["dem"] or [str(path) for path in paths if path.suffix == ".lbl"],
        "names": names,
        "geology": geology,
        "sites": settings["sites"] | {"size_km": settings["sites"]["size_km"] or grid["size_km"]},
        # The workflow and its jobs read these settings again, and must not wait for the names too.
        "downloads": settings["downloads"] | ({} if names else {"offline": True}),
    }


def _fetch_names(store: Cache) -> str | None:
    try:
        return str(store.fetch([_names()])[0])
    except DownloadError as error:
        print(
            f"Note: {error} Places will be given by their coordinates. To name them, run this "
            f"again later, or save {error.download.urls[0]} in {store.folder}.",
            file=sys.stderr,
        )
        return None


def _tiles(grid: dict[str, Any], region: list[float] | None) -> list[Download]:
    downloads = []
    for name, tile in grid["tiles"].items():
        if region and not Extent(*tile["box"]).clipped(Extent.from_edges(*region)):
            continue
        stems = [f"{folder}{grid['folder']}/{name}" for folder in catalogue()["dem_folders"]]
        downloads += [
            Download(f"{name}.lbl", tuple(f"{stem}.lbl" for stem in stems), is_whole=_is_label),
            Download(f"{name}.img", tuple(f"{stem}.img" for stem in stems), f"md5:{tile['md5']}"),
        ]
    if not downloads:
        raise InputError(f"region: {region} misses this grid, which ends at 88 N and S. Move it.")
    return downloads


def _names() -> Download:
    url = catalogue()["names"]
    return Download(url.rpartition("/")[2], (url,), is_whole=zipfile.is_zipfile, optional=True)


def _legend(store: Cache) -> str:
    """A copy beside the map, so that reinstalling terrasift does not look like a new legend."""
    copy = store.folder / LEGEND.name
    if not copy.exists() or copy.read_bytes() != LEGEND.read_bytes():
        write_whole(copy, LEGEND.read_bytes())
    return str(copy)


def _is_label(path: Path) -> bool:
    words = path.read_bytes().split()
    return b"PDS3" in words and b"END" in words
