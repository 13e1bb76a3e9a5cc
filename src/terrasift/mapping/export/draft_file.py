"""draft.gpkg. It carries a hidden copy of itself as it was written, by which edits are found."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace

import shapely
from pyproj import CRS

from terrasift.errors import InputError
from terrasift.inputs.field_names import find_name
from terrasift.inputs.maps.drafted import DRAFTED_AS
from terrasift.mapping.export import gems_schema as gems
from terrasift.mapping.export.gems_tables import Tables
from terrasift.mapping.work import layers
from terrasift.mapping.work.rows import Work, shape_digest
from terrasift.pages.gis.database import Database, Feature, Layout

FILE, FORMAT_VERSION = "draft.gpkg", 1
# The layers of the mapper's work whose added fields each layer of the draft shows.
SHOWN = {
    gems.POLYGONS.name: (layers.POLYGONS, layers.NOTES),
    gems.CONTACTS.name: (layers.LINES,),
    gems.OTHER_LINES.name: (layers.LINES,),
    gems.UNITS.name: (layers.UNITS,),
    gems.SOURCES.name: (layers.SOURCES,),
    gems.GLOSSARY.name: (layers.GLOSSARY,),
}


@dataclass(frozen=True)
class StoredDraft:
    """A draft as it is now. One of release 0.3.0 has no ``round`` and no ``baseline``.

    ``tables`` has only the layers that are there. ``added_fields`` are the mapper's, with types.
    """

    tables: Tables
    added_fields: dict[str, dict[str, str]]
    round: int | None
    baseline: bytes | None

    def as_written(self) -> Tables:
        """Its baseline."""
        stored = json.loads(zlib.decompress(self.baseline or b""))
        return {
            name: [Feature(fields, shapely.from_wkb(shape)) for fields, shape in rows]
            for name, rows in stored.items()
        }


def is_draft_file(database: Database) -> bool:
    """Whether it is one that terrasift wrote, and not a layer that was saved from one."""
    polygons = database.layout(gems.POLYGONS.name)
    is_old = polygons and DRAFTED_AS in polygons.fields and database.has(gems.UNITS.name)
    return bool(is_old) or database.recall("baseline") is not None


def read_draft(database: Database) -> StoredDraft:
    """With the edits in its log."""
    if (database.recall("format_version") or 0) > FORMAT_VERSION:
        raise InputError(f"{database.path}: was written by a newer terrasift. Upgrade to use it.")
    tables, added_fields = {}, {}
    for layer in gems.LAYERS:
        if found := database.layout(layer.name):
            spelt = {name: find_name(list(layer.fields), name) or name for name in found.fields}
            tables[layer.name] = [
                replace(each, fields={spelt[name]: value for name, value in each.fields.items()})
                for each in database.read(layer.name)
            ]
            added = {n: kind for n, kind in found.fields.items() if spelt[n] not in layer.fields}
            added_fields[layer.name] = added
    return StoredDraft(tables, added_fields, database.recall("round"), database.recall("baseline"))


def write_draft(
    database: Database, tables: Tables, work: Work, last_round: int, crs: CRS, description: str
) -> None:
    """A feature that is as it was keeps its row, as a GIS may hold unsaved edits to it."""
    written = {}
    for layer in gems.LAYERS:
        if layer is gems.OTHER_LINES and not (tables[layer.name] or database.has(layer.name)):
            continue
        layout = _with_added_fields(layer, work)
        if any(gems.SUGGESTED_AGE in each.fields for each in tables[layer.name]):
            layout = _with_suggested_age(layout)
        _declare(database, layer, layout, crs, description)
        features = [_within(layout, each) for each in tables[layer.name]]
        _write(database, layer, features)
        written[layer.name] = [
            (each.fields, each.shape and each.shape.wkb_hex) for each in features
        ]
    database.remember("format_version", FORMAT_VERSION)
    database.remember("round", last_round)
    baseline = json.dumps(written, sort_keys=True, default=bytes.hex)
    database.remember("baseline", zlib.compress(baseline.encode(), 1))


def _with_added_fields(layer: Layout, work: Work) -> Layout:
    fields = dict(layer.fields)
    for shown in SHOWN.get(layer.name, ()):
        for name, kind in work.added_fields.get(shown.name, {}).items():
            if not find_name(list(fields), name):
                fields[name] = kind
    return replace(layer, fields=fields)


def _with_suggested_age(layout: Layout) -> Layout:
    fields = list(layout.fields.items())
    fields.insert(list(layout.fields).index("Age") + 1, (gems.SUGGESTED_AGE, "TEXT"))
    return replace(layout, fields=dict(fields))


def _within(layout: Layout, feature: Feature) -> Feature:
    return replace(feature, fields={n: v for n, v in feature.fields.items() if n in layout.fields})


def _declare(database: Database, layer: Layout, layout: Layout, crs: CRS, description: str) -> None:
    """A layer of release 0.3.0, or one that was saved anew, may not have the types of GeMS."""
    found = database.layout(layer.name)
    is_sound = (
        found and found.geometry == layer.geometry and layer.fields.items() <= found.fields.items()
    )
    if found and not (is_sound and database.recall("baseline")):
        theirs = {n: kind for n, kind in found.fields.items() if not find_name([*layout.fields], n)}
        database.remake(replace(layout, fields={**layout.fields, **theirs}), crs, description)
    else:
        database.declare(layout, crs, description)


def _write(database: Database, layer: Layout, features: list[Feature]) -> None:
    stored = database.read(layer.name)
    by_identity = {_identity(layer, each): each for each in stored}
    changed, kept = [], set()
    for feature in features:
        old = by_identity.pop(_identity(layer, feature), None)
        kept.add(old and old.fid)
        if not old or old.fields != feature.fields:
            changed.append(replace(feature, fid=old.fid if old else None))
    database.delete(layer.name, [each.fid or 0 for each in stored if each.fid not in kept])
    database.write(layer.name, changed)


def _identity(layer: Layout, feature: Feature) -> object:
    if layer.geometry:
        return shape_digest(feature.shape)
    fields: Mapping = feature.fields
    return fields.get(gems.id_field(layer), fields.get("HierarchyKey"))
