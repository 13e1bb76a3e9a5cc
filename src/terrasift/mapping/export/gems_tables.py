"""The tables of a draft: its units, and the sources and terms that it uses."""

import csv
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from typing import Any

from terrasift.inputs.maps.drafted import MODEL_SOURCE, NO_UNITS, UNASSIGNED, UNMAPPED
from terrasift.inputs.maps.legend import colour_of
from terrasift.mapping.draft.record import (
    DATA_BOUNDARY,
    MAP_BOUNDARY,
    SOURCE_BOUNDARY,
    SURE,
    Draft,
)
from terrasift.mapping.draft.words import against_nearest, headline
from terrasift.mapping.export import gems_layers
from terrasift.mapping.export import gems_schema as gems
from terrasift.mapping.export.gems_layers import filled, source_of
from terrasift.mapping.labels.craters import RIM_CREST
from terrasift.mapping.labels.lines import CONTACT
from terrasift.mapping.work import layers
from terrasift.mapping.work.entries import Merges, entries_of, is_heading, key_of
from terrasift.mapping.work.listed_units import COLOUR, as_rgb, hierarchy_keys, labelled_units
from terrasift.mapping.work.rows import Origin, Row, Work
from terrasift.pages.folder import SYNTHETIC
from terrasift.pages.gis.database import Feature, Layout
from terrasift.pages.text.formats import listing, percent
from terrasift.runtime.digests import digest
from terrasift.runtime.install import PIPELINE

Tables = dict[str, list[Feature]]
TERM_FIELDS = (
    *("Type", "ExistenceConfidence", "IdentityConfidence"),
    *("ParagraphStyle", "GeoMaterialConfidence"),
)
MAPPERS_WORDS = ("FullName", "Age", "GeoMaterial", "GeoMaterialConfidence")
DEFINITIONS = {
    CONTACT: "A boundary between two map units. Where the model drew it, LocationConfidenceMeters "
    "is how far the line is from ground that is certain on each side.",
    "fault": "A fracture along which the ground has moved.",
    RIM_CREST: "The crest of a crater's rim, as a circle of the diameter that the mapper gave.",
    SOURCE_BOUNDARY: "The edge of one of the mapper's polygons, with the same unit on both sides.",
    MAP_BOUNDARY: "The edge of the map, or of its range of longitudes.",
    DATA_BOUNDARY: "The edge of unmapped ground.",
    gems.CERTAIN: f"Drawn by the mapper, or given a probability of at least {percent(SURE)} by the "
    "model. A contact is certain if such ground lies on both its sides. The model's have not been "
    "checked by a geologist.",
    gems.QUESTIONABLE: "Queried by the mapper, or given a probability of under "
    f"{percent(SURE)} by the model.",
    gems.PARAGRAPH: "A map unit, at the first level of the description.",
    gems.HEADING: "A heading, at the first level of the description.",
    "High": "The GeoMaterial describes the unit well.",
    "Medium": "The GeoMaterial describes the unit in part.",
    "Low": "The GeoMaterial is a poor or doubtful description of the unit.",
}
# It stands where GeMS allows no null, until the mapper writes their own words.
TO_BE_WRITTEN = "To be written by the mapper."
NO_UNIT_WORDS = {
    UNASSIGNED: "No label has terrain like this, so it was given no unit.",
    UNMAPPED: "The DEM has no heights here, or the study left this ground out.",
}


def gems_tables(draft: Draft) -> Tables:
    """Every layer of draft.gpkg, by name."""
    tables = {
        gems.POLYGONS.name: gems_layers.polygon_features(draft),
        gems.CONTACTS.name: gems_layers.contact_features(draft),
        gems.OTHER_LINES.name: gems_layers.other_line_features(draft),
        gems.ASKED.name: gems_layers.question_features(draft),
        gems.UNITS.name: _units(draft),
    }
    tables[gems.GLOSSARY.name] = _glossary(draft.work, tables)
    tables[gems.SOURCES.name] = _sources(draft, tables)
    with (PIPELINE / "resources" / "geomaterials.csv").open(encoding="utf-8") as file:
        tables[gems.MATERIALS.name] = [Feature(row) for row in csv.DictReader(file)]
    return tables


def left_to_fill(tables: Tables) -> list[str]:
    """What GeMS asks for that only the mapper can say."""
    units = [each.fields for each in tables[gems.UNITS.name]]
    units = [unit for unit in units if unit.get(gems.MAP_UNIT) not in (None, *NO_UNITS)]
    fields = [name for name in MAPPERS_WORDS if any(name not in unit for unit in units)]
    if any(unit["Name"] == unit[gems.MAP_UNIT] for unit in units):
        fields.insert(0, "Name")
    if any(unit["DescriptionSourceID"] == MODEL_SOURCE for unit in units):
        fields.append("Description")
    left = [f"{listing(fields)} in {gems.UNITS.name}"] if fields else []
    for layer, key, name in (
        (gems.GLOSSARY, "Term", "Definition"),
        (gems.SOURCES, "DataSources_ID", "Source"),
    ):
        rows = [each.fields for each in tables[layer.name]]
        if blank := [f"'{row[key]}'" for row in rows if row[name].endswith(TO_BE_WRITTEN)]:
            left.append(f"the {name} of {listing(blank)} in {layer.name}")
    return left


def _units(draft: Draft) -> list[Feature]:
    """Those on the map, and the headings and units that the mapper has added but not yet used."""
    work, by_id = draft.work, draft.units_by_id
    on_map = {by_id[n].symbol: by_id[n] for n in draft.polygons["id"].unique()}
    symbols = (unit.symbol for unit in draft.labels.units)
    measured = dict(zip(symbols, draft.descriptions, strict=True)) | NO_UNIT_WORDS
    entries, merges = entries_of(work, layers.UNITS), Merges(work)
    added = {
        merges.unit_of(row) or key_of(layers.UNITS, row) for row in _by_hand(work, layers.UNITS)
    }
    listed = {*on_map, *(added - labelled_units(work) - {"", *NO_UNITS})}
    keys, features = hierarchy_keys(work, listed), []
    for key in sorted(listed, key=lambda key: (keys[key], key)):
        said = {name: value for name, value in entries.get(key, {}).items() if name != layers.ORDER}
        unit = on_map.get(key)
        fields: dict[str, Any] = {"ParagraphStyle": gems.HEADING, "Name": key}
        if not is_heading(key):
            fields = {
                gems.MAP_UNIT: key,
                "Name": (unit and unit.description) or key,
                "ParagraphStyle": gems.PARAGRAPH,
                "DescriptionSourceID": _describer(work, merges, key),
            }
            optional = {
                "FullName": str(said.get("Name", "")) or (unit.description if unit else ""),
                "Description": measured.get(key, ""),
                "Label": key,
                "Symbol": key,
            }
            said = optional | said
        if key in NO_UNITS:
            fields |= {"GeoMaterial": "Unmapped area", "GeoMaterialConfidence": "High"}
        if colour := colour_of(str(said.get(COLOUR, ""))) or (unit and unit.colour):
            said[COLOUR] = as_rgb(colour)
        features.append(
            _row(gems.UNITS, "DMU", key, fields | filled(said) | {"HierarchyKey": keys[key]})
        )
    return features


def _describer(work: Work, merges: Merges, unit: str) -> str:
    """The source of a unit's description."""
    rows = [row for row in work[layers.UNITS] if merges.unit_of(row) == unit]
    rows = [row for row in rows if row.text("Description")]
    if not rows:
        return MODEL_SOURCE
    row = max(rows, key=lambda row: (row.is_hand_work, row.origin == Origin.LEGEND, row.round))
    return source_of(row) or gems.MAPPER_SOURCE


def _glossary(work: Work, tables: Tables) -> list[Feature]:
    """GeMS lists no unused term. One that the mapper has just added is there to be used."""
    entries, features = entries_of(work, layers.GLOSSARY), []
    terms = _values(tables, TERM_FIELDS) | _added_keys(work, layers.GLOSSARY, DEFINITIONS)
    for term in sorted(terms):
        said = filled(entries.get(term, {}))
        is_ours = term in DEFINITIONS and "Definition" not in said
        fields = {
            "Term": term,
            "Definition": DEFINITIONS.get(term, TO_BE_WRITTEN),
            "DefinitionSourceID": MODEL_SOURCE if is_ours else gems.MAPPER_SOURCE,
        }
        features.append(_row(gems.GLOSSARY, "GLO", term, fields | said))
    return features


def _sources(draft: Draft, tables: Tables) -> list[Feature]:
    work, study = draft.work, draft.study
    model = (
        f"A model's draft, not a geologist's map: made by terrasift {version('terrasift')} from "
        f"the terrain of {study.features.name} and the labels in {listing(draft.labels.files)}."
    )
    files = {row.file_name for layer in layers.LAYERS for row in work[layer]}
    ours: dict[str, dict[str, str]] = {
        **{name: {"Source": f"The mapper's file {name}, as it was given."} for name in files},
        gems.MAPPER_SOURCE: {"Source": "Drawn or written by the mapper."},
        MODEL_SOURCE: {"Source": model, "Notes": f"{headline(draft)} {against_nearest(draft)}"},
    }
    named = _values(tables, (layers.SOURCE, "DescriptionSourceID", "DefinitionSourceID"))
    # GeMS parts several sources in one field with a bar.
    used = {key.strip() for keys in named for key in keys.split("|")} - {""}
    entries, features = entries_of(work, layers.SOURCES), []
    keys = used | _added_keys(work, layers.SOURCES, ours)
    for key in sorted(keys, key=lambda key: (key != MODEL_SOURCE, key)):
        fields = dict(ours.get(key, {"Source": TO_BE_WRITTEN}))
        if study.features.synthetic:
            fields["Source"] = f"{SYNTHETIC} {fields['Source']}"
        said = entries.get(key, {})
        fields = {"Source": fields["Source"]} | filled(fields | said)
        features.append(Feature(fields | {"DataSources_ID": key}))
    return features


def _by_hand(work: Work, table: Layout) -> list[Row]:
    return [row for row in work[table] if row.is_hand_work]


def _added_keys(work: Work, table: Layout, ours: Iterable[str]) -> set[str]:
    return {key_of(table, row) for row in _by_hand(work, table)} - {"", *ours}


def _values(tables: Tables, names: Iterable[str]) -> set[str]:
    rows = [each.fields for features in tables.values() for each in features]
    return {str(row[name]) for name in names for row in rows if name in row}


def _row(table: Layout, prefix: str, key: str, fields: Mapping[str, Any]) -> Feature:
    return Feature(filled(fields) | {gems.id_field(table): f"{prefix}-{digest(key)[:8]}"})
