"""The baseline of a draft of release 0.3.0, which carried none, as far as its fields show it.

Its shapes are taken to be as they were written, so a reshape goes unseen.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import shapely

from terrasift.inputs.maps.drafted import DRAFTED_AS, MODEL_SOURCE, UNASSIGNED
from terrasift.mapping.draft.record import MAP_BOUNDARY, SOURCE_BOUNDARY, SURE
from terrasift.mapping.export import gems_schema as gems
from terrasift.mapping.export.draft_file import StoredDraft
from terrasift.mapping.export.gems_layers import filled
from terrasift.mapping.export.gems_tables import Tables
from terrasift.mapping.labels.lines import CONTACT
from terrasift.mapping.work import layers
from terrasift.mapping.work.layers import SOURCE, UNIT
from terrasift.mapping.work.rows import Work
from terrasift.pages.gis.database import Feature, Layout

MEASURED = r"Slopes are typically|Too small to measure|No label has terrain"
FILE_SOURCE = "The mapper's polygons in"


def before_and_after(draft: StoredDraft, work: Work) -> tuple[Tables, Tables]:
    """Without the polygons that only repeat the mapper's files of labels."""
    now = {
        name: [replace(each, fields=filled(each.fields)) for each in features]
        for name, features in draft.tables.items()
    }
    sources = now.get(gems.SOURCES.name, [])
    ours = [each for each in sources if FILE_SOURCE in str(each.fields.get("Source"))]
    of_files = {each.fields.get("DataSources_ID") for each in ours}
    polygons = [_own(each, of_files) for each in now[gems.POLYGONS.name]]
    now[gems.POLYGONS.name] = [each for each in polygons if not _is_given(each, work)]
    lines = now.get(gems.CONTACTS.name, [])
    names = {(row.unit, row.text("Name")) for row in work[layers.UNITS] if not row.is_hand_work}
    before = {
        gems.POLYGONS.name: [_drafted(each) for each in polygons if DRAFTED_AS in each.fields],
        gems.CONTACTS.name: [
            _only(gems.CONTACTS, each, "Notes", "Label") for each in lines if _is_edge(each)
        ],
        gems.ASKED.name: [_only(gems.ASKED, each, UNIT) for each in now.get(gems.ASKED.name, [])],
        gems.UNITS.name: [_unit(each, names) for each in now[gems.UNITS.name] if _is_ours(each)],
        gems.SOURCES.name: ours
        + [e for e in sources if e.fields.get("DataSources_ID") == MODEL_SOURCE],
        gems.GLOSSARY.name: [
            each
            for each in now.get(gems.GLOSSARY.name, [])
            if each.fields.get("DefinitionSourceID") == MODEL_SOURCE
        ],
    }
    return before, now


def _only(layer: Layout, feature: Feature, *blank: str) -> Feature:
    """With the fields that were filled when it was written."""
    fields = {n: v for n, v in feature.fields.items() if n in layer.fields and n not in blank}
    return replace(feature, fields=fields)


def _drafted(polygon: Feature) -> Feature:
    name = polygon.fields[DRAFTED_AS]
    is_certain = polygon.fields.get("probability", 0) >= SURE
    fields: Mapping[str, Any] = {
        **_only(gems.POLYGONS, polygon, "Notes").fields,
        gems.MAP_UNIT: name,
        "IdentityConfidence": gems.CERTAIN if is_certain else gems.QUESTIONABLE,
        "Label": "" if name == UNASSIGNED else name + ("" if is_certain else "?"),
        "Symbol": name,
        SOURCE: MODEL_SOURCE,
    }
    return replace(polygon, fields=filled(fields))


def _own(polygon: Feature, of_files: set) -> Feature:
    """One that the mapper drew, without what terrasift filled in for it."""
    if DRAFTED_AS in polygon.fields:
        return polygon
    blank = ["Label", "Symbol", gems.id_field(gems.POLYGONS)]
    blank += [SOURCE] if polygon.fields.get(SOURCE) in of_files else []
    return replace(polygon, fields={n: v for n, v in polygon.fields.items() if n not in blank})


def _is_given(polygon: Feature, work: Work) -> bool:
    is_plain = polygon.fields.get("IdentityConfidence") == gems.CERTAIN
    if not is_plain or {DRAFTED_AS, "Notes", SOURCE} & polygon.fields.keys() or not polygon.shape:
        return False
    unit, inside = polygon.fields.get(gems.MAP_UNIT), polygon.shape.point_on_surface()
    given = [
        row.shape for row in work[layers.POLYGONS] if not row.is_hand_work and row.unit == unit
    ]
    return bool(given) and bool(shapely.intersects(given, inside).any())


def _is_edge(line: Feature) -> bool:
    return _is_numbered(line, gems.CONTACTS) and line.fields.get("Type") in (
        CONTACT,
        MAP_BOUNDARY,
        SOURCE_BOUNDARY,
    )


def _is_ours(unit: Feature) -> bool:
    return _is_numbered(unit, gems.UNITS)


def _is_numbered(feature: Feature, layer: Layout) -> bool:
    return bool(re.fullmatch(r"(CAF|DMU)\d+", str(feature.fields.get(gems.id_field(layer)))))


def _unit(unit: Feature, names: set[tuple[str, str]]) -> Feature:
    blank = ["Age", "GeoMaterial", "GeoMaterialConfidence", "AreaFillPatternDescription"]
    symbol = unit.fields.get(gems.MAP_UNIT)
    if not re.search(MEASURED, str(unit.fields.get("Description"))):
        blank.append("Description")
    for name in ("Name", "FullName"):
        stated = unit.fields.get(name)
        if symbol not in (stated, UNASSIGNED) and (symbol, stated) not in names:
            blank.append(name)
    return _only(gems.UNITS, unit, *blank)
