"""``terrasift inspect``: how an input is understood."""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.enums import ColorInterp

from terrasift.errors import InputError
from terrasift.ground.sites.grid import default_size_km
from terrasift.inputs.body import Body, body_of
from terrasift.inputs.coordinates import Extent, extent_of_points
from terrasift.inputs.files import label_for
from terrasift.inputs.kinds import is_raster
from terrasift.inputs.layers.class_names import class_names
from terrasift.inputs.layers.field import Field
from terrasift.inputs.layers.raster import band_names, read_raster_field
from terrasift.inputs.layers.reading import MAX_ROWS, read_layer
from terrasift.inputs.layers.source import LayerSource
from terrasift.inputs.maps.geology import GeologicMap, open_map
from terrasift.inputs.maps.unit import find_field
from terrasift.inputs.rasters.dem import Tile, open_tile
from terrasift.inputs.rasters.raster import crs_of, open_raster
from terrasift.inputs.shapes.points import Points
from terrasift.inputs.shapes.reading import has_places, read_shapes_in_parts, shapes_of
from terrasift.inputs.shapes.shapes import Shapes
from terrasift.inputs.tables.reading import Source, one_of, sources_of
from terrasift.settings import Settings

PIXELS_PER_READ = 2**23
SHAPES = ("points", "lines", "polygons")


def show(path: Path, settings: Settings, as_json: bool) -> None:
    """Print what was understood of a file."""
    if settings["geology"]["legend"] or _is_map(path, settings["geology"]):
        facts = _describe_map(open_map(**settings["geology"] | {"path": path}))
    elif is_raster(path):
        facts = _describe_raster(path, settings["dem_crs"])
    else:
        facts = _describe_rows(path, settings["dem_crs"])
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    for name, value in facts.items():
        text = " ".join(value) if isinstance(value, list) else value
        if text not in ("", None):
            print(f"{name:<16}{text:.10g}" if isinstance(text, float) else f"{name:<16}{text}")


def _is_map(path: Path, geology: Settings) -> bool:
    if geology["layer"] is None and is_raster(path):
        with open_raster(label_for(path)) as dataset:
            return dataset.colorinterp == (ColorInterp.palette,) and not class_names(dataset)
    return bool(geology["layer"]) or any(
        find_field(list(source.head.cells), geology["unit_field"])
        for source in sources_of(path)
        if "Polygon" in source.geometry
        or (source.geometry == "Unknown" and _first_shapes(source).polygons)
    )


def _first_shapes(source: Source) -> Shapes:
    return shapes_of(source, next(source.parts(lambda head: list(head.cells))))


def _describe_raster(path: Path, dem_crs: str | None) -> dict[str, Any]:
    """As a DEM, unless it shows that it holds something else."""
    facts, refusal = None, None
    with suppress(InputError), open_raster(label_for(path)) as dataset:
        body = body_of(crs_of(dataset))
        facts = {"body": body.name} | _describe_field(read_raster_field(path, body), path)
        if len(bands := band_names(dataset)) > 1:
            return facts | {"kind": f"{len(bands)} layers", "bands": bands}
    if facts and facts["kind"] != "layer of a quantity":
        return facts
    try:
        return _describe_dem(open_tile(path, dem_crs))
    except InputError as error:
        refusal = error
    if facts is None:
        raise refusal
    return facts | {"notes": [*facts["notes"], f"It is no DEM. {refusal}"]}


def _describe_field(field: Field, path: Path) -> dict[str, Any]:
    kind, notes = field.kind(LayerSource(path.stem, str(path)))
    return {
        "kind": f"layer of {'a ' * (kind == 'quantity')}{kind}",
        **_edges(field.extent),
        "units": field.units,
        "classes": [name or str(value) for value, name in field.classes.items()],
        "notes": [*field.notes, *notes],
    }


def _describe_rows(path: Path, dem_crs: str | None) -> dict[str, Any]:
    """Shapes, a table with places, or any other table."""
    source = one_of(sources_of(path))
    head = source.head
    if not (source.geometry or has_places(head)):
        if dem_crs:  # A DEM as lines of x, y and z has no header.
            return _describe_dem(open_tile(path, dem_crs))
        return {"kind": "table", "rows": len(source.whole()[0].cells), "fields": list(head.cells)}
    counts, notes, boxes, stated = Counter[str](), list[str](), [], None
    for shapes in read_shapes_in_parts(path, None, lambda _: [], MAX_ROWS):
        counts.update({kind: len(getattr(shapes, kind)) for kind in SHAPES}, rows=len(shapes))
        notes, stated = [*notes, *shapes.notes], shapes.body
        places = Points.joined(shapes.points, shapes.lines.along(1)[0])
        boxes += [extent_of_points(places.lon, places.lat)] if places else []
        boxes += [shapes.polygons.extent()] if shapes.polygons else []
    facts = {
        "kind": " and ".join(kind for kind in SHAPES if counts[kind]) or "no shapes",
        "body": stated.name if stated else "not stated; taken to be the DEM's",
        **(_edges(_box_round(boxes)) if boxes else {}),
        **+counts,
        "fields": list(head.cells),
        "notes": list(dict.fromkeys(notes)),
    }
    if facts["kind"] != "points":
        return facts
    try:
        # Without a DEM the body is unknown, and nothing shown depends on its size.
        layer = read_layer(LayerSource(path.stem, str(path)), stated or Body("", 1))
    except InputError as error:
        return facts | {"notes": [*notes, str(error)]}
    return facts | (_describe_field(layer, path) if isinstance(layer, Field) else {})


def _box_round(boxes: list[Extent]) -> Extent:
    if len(boxes) == 1:
        return boxes[0]
    lon = np.concatenate([np.linspace(box.west, box.east, 3601) for box in boxes])
    return extent_of_points(lon, np.array([[box.south, box.north] for box in boxes]))


def _edges(extent: Extent) -> dict[str, float]:
    return {name: float(edge) for name, edge in asdict(extent).items()}


def _describe_dem(tile: Tile) -> dict[str, Any]:
    size = tile.placement
    lowest, highest, valid = np.inf, -np.inf, 0
    step = max(PIXELS_PER_READ // size.width, 1)
    with open_raster(Path(tile.path)) as dataset:
        for top in range(0, size.height, step):
            rows = range(top, min(top + step, size.height))
            heights = tile.heights_m(dataset, rows, range(size.width))
            lowest = np.fmin.reduce(heights, axis=None, initial=lowest)
            highest = np.fmax.reduce(heights, axis=None, initial=highest)
            valid += int((~np.isnan(heights)).sum())
    return {
        "kind": "DEM",
        "body": tile.body.name,
        "radius_m": tile.body.radius_m,
        **_edges(size.extent()),
        "columns": size.width,
        "rows": size.height,
        "pixel_m": tile.pixel_m,
        "min_m": float(lowest) if valid else None,
        "max_m": float(highest) if valid else None,
        "valid_share": valid / (size.width * size.height),
        "default_site_km": default_size_km(tile.pixel_m),
        "notes": list(tile.notes),
    }


def _describe_map(geology: GeologicMap) -> dict[str, Any]:
    return {
        "kind": "geologic map",
        "body": geology.body.name if geology.body else "not stated; taken to be the DEM's",
        "radius_m": geology.body.radius_m if geology.body else None,
        **_edges(geology.source.extent()),
        "unit_count": len(geology.units),
        "units": [geology.units[code].symbol for code in geology.listed],
        "notes": [geology.source.note] if geology.source.note else [],
    }
