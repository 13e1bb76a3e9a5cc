"""A draft's polygons, lines and questions as features, with all that the mapper said of them."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely

from terrasift.ground.outlines.longitudes import from_west
from terrasift.inputs.maps.drafted import DRAFTED_AS, MODEL_SOURCE
from terrasift.mapping.draft.contacts import LOCATED
from terrasift.mapping.draft.record import (
    DATA_BOUNDARY,
    MAP_BOUNDARY,
    SOURCE_BOUNDARY,
    SURE,
    Draft,
)
from terrasift.mapping.export import gems_schema as gems
from terrasift.mapping.export.gems_schema import CERTAIN, MAP_UNIT, QUESTIONABLE, UNKNOWN_M
from terrasift.mapping.labels.drawn import Drawn, first_holder
from terrasift.mapping.labels.lines import is_concealed, parts_units, type_of
from terrasift.mapping.labels.record import UNMAPPED_ID
from terrasift.mapping.work.answers import ASKED
from terrasift.mapping.work.layers import IS_RESHAPE, NOTES, REPLACES, SOURCE, UNIT
from terrasift.mapping.work.rows import Row, shape_digest
from terrasift.pages.gis.database import Feature, Layout

# Numbers of the FGDC's standard symbols, where it has one.
BOUNDARY_SYMBOLS = {MAP_BOUNDARY: "31.08", DATA_BOUNDARY: "31.08", SOURCE_BOUNDARY: "dotted"}
CONTACT_SYMBOLS, FAULT_SYMBOLS = "01.01", "02.01"
ACCURATE, APPROXIMATE, CONCEALED = 1, 3, 7
PREFIXES = {gems.POLYGONS.name: "MUP", gems.CONTACTS.name: "CAF", gems.OTHER_LINES.name: "GEL"}


def polygon_features(draft: Draft) -> list[Feature]:
    """In the order of ``draft.polygons``."""
    units, features = draft.units_by_id, []
    for polygon, rows in zip(draft.polygons.itertuples(), _rows_by_polygon(draft), strict=True):
        name, probability = units[polygon.id].symbol, round(float(polygon.probability), 2)
        drawn_by = draft.labels.rows[polygon.feature] if polygon.feature >= 0 else None
        said = _said_of_polygon(rows)
        is_certain = probability >= SURE or polygon.id == UNMAPPED_ID
        confidence = said.get("IdentityConfidence", CERTAIN if is_certain else QUESTIONABLE)
        query = "?" if confidence == QUESTIONABLE else ""
        drafted = {
            "IdentityConfidence": confidence,
            "Label": name + query if polygon.id > 0 else "",
            "Symbol": name,
            SOURCE: source_of(drawn_by),
        }
        computed = {
            MAP_UNIT: name,
            "probability": probability,
            "area_km2": float(f"{polygon.area_km2:.6g}"),
            DRAFTED_AS: "" if drawn_by else name,
        }
        features.append(_feature(gems.POLYGONS, drafted | said | computed, polygon.geometry))
    return features


def contact_features(draft: Draft) -> list[Feature]:
    """The mapper's contacts and faults, and the polygons' other edges."""
    features = _own_lines(draft, gems.CONTACTS)
    for line in draft.contacts.itertuples():
        confidence = CERTAIN if line.is_certain else QUESTIONABLE
        leeway_m = UNKNOWN_M if np.isnan(line.leeway_m) else float(f"{line.leeway_m:.2g}")
        fields = {
            "Type": line.kind,
            "IsConcealed": "N",
            "LocationConfidenceMeters": leeway_m,
            "ExistenceConfidence": confidence,
            "IdentityConfidence": confidence,
            SOURCE: source_of(draft.labels.rows[line.feature] if line.feature >= 0 else None),
        }
        fields["Symbol"] = _symbol(fields, line.is_located)
        features.append(_feature(gems.CONTACTS, fields, line.geometry))
    return features


def other_line_features(draft: Draft) -> list[Feature]:
    """Ridges, scarps and the like."""
    return _own_lines(draft, gems.OTHER_LINES)


def question_features(draft: Draft) -> list[Feature]:
    """The places to label next."""
    asked = draft.questions[ASKED]
    asked = asked.assign(lon=from_west(asked["lon"].to_numpy(), draft.study.features.dem.west))
    return [Feature(row, shapely.Point(row["lon"], row["lat"])) for row in asked.to_dict("records")]


def source_of(row: Row | None) -> str:
    """The source that a row names; else its file, or the mapper. With no row it is the model."""
    if row is None:
        return MODEL_SOURCE
    return row.text(SOURCE) or (gems.MAPPER_SOURCE if row.is_hand_work else row.file_name)


def filled(fields: Mapping[str, Any]) -> dict[str, Any]:
    """GeMS has null for no text, and no space round any."""
    trimmed = {n: value.strip() if isinstance(value, str) else value for n, value in fields.items()}
    return {name: value for name, value in trimmed.items() if value != ""}


def _feature(layer: Layout, fields: Mapping[str, Any], shape: shapely.Geometry) -> Feature:
    """Its id goes by its shape, so that it is the same in every draft that has it."""
    key = f"{PREFIXES[layer.name]}-{shape_digest(shape)[:12]}"
    return Feature(filled(fields) | {gems.id_field(layer): key}, shape)


def _rows_by_polygon(draft: Draft) -> list[list[Row]]:
    """The row that drew each, and the notes that lie in it."""
    rows = [[draft.labels.rows[n]] if n >= 0 else [] for n in draft.polygons["feature"]]
    notes = draft.work[NOTES]
    points = Drawn.of([note.shape for note in notes]).points
    if points:
        places = shapely.points(from_west(points.lon, draft.study.features.dem.west), points.lat)
        holders = first_holder(draft.polygons["geometry"].to_numpy(), places)
        for note, holder in zip(points.rows[holders >= 0], holders[holders >= 0], strict=True):
            rows[holder].append(notes[note])
    return rows


def _said_of_polygon(rows: list[Row]) -> dict[str, Any]:
    """The later row wins in each field. Notes add up, but for those that a later one rewrote."""
    said: dict[str, Any] = {}
    notes: list[str] = []
    for row in sorted(rows, key=lambda row: row.precedence):
        said |= row.fields
        notes = [note for note in notes if note not in str(row.fields.get(REPLACES, ""))]
        if note := str(row.fields.get("Notes", "")).strip():
            notes.append(note)
    said["Notes"] = "; ".join(dict.fromkeys(notes))
    # A cleared label stays blank, but GeMS needs the other two.
    needed = {n: value for n, value in filled(said).items() if n in ("IdentityConfidence", SOURCE)}
    ours = (UNIT, IS_RESHAPE, REPLACES, "IdentityConfidence", SOURCE)
    return {name: value for name, value in said.items() if name not in ours} | needed


def _own_lines(draft: Draft, layer: Layout) -> list[Feature]:
    located_m = LOCATED * draft.study.parcels.size_km * 1000
    features = []
    for row in draft.lines:
        if parts_units(type_of(row)) != (layer is gems.CONTACTS):
            continue
        fields = {
            "ExistenceConfidence": CERTAIN,
            "IdentityConfidence": CERTAIN,
            **filled({name: value for name, value in row.fields.items() if name != REPLACES}),
            "Type": type_of(row),
            "IsConcealed": "Y" if is_concealed(row) else "N",
            SOURCE: source_of(row),
        }
        leeway_m = fields.get("LocationConfidenceMeters")
        leeway_m = leeway_m if isinstance(leeway_m, int | float) and leeway_m > 0 else UNKNOWN_M
        fields["LocationConfidenceMeters"] = float(leeway_m)
        if layer is gems.CONTACTS:
            fields.setdefault("Symbol", _symbol(fields, leeway_m <= located_m))
        features.append(_feature(layer, fields, row.shape))
    return features


def _symbol(fields: Mapping[str, Any], is_located: bool) -> str:
    if fields["Type"] in BOUNDARY_SYMBOLS:
        return BOUNDARY_SYMBOLS[fields["Type"]]
    family = FAULT_SYMBOLS if re.search("(?i)fault|thrust", fields["Type"]) else CONTACT_SYMBOLS
    number = ACCURATE if is_located else APPROXIMATE
    number = CONCEALED if fields["IsConcealed"] == "Y" else number
    is_queried = QUESTIONABLE in (fields["ExistenceConfidence"], fields["IdentityConfidence"])
    return f"{family}.{number + is_queried:02}"
