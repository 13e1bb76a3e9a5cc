"""A mapper's files of labels, and the legend that names and colours their units."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from terrasift.errors import InputError
from terrasift.ground.outlines.polygons import polygons_of_raster
from terrasift.ground.units.record import Units
from terrasift.inputs.files import file_of
from terrasift.inputs.kinds import is_raster
from terrasift.inputs.maps.drafted import (
    DRAFTED_AS,
    NOT_INDEPENDENT,
    UNASSIGNED,
    is_draft,
    is_models_own,
)
from terrasift.inputs.maps.geology import GeologicMap, open_map
from terrasift.inputs.maps.legend import read_gems_legend, read_legend
from terrasift.inputs.maps.unit import Unit
from terrasift.inputs.shapes.lines import Lines
from terrasift.inputs.shapes.points import Points
from terrasift.inputs.shapes.polygons import Polygons
from terrasift.inputs.shapes.reading import read_shapes
from terrasift.inputs.shapes.shapes import Shapes
from terrasift.inputs.tables.reading import sources_of
from terrasift.inputs.tables.table import table_of
from terrasift.mapping.labels.answers import ANSWER, LIKELIEST, has_no_rows
from terrasift.pages.gis.geotiff import raster_grid
from terrasift.pages.shown_units import legend_order
from terrasift.pages.text.formats import counted
from terrasift.study.saved_ground import body_of_study
from terrasift.study.saved_study import SavedStudy


def read_label_files(
    study: SavedStudy, paths: list[Path], field: str, legend: Path | None
) -> tuple[list[Shapes], list[Unit]]:
    """The shapes of each file, and the units that a legend lists. With no file, the study's map."""
    stated = _map_settings(study)
    own = stated["path"] and Path(stated["path"])
    if not (paths or own):
        was = study.record["settings"].get("geology", {}).get("path")
        cause = f"its map {was} is gone or has changed" if was else "it has no geologic map"
        raise InputError(
            f"{study.folder}: has nothing to learn from, as {cause}. Give points, lines or "
            f"polygons with a '{field}' in --labels."
        )
    known = _units_of_legend(legend, field) if legend else []
    files = []
    for path in dict.fromkeys(paths or [own]):
        if not file_of(path).exists():
            raise InputError(f"{path}: no such file. Check the path of --labels.")
        if own and path.resolve() == own.resolve() and field in (ANSWER, stated["unit_field"]):
            files.append(_studys_map(study, stated))
        elif is_raster(path):
            files.append(_traced(study, open_map(path, field, legend)))
        elif not has_no_rows(path):
            files.append(_shapes(study, path, field))
    return files, known + _units_of_study(stated) + [u for f in files for u in _units_of_file(f)]


def _map_settings(study: SavedStudy) -> dict[str, Any]:
    """The arguments of ``open_map``, with the files where they are now, or None."""
    stated = study.record["settings"].get("geology", {})
    return {
        "path": study.input_file(stated.get("path")),
        "legend": study.input_file(stated.get("legend")),
        "unit_field": stated.get("unit_field", ANSWER),
        "layer": stated.get("layer"),
        "group_by": stated.get("group_by"),
    }


def _shapes(study: SavedStudy, path: Path, field: str, layer: str | None = None) -> Shapes:
    # terrasift's own files keep their own column, whatever the mapper's others call theirs.
    heads = [source.head for source in sources_of(path)] if field != ANSWER else []
    is_ours = any(head.find(LIKELIEST, DRAFTED_AS) for head in heads)
    field = ANSWER if is_ours and not any(head.find(field) for head in heads) else field
    body = body_of_study(study)
    shapes = read_shapes(
        path, body, field=field, field_key="--field", layer=layer, every_layer=True
    )
    if not is_draft(shapes):
        return shapes
    is_guess = is_models_own(shapes)
    note = (
        f"{shapes.path.name} is an earlier draft, and the model does not learn from its own "
        f"guesses: {counted(int(is_guess.sum()), 'polygons')} were drafted afresh. To keep one, "
        "change its MapUnit or its DataSourceID."
    )
    labels = np.where(is_guess | (shapes.labels == UNASSIGNED), "", shapes.labels)
    return replace(shapes.select(labels != ""), labels=labels, notes=(note,) * int(is_guess.any()))


def _studys_map(study: SavedStudy, stated: dict[str, Any]) -> Shapes:
    if not stated["layer"] and is_raster(stated["path"]):
        return _traced(study, open_map(**stated))
    shapes = _shapes(study, stated["path"], stated["unit_field"], stated["layer"])
    groups = open_map(**stated).groups if stated["group_by"] else {}
    return replace(shapes, labels=np.array([groups.get(s, s) for s in shapes.labels], dtype=object))


def _traced(study: SavedStudy, geology: GeologicMap) -> Shapes:
    """A raster map as polygons, on the grid of the draft's own rasters."""
    geology.check_body(body_of_study(study))
    if geology.source.note == NOT_INDEPENDENT:
        raise InputError(
            f"{geology.path}: is an earlier draft, and the model does not learn from its own "
            "guesses. Give the labels that it was made from, and the edited draft.gpkg."
        )
    grid = raster_grid(study.features)
    lon, lat = grid.centres()
    codes = np.array([geology.units_at(lon, np.full(len(lon), y)).astype(np.int16) for y in lat])
    if codes.max() < 0:
        raise geology.no_overlap()
    traced = polygons_of_raster(codes, grid.transform)
    names = np.array([unit.symbol for unit in geology.units], dtype=object)[traced.labels]
    rows, none = np.arange(len(names)), np.empty(0, dtype=int)
    return Shapes(
        path=geology.path,
        body=geology.body,
        table=table_of(pd.DataFrame({ANSWER: names}), geology.path, "patch"),
        labels=names,
        points=Points(np.empty(0), np.empty(0), none),
        lines=Lines(np.empty(0, dtype=object), none),
        polygons=Polygons(traced.shapes, rows, np.full(len(rows), "", dtype=object), rows),
    )


def _units_of_legend(path: Path, field: str) -> list[Unit]:
    with suppress(InputError):
        return read_legend(path, field).units
    return read_legend(path, ANSWER).units


def _units_of_study(stated: dict[str, Any]) -> list[Unit]:
    """Those of its map, which only lend names and colours, so a map that cannot be read is none."""
    with suppress(InputError):
        if stated["legend"] and not stated["group_by"]:
            return read_legend(stated["legend"], stated["unit_field"]).units
        if stated["path"]:
            geology = open_map(**stated)
            units = replace(
                Units.whole(geology.units, np.empty(0, int)), listed=np.array(geology.listed)
            )
            is_ordered = getattr(geology.source, "is_gems", False) or bool(stated["legend"])
            return [geology.units[place] for place in legend_order(units, is_ordered)]
    return []


def _units_of_file(shapes: Shapes) -> list[Unit]:
    """Those that it describes, in a GeMS legend or in a field of its own."""
    if shapes.table.find("MapUnit") and (legend := read_gems_legend(shapes.path, ANSWER)):
        return legend.units
    if not (field := shapes.table.find("UnitDesc")):
        return []
    described = dict(zip(shapes.labels, shapes.table.labels(field), strict=True))
    return [Unit(symbol, text) for symbol, text in sorted(described.items()) if symbol and text]
