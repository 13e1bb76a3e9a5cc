"""Edits to a draft's polygons.

A new unit or source claims the whole polygon. A reshape claims only the ground that changed unit,
so that the learner never trains on its own guesses. Any other field is a note.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely

from terrasift.inputs.maps.drafted import DRAFTED_AS, MODEL_SOURCE
from terrasift.inputs.maps.unit import unit_symbol
from terrasift.mapping.draft.coverage import HAIRLINE_DEG, is_hairline
from terrasift.mapping.edits.changes import Change, Edits, changes_in
from terrasift.mapping.export import gems_schema as gems
from terrasift.mapping.export.gems_schema import MAP_UNIT
from terrasift.mapping.work import layers
from terrasift.mapping.work.layers import DONT_KNOW, IS_RESHAPE, REPLACES, SOURCE, UNIT
from terrasift.mapping.work.rows import Row
from terrasift.pages.gis.database import Feature


def polygon_edits(
    before: list[Feature], now: list[Feature], renamed: Mapping[str, str], edits: Edits
) -> None:
    """``renamed`` are the units that were given another symbol in the same round."""
    changes, gone = changes_in(gems.POLYGONS, before, now)
    if not (changes or gone):
        return
    ground = _Ground(before, now, renamed)
    for change in changes:
        shape, unit = _area_of(change.now), _unit_of(change.now, renamed)
        said = edits.sayable(gems.POLYGONS, change)
        is_claim = unit != _unit_of(change.was, renamed) or _names_a_source(said)
        if shape.is_empty:
            edits.lost["a polygon with no area"] += 1
        elif not unit and change.was:
            _delete(change.was, shape, edits)
        elif not unit:
            edits.lost["a new polygon with no MapUnit"] += 1
        elif is_claim:
            row = Row(_claimed_fields(change, said) | {UNIT: unit}, shape)
            edits.rows.append((layers.POLYGONS, row, "polygons"))
        else:
            _reshape(unit, ground.gained(shape, unit) if change.is_moved else None, edits)
            _note(change, said, shape, edits)
    for feature in gone:
        _delete(feature, ground.vacated(feature), edits)
    shrunk = {id(change.was): change.was for change in changes if change.was and change.is_moved}
    for feature in shrunk.values():
        _hand_on(feature, ground, edits)


class _Ground:
    """The polygons as they were and as they are."""

    def __init__(
        self, before: list[Feature], now: list[Feature], renamed: Mapping[str, str]
    ) -> None:
        self._before = shapely.STRtree([each.shape for each in before])
        self._now = shapely.STRtree([_area_of(each) for each in now])
        self._units_before = np.array([_unit_of(each, renamed) for each in before], dtype=object)
        self._units_now = np.array([_unit_of(each, renamed) for each in now], dtype=object)
        self.renamed = renamed

    def gained(self, shape: shapely.Geometry, unit: str) -> shapely.Geometry:
        """The part of a shape that was not of this unit."""
        near = self._before.query(shape)
        alike = self._before.geometries[near[self._units_before[near] == unit]]
        return _solid(shape - shapely.union_all(alike))

    def vacated(self, feature: Feature) -> shapely.Geometry:
        """The part of an earlier polygon that none covers now."""
        near = self._now.geometries[self._now.query(feature.shape, "intersects")]
        return _solid(feature.shape - shapely.union_all(near))

    def neighbour(self, gap: shapely.Geometry, unit: str) -> str:
        """The other unit that borders most of a gap, if any does."""
        rim = gap.buffer(HAIRLINE_DEG)
        near = self._now.query(rim, "intersects")
        near = near[~np.isin(self._units_now[near], [unit, ""])]
        shared = shapely.area(shapely.intersection(self._now.geometries[near], rim))
        return self._units_now[near[shared.argmax()]] if len(near) else ""


def _reshape(unit: str, gained: shapely.Geometry | None, edits: Edits) -> None:
    if gained and not gained.is_empty:
        row = Row({UNIT: unit, IS_RESHAPE: 1}, gained)
        edits.rows.append((layers.POLYGONS, row, "reshapes"))


def _hand_on(feature: Feature, ground: _Ground, edits: Edits) -> None:
    """Where a polygon was pulled back and its neighbour was not, the contact is what moved."""
    unit, gaps = _unit_of(feature, ground.renamed), dict[str, list]()
    for gap in shapely.get_parts(ground.vacated(feature)):
        gaps.setdefault(ground.neighbour(gap, unit), []).append(gap)
    for heir, own in gaps.items():
        if heir:
            _reshape(heir, shapely.MultiPolygon(own), edits)
        else:
            _delete(feature, shapely.MultiPolygon(own), edits)


def _delete(was: Feature, ground: shapely.Geometry, edits: Edits) -> None:
    """The mapper's own polygon would come back from their work, unless a row says otherwise."""
    if ground.is_empty:
        return
    edits.afresh["deleted polygons"] += 1
    if not was.fields.get(DRAFTED_AS):
        edits.rows.append((layers.POLYGONS, Row({UNIT: DONT_KNOW}, ground), "deletions"))


def _note(change: Change, said: dict[str, Any], shape: shapely.Geometry, edits: Edits) -> None:
    said = {name: value for name, value in said.items() if name not in (MAP_UNIT, SOURCE)}
    if said:
        row = Row(said | _rewritten(change), shape.point_on_surface())
        edits.rows.append((layers.NOTES, row, "notes"))


def _claimed_fields(change: Change, said: dict[str, Any]) -> dict[str, Any]:
    """All that the mapper left standing, but for what only went with the old unit."""
    old_units = (MAP_UNIT, "Label", "Symbol", SOURCE, *gems.COMPUTED, gems.id_field(gems.POLYGONS))
    fields = {name: value for name, value in change.now.fields.items() if name not in old_units}
    fields |= {name: value for name, value in said.items() if name != MAP_UNIT}
    if fields.get(SOURCE) == MODEL_SOURCE:
        del fields[SOURCE]
    return fields | ({REPLACES: was} if (was := _notes_of(change.was)) else {})


def _rewritten(change: Change) -> dict[str, str]:
    was = _notes_of(change.was)
    return {REPLACES: was} if was and "Notes" in change.fields else {}


def _notes_of(feature: Feature | None) -> str:
    return str(feature.fields.get("Notes", "")) if feature else ""


def _names_a_source(said: Mapping[str, Any]) -> bool:
    return said.get(SOURCE, MODEL_SOURCE) != MODEL_SOURCE


def _unit_of(feature: Feature | None, renamed: Mapping[str, str]) -> str:
    unit = unit_symbol(str(feature.fields.get(MAP_UNIT, ""))) if feature else ""
    return renamed.get(unit, unit)


def _area_of(feature: Feature) -> shapely.Geometry:
    """A dragged vertex may leave a ring that crosses itself."""
    if feature.shape is None:
        return shapely.Polygon()
    if feature.shape.is_valid:
        return feature.shape
    return shapely.make_valid(feature.shape, method="structure", keep_collapsed=False)


def _solid(shape: shapely.Geometry) -> shapely.Geometry:
    parts = shapely.get_parts(shape)
    parts = parts[shapely.get_dimensions(parts) == 2]
    return shapely.MultiPolygon(list(parts[~is_hairline(parts)]))
