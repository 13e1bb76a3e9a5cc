"""Edits to a draft's lines. One that is moved or changed becomes the mapper's own, whole."""

from typing import Any

import numpy as np
import shapely

from terrasift.inputs.maps.drafted import MODEL_SOURCE
from terrasift.mapping.draft.record import MAP_BOUNDARY
from terrasift.mapping.edits.changes import Change, Edits, changes_in
from terrasift.mapping.export import gems_schema as gems
from terrasift.mapping.labels.lines import without
from terrasift.mapping.work import layers
from terrasift.mapping.work.layers import ERASED, REPLACES, SOURCE
from terrasift.mapping.work.rows import Row
from terrasift.pages.gis.database import Feature, Layout

# A line's symbol follows from these, unless the mapper chose it.
SHOWN_BY_SYMBOL = {
    *("Type", "IsConcealed", "LocationConfidenceMeters"),
    *("ExistenceConfidence", "IdentityConfidence"),
}


def line_edits(
    layer: Layout, before: list[Feature], now: list[Feature], own: list[Row], edits: Edits
) -> None:
    """``own`` are the mapper's lines so far."""
    changes, gone = changes_in(layer, before, now)
    if not (changes or gone):
        return
    present = shapely.STRtree([each.shape for each in now])
    drawn = shapely.STRtree([row.shape for row in own])

    def erased(feature: Feature) -> shapely.Geometry | None:
        """What is no longer there of a line that was the mapper's."""
        missing = _off(feature.shape, present)
        is_own = missing is not None and _length(_off(missing, drawn)) < missing.length / 2
        return missing if is_own else None

    # The pieces of one line that was cut share what is missing of it, which the first takes along.
    shortened = {id(change.was): change.was for change in changes if change.was and change.is_moved}
    for change in changes:
        said = edits.sayable(layer, change)
        if not _length(change.now.shape):
            edits.lost["a line with no length"] += 1
        elif not said and change.was and _only_follows(change.now.shape, change.was.shape):
            continue
        elif change.was and change.is_moved and change.now.fields.get("Type") == MAP_BOUNDARY:
            edits.lost["a move of the map's edge, which --boundary sets"] += 1
        else:
            fields = _fields(layer, change, said)
            was = shortened.pop(id(change.was), None)
            if was and (course := erased(was)):
                fields[REPLACES] = shapely.to_wkt(course, rounding_precision=-1)
            edits.rows.append((layers.LINES, Row(fields, change.now.shape), "lines"))
    for feature in (*gone, *shortened.values()):
        if course := erased(feature):
            edits.rows.append((layers.LINES, Row({"Type": ERASED}, course), "deletions"))
        elif _off(feature.shape, present):
            edits.afresh["deleted lines"] += 1


def _fields(layer: Layout, change: Change, said: dict[str, Any]) -> dict[str, Any]:
    fields = {n: value for n, value in change.now.fields.items() if n != gems.id_field(layer)}
    if fields.get(SOURCE) == MODEL_SOURCE:
        del fields[SOURCE]
    if "Symbol" not in said and SHOWN_BY_SYMBOL & said.keys():
        fields.pop("Symbol", None)
    if layer is gems.OTHER_LINES and not fields.get("Type"):
        fields["Type"] = "line"
    return fields


def _only_follows(line: shapely.Geometry, was: shapely.Geometry) -> bool:
    """As when it was only cut in two, or gained a vertex. A fault that is turned round differs."""
    if _off(line, shapely.STRtree([was])):
        return False
    first, second = shapely.points(shapely.get_coordinates(line)[:2])
    return bool(was.is_closed or was.project(first) <= was.project(second))


def _off(line: shapely.Geometry, others: shapely.STRtree) -> shapely.Geometry | None:
    """The part of a line that lies along none of the others."""
    near = others.geometries[others.query(line)]
    pieces, _ = without(shapely.get_parts(line), np.array(near, dtype=object))
    return shapely.MultiLineString(list(pieces)) if len(pieces) else None


def _length(line: shapely.Geometry | None) -> float:
    return 0 if line is None else line.length
