"""A study's own geologic map, and any raster map, as something to draft from."""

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
from terrasift.inputs.maps.drafted import NOT_INDEPENDENT
from terrasift.inputs.maps.geology import GeologicMap, open_map
from terrasift.inputs.maps.legend import read_legend
from terrasift.inputs.maps.unit import Unit
from terrasift.inputs.shapes.lines import Lines
from terrasift.inputs.shapes.points import Points
from terrasift.inputs.shapes.polygons import Polygons
from terrasift.inputs.shapes.shapes import Shapes
from terrasift.inputs.tables.table import table_of
from terrasift.mapping.work.layers import UNIT
from terrasift.pages.gis.geotiff import raster_grid
from terrasift.pages.shown_units import legend_order
from terrasift.study.saved_ground import body_of_study
from terrasift.study.saved_study import SavedStudy


def map_settings(study: SavedStudy) -> dict[str, Any]:
    """The arguments of ``open_map``. A file that is gone is None."""
    stated = study.record["settings"].get("geology", {})

    def present(key: str) -> Path | None:
        path = stated.get(key)
        return Path(path) if path and file_of(Path(path)).exists() else None

    return {
        "path": present("path"),
        "legend": present("legend"),
        "unit_field": stated.get("unit_field", UNIT),
        "layer": stated.get("layer"),
        "group_by": stated.get("group_by"),
    }


def units_of_study(study: SavedStudy) -> list[Unit]:
    """Those of its map, which only lend names and colours, so a map that cannot be read is none."""
    stated = map_settings(study)
    with suppress(InputError):
        if stated["legend"] and not stated["group_by"]:
            return read_legend(stated["legend"], stated["unit_field"]).units
        if stated["path"]:
            geology = open_map(**stated)
            units = Units.whole(geology.units, np.empty(0, int))
            units = replace(units, listed=np.array(geology.listed))
            is_ordered = getattr(geology.source, "is_gems", False) or bool(stated["legend"])
            return [geology.units[place] for place in legend_order(units, is_ordered)]
    return []


def traced(study: SavedStudy, geology: GeologicMap) -> Shapes:
    """A raster map as polygons, on the grid of the draft's own rasters."""
    geology.check_body(body_of_study(study))
    if geology.source.note == NOT_INDEPENDENT:
        raise InputError(
            f"{geology.path}: is an earlier draft, and the model does not learn from its own "
            "guesses. Edit draft.gpkg, or give the labels that it was made from."
        )
    grid = raster_grid(study.features)
    lon, lat = grid.centres()
    codes = np.array([geology.units_at(lon, np.full(len(lon), y)).astype(np.int16) for y in lat])
    if codes.max() < 0:
        raise geology.no_overlap()
    patches = polygons_of_raster(codes, grid.transform)
    names = np.array([unit.symbol for unit in geology.units], dtype=object)[patches.labels]
    rows, none = np.arange(len(names)), np.empty(0, dtype=int)
    return Shapes(
        path=geology.path,
        body=geology.body,
        table=table_of(pd.DataFrame({UNIT: names}), geology.path, "patch"),
        labels=names,
        points=Points(np.empty(0), np.empty(0), none),
        lines=Lines(np.empty(0, dtype=object), none),
        polygons=Polygons(patches.shapes, rows, np.full(len(rows), "", dtype=object), rows),
    )
