"""How a layer differs from its baseline, and the record of what that comes to."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from terrasift.mapping.export.gems_schema import COMPUTED, id_field
from terrasift.mapping.work.rows import Row, as_compared, shape_digest
from terrasift.pages.gis.database import Feature, Layout


@dataclass(frozen=True)
class Change:
    """A feature that is new, or not as it ``was``. In ``fields``, a cleared one is empty text."""

    now: Feature
    was: Feature | None
    is_moved: bool
    fields: dict[str, Any]


@dataclass
class Edits:
    """``rows`` are for the mapper's work, each with its layer and what to call it in a summary.

    ``withdrawn`` are the keys of rows that were deleted from a table. ``afresh`` counts the deleted
    things that the model will draw again, and ``lost`` the changes that cannot be kept.
    """

    rows: list[tuple[Layout, Row, str]] = field(default_factory=list)
    withdrawn: list[tuple[Layout, str]] = field(default_factory=list)
    afresh: Counter[str] = field(default_factory=Counter)
    lost: Counter[str] = field(default_factory=Counter)

    def __bool__(self) -> bool:
        return bool(self.rows or self.withdrawn or self.afresh or self.lost)

    def sayable(self, layer: Layout, change: Change) -> dict[str, Any]:
        """The changed fields that are the mapper's to change. Any others are counted as lost."""
        fixed = {*COMPUTED, id_field(layer)} & change.fields.keys()
        # A GIS fills these in as it splits and merges.
        if change.was and not change.is_moved:
            self.lost.update(f"{name} in {layer.name}, which terrasift works out" for name in fixed)
        return {name: value for name, value in change.fields.items() if name not in fixed}


def changes_in(
    layer: Layout, before: list[Feature], now: list[Feature], key: str = ""
) -> tuple[list[Change], list[Feature]]:
    """What changed, and what is gone. A row is known by its shape or its ``key``, else by its id.

    The number that a GIS gives it counts for nothing, as a layer that is saved anew has others.
    """
    own_id = id_field(layer)

    def identity(feature: Feature) -> object:
        return shape_digest(feature.shape) if layer.geometry else feature.fields.get(key)

    by_identity = {identity(each): each for each in before if identity(each)}
    by_id = {each.fields[own_id]: each for each in before if own_id in each.fields}
    changes, found = [], set()
    for feature in now:
        same, namesake = by_identity.get(identity(feature)), by_id.get(feature.fields.get(own_id))
        was = (same or namesake) if layer.geometry else (namesake or same)
        found.add(id(was))
        is_moved = bool(layer.geometry) and not same
        fields = _changed_fields(was, feature)
        if is_moved or fields:
            changes.append(Change(now=feature, was=was, is_moved=is_moved, fields=fields))
    return changes, [each for each in before if id(each) not in found]


def _changed_fields(was: Feature | None, now: Feature) -> dict[str, Any]:
    before = was.fields if was else {}
    values = {name: now.fields.get(name, "") for name in (*before, *now.fields)}
    return {
        name: value
        for name, value in values.items()
        if as_compared(value).strip() != as_compared(before.get(name, "")).strip()
    }
