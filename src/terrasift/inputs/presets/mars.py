"""MOLA topography, the global geologic map and the IAU's names."""

import json
import zipfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ruamel.yaml import YAML

from terrasift.errors import InputError
from terrasift.inputs.coordinates import Extent
from terrasift.inputs.presets.cache import Cache, Download
from terrasift.runtime.install import PIPELINE
from terrasift.runtime.writing import write_whole
from terrasift.settings import Settings

LEGEND = PIPELINE / "resources" / "sim3292_legend.csv"
PAGE_POLYGONS, MARS_DEGREES = 50, "IAU_2015:49900"


@cache
def catalogue() -> dict[str, Any]:
    """The content of resources/presets.yaml."""
    return YAML(typ="safe").load(PIPELINE / "resources" / "presets.yaml")


def fill_in(settings: Settings) -> Settings:
    """The settings, with the preset's files in place of those that they do not name."""
    store, grid = Cache(**settings["downloads"]), catalogue()["grids"][settings["preset"]]
    tiles = [] if settings["dem"] else _tiles(grid, settings["region"])
    names = [] if settings["names"] else [_names()]
    geology = settings["geology"]
    merged = store.folder / "sim3292.gpkg"
    wanted = not geology["path"] and not merged.exists()
    paths = store.fetch([*tiles, *names, *([_page(0)] if wanted else [])])
    if wanted:
        _merge_pages(store, merged)
    if not geology["path"]:
        geology = geology | {"path": str(merged), "legend": geology["legend"] or _legend(store)}
    return settings | {
        "dem": settings["dem"] or [str(path) for path in paths if path.suffix == ".lbl"],
        "names": settings["names"] or str(paths[len(tiles)]),
        "geology": geology,
        "sites": settings["sites"] | {"size_km": settings["sites"]["size_km"] or grid["size_km"]},
    }


def _tiles(grid: dict[str, Any], region: list[float] | None) -> list[Download]:
    downloads = []
    for name, tile in grid["tiles"].items():
        if region and not Extent(*tile["box"]).clipped(Extent.from_edges(*region)):
            continue
        stems = [f"{folder}{grid['folder']}/{name}" for folder in catalogue()["dem_folders"]]
        downloads += [
            Download(f"{name}.lbl", tuple(f"{stem}.lbl" for stem in stems), is_whole=_is_label),
            Download(f"{name}.img", tuple(f"{stem}.img" for stem in stems), tile["md5"]),
        ]
    if not downloads:
        raise InputError(f"region: {region} misses this grid, which ends at 88 N and S. Move it.")
    return downloads


def _names() -> Download:
    url = catalogue()["names"]
    return Download(url.rpartition("/")[2], (url,), is_whole=zipfile.is_zipfile)


def _page(offset: int) -> Download:
    url = f"{catalogue()['geology']['url']}?f=json&limit={PAGE_POLYGONS}&offset={offset}"
    return Download(f"sim3292_from_{offset}.json", (url,), is_whole=lambda p: bool(_polygons(p)))


def _merge_pages(store: Cache, merged: Path) -> None:
    """A server may send fewer polygons than were asked for, so each page starts after the last.

    Pages are kept until all have come, so a download resumes. Only one is in memory at a time.
    """
    digests: list[int] = []
    pages, total = [], catalogue()["geology"]["polygons"]
    while len(digests) < total:
        pages += store.fetch([_page(len(digests))])
        digests += [hash(json.dumps(polygon)) for polygon in _polygons(pages[-1])]
    if (count := len(set(digests))) == total:
        _write_geopackage(pages, merged)
    for page in pages:
        page.unlink()
    if count != total:
        raise InputError(
            f"{merged.name}: the server sent {count:,} different polygons, and the map has "
            f"{total:,}. Try again later, or give a copy of SIM 3292 with --geology."
        )


def _write_geopackage(pages: list[Path], path: Path) -> None:
    import geopandas as gpd

    with TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        for page in pages:
            frame = gpd.GeoDataFrame.from_features(_polygons(page), MARS_DEGREES)
            # A GeoPackage numbers its own rows, and a page's columns of nulls have no type.
            frame = frame.drop(columns=[name for name in frame if name.lower() == "fid"])
            frame = frame.astype(dict.fromkeys(frame.columns.drop("geometry"), "string"))
            frame.to_file(Path(folder, path.name), mode="a", geometry_type="Unknown", index=False)
        Path(folder, path.name).replace(path)


def _legend(store: Cache) -> str:
    """A copy beside the map, so that reinstalling terrasift does not look like a new legend."""
    copy = store.folder / LEGEND.name
    if not copy.exists() or copy.read_bytes() != LEGEND.read_bytes():
        write_whole(copy, LEGEND.read_bytes())
    return str(copy)


def _polygons(page: Path) -> list[Any]:
    try:
        return json.loads(page.read_bytes())["features"]
    except (ValueError, KeyError, TypeError):
        return []


def _is_label(path: Path) -> bool:
    words = path.read_bytes().split()
    return b"PDS3" in words and b"END" in words
