"""The layers that GDAL finds in a file, folder or archive: shapes, tables and sheets."""

import json
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from terrasift.errors import InputError
from terrasift.inputs.content import content_of, foreign_format, members_of
from terrasift.inputs.coordinates import checked_crs, is_placeholder
from terrasift.inputs.domains import Domains, domains_of
from terrasift.inputs.saved_edits import LOG, log_of, with_log
from terrasift.inputs.text import open_bytes, read_text

ARCHIVED = (".shp", ".gpkg", ".gdb", ".geojson", ".kml", ".fgb", ".gml", ".mif")
# GDAL's CSV driver claims these by name, whatever they hold.
CSV_SUFFIXES = (".csv", ".tsv", ".psv")
# These formats cannot name another body, so GDAL calls theirs Earth.
ALWAYS_EARTH = (
    *("GeoJSON", "GeoJSONSeq", "JSONFG", "TopoJSON", "ESRIJSON"),
    *("KML", "LIBKML", "GPX", "GeoRSS"),
)
STYLES = "layer_styles"


@dataclass(frozen=True)
class Layer:
    """``title`` is unique in the file. ``geometry`` is GDAL's name for its kind, or empty."""

    path: Path
    title: str
    name: str
    geometry: str
    source: str | bytes = field(repr=False)
    number: int
    info: dict[str, Any]

    @property
    def is_sheet(self) -> bool:
        """Whether it is a sheet of a workbook, whose header is yet to be found."""
        return self.info["driver"] in ("XLSX", "ODS")

    def crs(self) -> CRS | None:
        """Its coordinate system, unless it has none of its own."""
        crs = CRS(self.info["crs"]) if self.info["crs"] else None
        if crs is None or is_placeholder(crs):
            return None
        is_default = crs.is_geographic and crs.name.startswith("WGS 84")
        if is_default and self.info["driver"] in ALWAYS_EARTH:
            return None
        return checked_crs(crs, self.path)

    @cached_property
    def domains(self) -> Domains:
        """By field, the names that a GIS shows for its codes."""
        read = partial(pyogrio.read_dataframe, self.source, read_geometry=False)
        with _reading(self.path):
            return domains_of(self.info["driver"], self.name, read)

    def read(self, **options: Any) -> pd.DataFrame:
        """Its features. A sheet comes as text, indexed by row."""
        if self.is_sheet:
            options |= {"HEADERS": "DISABLE", "FIELD_TYPES": "STRING", "fid_as_index": True}
        with _reading(self.path):
            return pyogrio.read_dataframe(
                self.source, layer=self.number, force_2d=True, on_invalid="fix", **options
            )


def layers_of(path: Path) -> list[Layer]:
    """Delimited text has none."""
    layers: dict[str, Layer] = {}
    with _reading(path):
        for place, source in enumerate(_sources(path), 1):
            for number, (name, geometry) in enumerate(pyogrio.list_layers(source)):
                if isinstance(source, bytes) and name.startswith("pyogrio_"):
                    name = path.stem
                title = f"{name} ({place})" if name in layers else name
                info = pyogrio.read_info(source, layer=number)
                layers[title] = Layer(path, title, name, geometry or "", source, number, info)
    return [layer for layer in layers.values() if layer.name != STYLES]


def _sources(path: Path) -> list[str | bytes]:
    """What to ask GDAL for, so that the file's name does not decide how it is read."""
    content, is_named_csv = content_of(path), path.suffix.lower() in CSV_SUFFIXES
    if content == "foreign":
        _check_driver(path)
    if content in ("xlsx", "ods"):
        return [f"{content.upper()}:{path}"]
    if content == "zip":
        return _archived(path)
    if content == "json":
        _check_pages(path, text := read_text(path))
        return [text.encode()]
    if content == "text":
        with suppress(DataSourceError):
            if not is_named_csv and len(pyogrio.list_layers(path)):
                return [str(path)] * (pyogrio.read_info(path, layer=0)["driver"] != "CSV")
        return []
    if content == "shapefile" and path.suffix.lower() == ".shp":
        _check_length(path)
    # pyogrio takes ! and ; for parts of an address, unless the path is one of GDAL's own.
    is_like_address = path.is_file() and bool(re.search("[!;]", str(path)))
    if content == "sqlite" and (log := log_of(path)):
        # SQLite reads a log only through the file's own name, and writes an index beside it.
        if is_named_csv or is_like_address or not os.access(log.parent, os.W_OK):
            return [with_log(path, path.read_bytes(), log.read_bytes())]
        return [str(path.resolve())]
    if is_named_csv and path.is_file():
        return [path.read_bytes()]
    return [f"/vsisubfile/0,{path}" if is_like_address else str(path)]


def _archived(path: Path) -> list[str | bytes]:
    """GDAL looks only at the top of an archive, and reads no log in one."""
    names = members_of(path)
    parts = (part for name in map(Path, names) for part in (name, name.parent))
    sources: list[str | bytes] = []
    for member in dict.fromkeys(str(part) for part in parts if part.suffix.lower() in ARCHIVED):
        if member + LOG in names:
            with open_bytes(path, member) as database, open_bytes(path, member + LOG) as log:
                sources.append(with_log(path, database.read(), log.read()))
        else:
            sources.append(f"/vsizip/{{{path.resolve()}}}/{member}")
    return sources


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (DataSourceError, DataLayerError, UnicodeError, json.JSONDecodeError) as error:
        cause = re.sub(r"/vsimem/\w+", path.name, str(error).split("; It might help")[0])
        raise InputError(
            f"{path}: cannot be read ({cause}). Download or export it again."
        ) from error


def _check_driver(path: Path) -> None:
    """Some builds of GDAL have more drivers than pip's."""
    foreign = foreign_format(path)
    if foreign.driver not in pyogrio.list_drivers():
        raise InputError(f"{path}: is {foreign.name}, which cannot be read. {foreign.fix}")


def _check_length(path: Path) -> None:
    """GDAL reads the lost end of a shapefile as features with no shape."""
    with path.open("rb") as stream:
        stated = 2 * int.from_bytes(stream.read(28)[24:], "big")
    if (found := path.stat().st_size) < stated:
        raise InputError(
            f"{path}: is truncated, with {found:,} of {stated:,} bytes. "
            "Download or export it again."
        )


def _check_pages(path: Path, text: str) -> None:
    """A web service sends a map a page at a time. Some give a total, and some only links."""
    if not re.search(r'"numberMatched"|"rel"\s*:\s*"(next|prev)', text):
        return
    page = json.loads(text)
    count, matched = len(page.get("features", [])), page.get("numberMatched")
    links = {link.get("rel") for link in page.get("links", []) if isinstance(link, dict)}
    # Pages that a user has joined keep the first one's links, and outnumber its count.
    is_linked = links & {"next", "prev", "previous"} and count <= page.get("numberReturned", count)
    if count < matched if isinstance(matched, int) else is_linked:
        total = f" of {matched:,}" if isinstance(matched, int) else ""
        raise InputError(
            f"{path}: holds only {count:,}{total} features, one page of a web service's "
            "answer. Join all the pages in one file."
        )
