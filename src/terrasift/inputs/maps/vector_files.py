"""Finding and reading the one layer of polygons that a file, folder or archive is given for."""

import json
import warnings
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from terrasift.errors import InputError
from terrasift.inputs.coordinates import checked_crs, is_placeholder
from terrasift.inputs.field_names import find_name
from terrasift.inputs.text import read_text

VECTOR_SUFFIXES = (".shp", ".geojson", ".json", ".gpkg", ".gdb", ".zip", ".kml", ".kmz")
# These formats cannot name another body, so GDAL calls theirs Earth.
ALWAYS_EARTH = ("GeoJSON", "GeoJSONSeq", "JSONFG", "TopoJSON", "KML", "LIBKML", "GPX", "GeoRSS")
AREAL_KINDS = ("Polygon", "Unknown", "GeometryCollection")


def is_polygons(path: Path) -> bool:
    """Whether the file has a layer of geometries, or is damaged and named as if it had."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return any(kind for _, kind in pyogrio.list_layers(path))
    except DataSourceError:
        return path.suffix.lower() in VECTOR_SUFFIXES


def read_layer(
    path: Path, unit_field: str | None, layer: str | None
) -> tuple[pd.DataFrame, str | None, CRS | None]:
    """The layer that has ``unit_field``, that field's own spelling, and the coordinate system."""
    try:
        with warnings.catch_warnings(action="ignore"):
            source, layer, field, info = _choose_layer(path, unit_field, layer)
            frame = pyogrio.read_dataframe(source, layer=layer, force_2d=True, on_invalid="fix")
    except (DataSourceError, DataLayerError, zipfile.BadZipFile, UnicodeError) as error:
        raise InputError(
            f"{path}: cannot be read ({error}). Download or export it again."
        ) from error
    if path.suffix.lower() == ".shp":
        _check_length(path)
    if info["driver"] == "GeoJSON" and path.suffix.lower() != ".zip":
        _check_pages(path, len(frame))
    return frame, field, stated_crs(frame.crs, info, path)


def stated_crs(crs: CRS | None, info: dict[str, Any], path: Path) -> CRS | None:
    """A layer's coordinate system, unless it has none of its own."""
    if crs is None or is_placeholder(crs):
        return None
    if info["driver"] in ALWAYS_EARTH and crs.is_geographic and crs.name.startswith("WGS 84"):
        return None
    return checked_crs(crs, path)


def has_polygons(path: Path) -> bool:
    """Whether the file is a layer of polygons, and not of points or a table."""
    try:
        return any(
            "Polygon" in kind or (kind == "Unknown" and _first_has_area(source, name))
            for source, name, kind in _layers(path).values()
        )
    except (DataSourceError, zipfile.BadZipFile):
        return False


def _first_has_area(source: str, layer: str) -> bool:
    shapes = pyogrio.read_dataframe(source, layer=layer, columns=[], max_features=1).geometry
    return bool(shapes.geom_type.str.contains("Polygon").any())


def _layers(path: Path) -> dict[str, tuple[str, str, str]]:
    """Each layer's data source, its name there, and its kind of geometry."""
    sources = [str(path)]
    if path.suffix.lower() == ".zip":
        # GDAL looks only at the top of an archive.
        with zipfile.ZipFile(path) as archive:
            names = [Path(name) for name in archive.namelist() if "__MACOSX" not in name]
        members = dict.fromkeys(
            part
            for name in names
            for part in (name, name.parent)
            if part.suffix.lower() in (".shp", ".gpkg", ".gdb", ".geojson")
        )
        sources = [f"/vsizip/{path.resolve()}/{member}" for member in members]
    layers: dict[str, tuple[str, str, str]] = {}
    for place, source in enumerate(sources, 1):
        for name, kind in pyogrio.list_layers(source):
            layers[f"{name} ({place})" if name in layers else name] = source, name, str(kind)
    return layers


def _choose_layer(
    path: Path, unit_field: str | None, layer: str | None
) -> tuple[str, str, str | None, Any]:
    layers = _layers(path)
    if layer is not None and layer not in layers:
        raise InputError(
            f"{path}: has no layer '{layer}'. Set geology.layer to one of: {', '.join(layers)}."
        )
    areal = [key for key, (_, _, kind) in layers.items() if any(k in kind for k in AREAL_KINDS)]
    infos = {key: pyogrio.read_info(*layers[key][:2]) for key in ([layer] if layer else areal)}
    if not infos:
        raise InputError(f"{path}: has no polygons. Give polygons, not contacts or points.")
    if unit_field is None:
        if len(infos) > 1:
            raise InputError(f"{path}: has several layers of polygons. Export one alone.")
        ((key, info),) = infos.items()
        return *layers[key][:2], None, info
    fields = {key: find_name(list(info["fields"]), unit_field) for key, info in infos.items()}
    found = {key: field for key, field in fields.items() if field}
    if not found:
        names = dict.fromkeys(field for info in infos.values() for field in info["fields"])
        fix = f"Set geology.unit_field to one of: {', '.join(names)}."
        if not names:
            fix = "It has no fields at all; a shapefile needs its .dbf beside it."
        raise InputError(f"{path}: has no field '{unit_field}'. {fix}")
    # An archive may hold one layer in two formats. That in degrees needs no projection undone.
    if len({(layers[key][1].casefold(), infos[key]["features"]) for key in found}) > 1:
        sources = {
            key: f" (in {Path(layers[key][0]).name})" * (".zip/" in layers[key][0]) for key in found
        }
        choices = ", ".join(f"'{key}'{source}" for key, source in sources.items())
        raise InputError(
            f"{path}: several layers hold units. Set geology.layer to one of: {choices}."
        )
    key = min(found, key=lambda each: "PROJ" in str(infos[each]["crs"]))
    return *layers[key][:2], found[key], infos[key]


def _check_length(path: Path) -> None:
    """GDAL reads the lost end of a shapefile as features with no shape."""
    with path.open("rb") as stream:
        stated = 2 * int.from_bytes(stream.read(28)[24:], "big")
    if (found := path.stat().st_size) < stated:
        raise InputError(
            f"{path}: is truncated, with {found:,} of {stated:,} bytes. "
            "Download or export it again."
        )


def _check_pages(path: Path, count: int) -> None:
    """The USGS's service sends a map a page at a time."""
    text = read_text(path)
    matched = json.loads(text).get("numberMatched") if '"numberMatched"' in text else None
    if isinstance(matched, int) and count < matched:
        raise InputError(
            f"{path}: holds only {count:,} of {matched:,} features, one page of a web service's "
            "answer. Join all the pages in one file."
        )
