"""The rules of GeMS levels 1 to 3, as a check of a GeoPackage that shares no code with terrasift.

They are from USGS Techniques and Methods 11-B10, and numbered as in the USGS validator's report.
Level 1 asks for a sound map, and its topology is that of 2.3. Metadata are not checked.
"""

import csv
import re
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyogrio
import shapely

GEOMATERIALS = Path(__file__).parents[1] / "resources" / "geomaterials.csv"
UNITS, POLYGONS, CONTACTS = "DescriptionOfMapUnits", "MapUnitPolys", "ContactsAndFaults"
DICTIONARY = "GeoMaterialDict"
REQUIRED = (POLYGONS, CONTACTS, UNITS, "DataSources", "Glossary", DICTIONARY)

# A field that ends in ! may hold no null.
DRAWN = "Label Symbol DataSourceID!"
SURE = "LocationConfidenceMeters! ExistenceConfidence! IdentityConfidence!"
PLACED = "Type! Label Symbol LocationConfidenceMeters! PlotAtScale! StationsID LocationSourceID!"
FIELDS = {
    POLYGONS: f"MapUnit! IdentityConfidence! {DRAWN}",
    CONTACTS: f"Type! IsConcealed! {SURE} {DRAWN}",
    UNITS: "MapUnit Name! FullName Age Description HierarchyKey! ParagraphStyle! Label Symbol "
    "AreaFillRGB AreaFillPatternDescription DescriptionSourceID GeoMaterial GeoMaterialConfidence",
    "DataSources": "Source!",
    "Glossary": "Term! Definition! DefinitionSourceID!",
    DICTIONARY: "HierarchyKey! GeoMaterial! IndentedName! Definition!",
    "GeologicLines": f"Type! IsConcealed! {SURE} {DRAWN}",
    "CartographicLines": f"Type! {DRAWN}",
    "IsoValueLines": f"Type! Value! ValueConfidence! {DRAWN}",
    "MapUnitLines": f"MapUnit! IsConcealed! PlotAtScale! {SURE} {DRAWN}",
    "MapUnitPoints": f"MapUnit! PlotAtScale! {SURE} {DRAWN}",
    "MapUnitOverlayPolys": f"MapUnit! IdentityConfidence! {DRAWN}",
    "OverlayPolys": f"Type! IdentityConfidence! {DRAWN}",
    "DataSourcePolys": "DataSourceID!",
    "GenericPoints": f"{PLACED} MapUnit DataSourceID!",
    "OrientationPoints": f"{PLACED} MapUnit! Azimuth! Inclination! IdentityConfidence! "
    "OrientationConfidenceDegrees! OrientationSourceID!",
    "MiscellaneousMapInformation": "MapProperty MapPropertyValue",
}
SINGLE_PRECISION = {
    *("LocationConfidenceMeters", "PlotAtScale", "Value", "ValueConfidence"),
    *("Azimuth", "Inclination", "OrientationConfidenceDegrees"),
}
DEFINED_TERMS = {
    *("Type", "ExistenceConfidence", "IdentityConfidence", "ScientificConfidence"),
    *("ParagraphStyle", "GeoMaterialConfidence", "ErrorMeasure", "AgeUnits", "LocationMethod"),
}
MAPPERS_WORDS = ("FullName", "Age", "Description", "GeoMaterial", "GeoMaterialConfidence")
UNKNOWN = (-9, -99, -999)
# A GIS lets vertices differ by a millimetre. This is that, as a share of a map 1,000 km wide.
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Table:
    types: dict[str, str]
    rows: list[dict]
    srs: int | None

    def values(self, field):
        return [row[field] for row in self.rows if row.get(field) is not None]


def broken_rules(path):
    """A sentence for each breach, which begins with the number of its rule."""
    tables = _read(path)
    if missing := [name for name in REQUIRED if name not in tables]:
        return [f"2.1 {name} is missing" for name in missing]
    checks = (_fields, _values, _units, _terms, _sources, _keys, _materials, _ids, _strings)
    broken = [breach for check in checks for breach in check(tables)]
    return [*broken, *_topology(path, tables)]


def left_to_the_mapper(path):
    """The fields of the units that only a geologist can fill, as ``Age: Ap, Hr``."""
    units = [row for row in _read(path)[UNITS].rows if row["MapUnit"]]
    rocks = [row for row in units if row["GeoMaterial"] != "Unmapped area"]
    empty = {name: [row["MapUnit"] for row in rocks if not row[name]] for name in MAPPERS_WORDS}
    return [f"{name}: {', '.join(symbols)}" for name, symbols in empty.items() if symbols]


def _read(path):
    tables = {}
    with closing(sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True)) as file:
        file.row_factory = sqlite3.Row
        listed = file.execute(
            "SELECT table_name, srs_id FROM gpkg_contents "
            "WHERE data_type IN ('features', 'attributes') AND table_name != 'layer_styles'"
        )
        for name, srs in listed.fetchall():
            columns = file.execute(f'PRAGMA table_info("{name}")')
            types = {column["name"]: column["type"].upper() for column in columns}
            rows = [dict(row) for row in file.execute(f'SELECT * FROM "{name}"')]
            tables[name] = Table(types, rows, srs)
    return tables


def _rule(name, if_required, otherwise):
    return if_required if name in REQUIRED else otherwise


def _some(values):
    return ", ".join(sorted(map(repr, values))[:5])


def _repeated(values):
    return [value for value, count in Counter(values).items() if count > 1]


def _fields(tables):
    for name in (name for name in FIELDS if name in tables):
        table = tables[name]
        rule = _rule(name, "2.2", "3.1")
        own_id = [] if name == DICTIONARY else [f"{name}_ID!"]
        for entry in [*FIELDS[name].split(), *own_id]:
            field = entry.removesuffix("!")
            if field not in table.types:
                yield f"{rule} {name} has no field {field}"
                continue
            kind = "FLOAT" if field in SINGLE_PRECISION else "TEXT"
            if not table.types[field].startswith(kind):
                yield f"{rule} {name}.{field} is {table.types[field]}, not {kind}"
            if entry.endswith("!") and len(table.values(field)) < len(table.rows):
                yield f"3.3 {name}.{field} has a null"
        # The schema only suggests lengths, but a GIS cuts a value to the one that is declared.
        for field, kind in table.types.items():
            longest = max((len(str(value)) for value in table.values(field)), default=0)
            if (length := re.fullmatch(r"TEXT\((\d+)\)", kind)) and longest > int(length[1]):
                yield f"{rule} {name}.{field} has a value longer than its {kind}"


def _values(tables):
    is_valid = {
        "IsConcealed": lambda value: value in ("Y", "N"),
        "LocationConfidenceMeters": lambda value: value in UNKNOWN or float(value) > 0,
        "GeoMaterialConfidence": lambda value: value in ("High", "Medium", "Low"),
        "AreaFillRGB": lambda value: re.fullmatch(
            r"(([01]\d\d|2[0-4]\d|25[0-5]),){3}", f"{value},"
        ),
    }
    for name, table in tables.items():
        for field, holds in is_valid.items():
            if bad := {value for value in table.values(field) if not holds(value)}:
                yield f"{_rule(name, '2.2', '3.1')} {name}.{field} may not be {_some(bad)}"
    if any(row.get("MapUnit") and not row.get("DescriptionSourceID") for row in tables[UNITS].rows):
        yield f"3.3 {UNITS}.DescriptionSourceID has a null"


def _references(tables, defined, uses, rules):
    """What is used is defined, what is defined is used, and nothing is defined twice."""
    home, key = defined
    in_required, elsewhere, twice, spare = rules
    entries = tables[home].values(key)
    for name, field, values in uses:
        if missing := set(values) - set(entries):
            rule = _rule(name, in_required, elsewhere)
            yield f"{rule} {name}.{field}: {home} lacks {_some(missing)}"
    if repeated := _repeated(entries):
        yield f"{twice} {home} repeats {_some(repeated)}"
    if unused := set(entries) - {value for *_, values in uses for value in values}:
        yield f"{spare} {home} has the unused {_some(unused)}"


def _uses(tables, is_reference):
    return [
        (name, field, table.values(field))
        for name, table in tables.items()
        for field in filter(is_reference, table.types)
    ]


def _units(tables):
    uses = _uses(tables, lambda field: field.lower() == "mapunit")
    uses = [use for use in uses if use[0] != UNITS]
    return _references(tables, (UNITS, "MapUnit"), uses, ("2.4", "3.8", "2.5", "3.9"))


def _terms(tables):
    uses = _uses(tables, DEFINED_TERMS.__contains__)
    return _references(tables, ("Glossary", "Term"), uses, ("2.6", "3.4", "2.7", "3.5"))


def _sources(tables):
    uses = [
        (name, field, [source.strip() for value in values for source in str(value).split("|")])
        for name, field, values in _uses(tables, lambda field: field.lower().endswith("sourceid"))
    ]
    defined = ("DataSources", "DataSources_ID")
    return _references(tables, defined, uses, ("2.8", "3.6", "2.9", "3.7"))


def _keys(tables):
    keys = list(map(str, tables[UNITS].values("HierarchyKey")))
    if repeated := _repeated(keys):
        yield f"3.10 HierarchyKey repeats {_some(repeated)}"
    if bad := [key for key in keys if not re.fullmatch(r"\d+([-.]\d+)*", key)]:
        yield f"3.10 HierarchyKey is not numbers joined by dashes: {_some(bad)}"
    if len(set(re.findall(r"\D", "".join(keys)))) > 1:
        yield "3.10 HierarchyKey has several delimiters"
    if len({len(number) for key in keys for number in re.findall(r"\d+", key)}) > 1:
        yield "3.10 HierarchyKey has numbers of different lengths"


def _materials(tables):
    with GEOMATERIALS.open(encoding="utf-8") as file:
        standard = {(row["GeoMaterial"], row["Definition"]) for row in csv.DictReader(file)}
    given = {(row.get("GeoMaterial"), row.get("Definition")) for row in tables[DICTIONARY].rows}
    if differing := {name for name, _ in given ^ standard}:
        yield f"3.11 {DICTIONARY} differs from the standard in {_some(differing)}"
    for name, _, values in _uses(tables, "GeoMaterial".__eq__):
        if unknown := set(values) - {material for material, _ in standard}:
            yield f"3.11 {name}.GeoMaterial may not be {_some(unknown)}"


def _ids(tables):
    ids = [value for name, table in tables.items() for value in table.values(f"{name}_ID")]
    if repeated := _repeated(ids):
        yield f"3.12 the _ID fields repeat {_some(repeated)}"


def _strings(tables):
    for name, field, values in _uses(tables, lambda field: True):
        texts = {value for value in values if isinstance(value, str)}
        if any(text.strip().lower() in ("", "<null>") for text in texts):
            yield f"3.13 {name}.{field} has empty text in place of a null"
        elif any(text != text.strip() for text in texts):
            yield f"3.13 {name}.{field} has text that begins or ends with a space"


def _topology(path, tables):
    if tables[POLYGONS].srs != tables[CONTACTS].srs or tables[POLYGONS].srs in (None, 0, -1):
        yield f"2.1 {POLYGONS} and {CONTACTS} do not share a coordinate system"
    shapes = {}
    for name, dimensions in ((POLYGONS, 2), (CONTACTS, 1)):
        found = pyogrio.read_dataframe(path, layer=name, columns=[]).geometry.to_numpy()
        is_sound = shapely.is_valid(found) & ~shapely.is_empty(found)
        if not (len(found) and all(is_sound & (shapely.get_dimensions(found) == dimensions))):
            yield f"2.3 {name} has a shape that is missing, invalid or of another kind"
            return
        if any(shapely.get_num_geometries(found) > 1):
            yield f"3.2 {name} has a feature of several parts"
        shapes[name] = found
    polygons, lines = shapes[POLYGONS], shapes[CONTACTS]
    west, south, east, north = shapely.total_bounds(polygons)
    tolerance = TOLERANCE * max(east - west, north - south)
    if overlaps := sum(_is_wider(_shared(polygons, "T********"), tolerance)):
        yield f"2.3 {POLYGONS} has {overlaps} overlaps"
    if gaps := sum(_is_wider(_holes(polygons), tolerance)):
        yield f"2.3 {POLYGONS} has {gaps} gaps"
    if bare := _uncovered(polygons, lines, tolerance):
        yield f"2.3 {CONTACTS} does not cover the edge of {POLYGONS} at {bare}"
    if overlaps := sum(shapely.length(_shared(lines, "1********")) > tolerance):
        yield f"3.2 {CONTACTS} has {overlaps} overlaps"
    if tangled := sum(~shapely.is_simple(lines)):
        yield f"3.2 {CONTACTS} has {tangled} lines that cross or overlap themselves"


def _shared(shapes, pattern):
    first, second = shapely.STRtree(shapes).query(shapes, predicate="intersects")
    ones, others = shapes[first[first < second]], shapes[second[first < second]]
    related = shapely.relate_pattern(ones, others, pattern)
    return shapely.intersection(ones[related], others[related])


def _holes(polygons):
    parts = shapely.get_parts(shapely.union_all(polygons))
    return np.array([shapely.Polygon(ring) for part in parts for ring in part.interiors], object)


def _is_wider(areas, tolerance):
    return 2 * shapely.area(areas) > tolerance * shapely.length(areas)


def _segments(lines):
    xy, line = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    return np.stack([xy[:-1], xy[1:]], axis=1)[line[:-1] == line[1:]]


def _uncovered(polygons, lines, tolerance):
    """A point on a polygon's edge that no line follows, if there is one."""
    edges = shapely.linestrings(_segments(shapely.boundary(polygons)))
    drawn = shapely.linestrings(_segments(lines))
    known = {*shapely.to_wkb(drawn), *shapely.to_wkb(shapely.reverse(drawn))}
    tree = shapely.STRtree(drawn)
    for edge in edges[[wkb not in known for wkb in shapely.to_wkb(edges)]]:
        near = drawn[tree.query(edge, predicate="dwithin", distance=tolerance)]
        rest = edge.difference(shapely.union_all(shapely.buffer(near, tolerance)))
        if rest.length > tolerance:
            return rest.representative_point().coords[0]
    return None
