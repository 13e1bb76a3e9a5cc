"""draft.gpkg, in the GeMS schema of the USGS (Techniques and Methods 11-B10)."""

from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pyogrio
import shapely

from terrasift.inputs.maps.drafted import DRAFTED_AS, MODEL_SOURCE, UNASSIGNED
from terrasift.inputs.maps.unit import Unit
from terrasift.mapping.draft.record import CONTACT, MAP_BOUNDARY, SOURCE_BOUNDARY, SURE, Draft
from terrasift.mapping.draft.words import against_nearest, headline
from terrasift.mapping.labels.answers import ANSWER, ASKED
from terrasift.pages.figures.palette import channels
from terrasift.pages.folder import SYNTHETIC, qgis_style
from terrasift.pages.gis.geopackage import GeoPackage
from terrasift.pages.text.formats import percent
from terrasift.study.saved_ground import body_of_study

NO_UNIT = Unit(UNASSIGNED, "Ground unlike every label", "#ffffff")
CERTAIN, QUESTIONABLE, PARAGRAPH = "certain", "questionable", "DMU unit 1"
# GeMS has no empty distances.
UNKNOWN_M = -9.0
# The symbol of each kind of line, by its FGDC number if it has one, and how it is drawn.
LINES = {
    "01.01.01": ("Contact", "solid", 0.26),
    "01.01.03": ("Contact, approximate", "dash", 0.26),
    "01.01.04": ("Contact, approximate and questionable", "dash", 0.14),
    "31.08": ("Map boundary", "solid", 0.5),
    "dotted": ("Edge of a polygon, within one unit", "dot", 0.14),
}
GLOSSARY = {
    CONTACT: "A boundary between two map units. Where the model drew it, LocationConfidenceMeters "
    "is how far the line is from ground that is certain on each side.",
    SOURCE_BOUNDARY: "The edge of one of the mapper's polygons, with the same unit on both sides.",
    MAP_BOUNDARY: "The edge of the map, of a gap in its DEM, or of its range of longitudes.",
    CERTAIN: f"Drawn by the mapper, or given a probability of at least {percent(SURE)} by the "
    "model. A contact is certain if such ground lies on both its sides. The model's have not been "
    "checked by a geologist.",
    QUESTIONABLE: f"Given a probability of under {percent(SURE)} by the model.",
    PARAGRAPH: "A map unit, at the first level of the description.",
}


def units_by_id(draft: Draft) -> list[Unit]:
    """By id."""
    return [NO_UNIT, *draft.labels.units]


def map_unit_polys(draft: Draft) -> pd.DataFrame:
    """The attributes of the polygons."""
    polygons = draft.polygons
    names = np.array([unit.symbol for unit in units_by_id(draft)], dtype=object)[polygons["id"]]
    probability = polygons["probability"].round(2)
    is_certain, is_drawn = probability >= SURE, polygons["feature"] >= 0
    return pd.DataFrame(
        {
            "MapUnit": names,
            "probability": probability,
            "IdentityConfidence": np.where(is_certain, CERTAIN, QUESTIONABLE),
            "Label": np.where(polygons["id"] == 0, "", np.where(is_certain, names, names + "?")),
            "Symbol": names,
            "DataSourceID": _source_ids(draft, polygons["feature"]),
            "Notes": "",
            "area_km2": [float(f"{km2:.6g}") for km2 in polygons["area_km2"]],
            DRAFTED_AS: np.where(is_drawn, "", names),
            "MapUnitPolys_ID": _keys("MUP", len(polygons)),
        }
    )


def write_draft_layers(draft: Draft, path: Path) -> None:
    """The map, its tables and the questions, each with its style for QGIS."""
    features, questions = draft.study.features, draft.questions
    # The shapes have the study's longitudes already, and moving them would round their vertices.
    crs, west = body_of_study(draft.study).crs(), features.dem.west
    exact, framed = (GeoPackage(path, crs, each, features.synthetic) for each in (None, west))
    exact.add("MapUnitPolys", "Polygon", map_unit_polys(draft), draft.polygons["geometry"].values)
    exact.add(
        "ContactsAndFaults", "LineString", _contacts(draft), draft.contacts["geometry"].values
    )
    asked = (
        questions[ASKED].assign(**{ANSWER: ""}).astype({"likeliest": "string", ANSWER: "string"})
    )
    framed.add("label_next", "Point", asked, shapely.points(questions[["lon", "lat"]].to_numpy()))
    tables = {
        "DescriptionOfMapUnits": _descriptions(draft),
        "DataSources": _sources(draft),
        "Glossary": _glossary(draft),
    }
    for name, table in tables.items():
        pyogrio.write_dataframe(table, path, name, "GPKG")
    fills = [
        {"value": u.symbol, "label": f"{u.symbol} {u.description}".strip(), "colour": u.colour}
        for u in units_by_id(draft)
    ]
    lines = [
        {"value": symbol, "label": label, "style": style, "width": width}
        for symbol, (label, style, width) in LINES.items()
    ]
    exact.add_styles(
        {
            "MapUnitPolys": qgis_style("polygons.qml", fills, "MapUnit"),
            "ContactsAndFaults": qgis_style("lines.qml", lines, "Symbol"),
            "label_next": qgis_style("numbered-points.qml", [], "rank"),
        }
    )


def line_symbols(draft: Draft) -> np.ndarray:
    """Each line's place in ``LINES``."""
    lines = draft.contacts
    kinds = [lines["kind"] == MAP_BOUNDARY, lines["kind"] == SOURCE_BOUNDARY]
    return np.select([*kinds, lines["is_located"], lines["is_certain"]], [3, 4, 0, 1], 2)


def _contacts(draft: Draft) -> pd.DataFrame:
    lines = draft.contacts
    confidence = np.where(lines["is_certain"], CERTAIN, QUESTIONABLE)
    return pd.DataFrame(
        {
            "Type": lines["kind"],
            "IsConcealed": "N",
            "LocationConfidenceMeters": [
                float(f"{metres:.2g}") for metres in lines["leeway_m"].fillna(UNKNOWN_M)
            ],
            "ExistenceConfidence": confidence,
            "IdentityConfidence": confidence,
            "Label": "",
            "Symbol": np.array(list(LINES))[line_symbols(draft)],
            "DataSourceID": _source_ids(draft, lines["feature"]),
            "Notes": "",
            "ContactsAndFaults_ID": _keys("CAF", len(lines)),
        }
    )


def _descriptions(draft: Draft) -> pd.DataFrame:
    texts = [*draft.descriptions, "No label has terrain like this, so it was given no unit."]
    ids = [*range(1, len(texts)), 0]
    rows = [
        (unit := units_by_id(draft)[n], text, unit.description or unit.symbol)
        for n, text in zip(ids, texts, strict=True)
        if (draft.polygons["id"] == n).any()
    ]
    units, texts, names = map(list, zip(*rows, strict=True))
    symbols = [unit.symbol for unit in units]
    return pd.DataFrame(
        {
            "MapUnit": symbols,
            "Name": names,
            "FullName": names,
            "Age": "",
            "Description": texts,
            "HierarchyKey": [f"{n + 1:03}" for n in range(len(rows))],
            "ParagraphStyle": PARAGRAPH,
            "Label": symbols,
            "Symbol": symbols,
            "AreaFillRGB": ["{:03},{:03},{:03}".format(*channels(u.colour)) for u in units],
            "AreaFillPatternDescription": "",
            "DescriptionSourceID": MODEL_SOURCE,
            "GeoMaterial": "",
            "GeoMaterialConfidence": "",
            "DescriptionOfMapUnits_ID": _keys("DMU", len(rows)),
        }
    )


def _sources(draft: Draft) -> pd.DataFrame:
    """The model, and each file that polygons were taken from. GeMS lists no unused source."""
    files, study = draft.labels.files, draft.study
    model = (
        f"A model's draft, not a geologist's map: made by terrasift {version('terrasift')} from "
        f"the terrain of {study.features.name} and the labels in "
        f"{', '.join(path.name for path in files)}."
    )
    rows = [(model[:500], f"{headline(draft)} {against_nearest(draft)}".strip(), MODEL_SOURCE)]
    rows += [
        (f"The mapper's polygons in {path.name}, as drawn.", "", key)
        for path, key in zip(files, _keys("DAS", len(files)), strict=True)
        if key in _source_ids(draft, draft.polygons["feature"])
    ]
    table = pd.DataFrame(rows, columns=["Source", "Notes", "DataSources_ID"])
    table.insert(2, "URL", "")
    if study.features.synthetic:
        table["Source"] = f"{SYNTHETIC} " + table["Source"]
    return table


def _glossary(draft: Draft) -> pd.DataFrame:
    """Of the terms that are used, and no others."""
    lines, polygons = _contacts(draft), map_unit_polys(draft)
    used = {
        PARAGRAPH,
        *lines["Type"],
        *lines["IdentityConfidence"],
        *polygons["IdentityConfidence"],
    }
    terms = [term for term in GLOSSARY if term in used]
    return pd.DataFrame(
        {
            "Term": terms,
            "Definition": [GLOSSARY[term] for term in terms],
            "DefinitionSourceID": MODEL_SOURCE,
            "Glossary_ID": _keys("GLO", len(terms)),
        }
    )


def _source_ids(draft: Draft, features: pd.Series) -> np.ndarray:
    keys = np.array([*_keys("DAS", len(draft.labels.files)), MODEL_SOURCE], dtype=object)
    return keys[np.append(draft.labels.features["file"], -1)[features]]


def _keys(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{n + 1}" for n in range(count)]
