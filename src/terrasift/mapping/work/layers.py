"""The layers of mapping.gpkg. Fields have the names that GeMS gives them, where it has any."""

from terrasift.pages.gis.database import Layout

# What a mapper says who cannot tell. Such a point is not asked about again, and the ground under
# such a polygon is drafted afresh.
DONT_KNOW = "?"
# A line of this Type takes back the earlier lines that it lies along.
ERASED = "erased"
UNIT, SOURCE = "Unit", "DataSourceID"
# What a row stands in for: an earlier line's course as WKT, or the text of an earlier note.
REPLACES = "replaces"
# A polygon that only moves an edge joins its neighbour of the same unit, and has no outline.
IS_RESHAPE = "is_reshape"
# A crater's apron reaches so far beyond its rim, and is of its own unit unless it has another.
DIAMETER, APRON, APRON_UNIT = "diameter_km", "apron_km", "apron_unit"
MERGED_INTO, ORDER = "merged_into", "legend_order"


def texts(*names: str) -> dict[str, str]:
    """Fields of text."""
    return dict.fromkeys(names, "TEXT")


POLYGON_FIELDS = texts("IdentityConfidence", "Label", "Symbol", SOURCE, "Notes")
LINE_FIELDS = {
    **texts("Type", "IsConcealed"),
    "LocationConfidenceMeters": "FLOAT",
    **texts("ExistenceConfidence"),
    **POLYGON_FIELDS,
}
UNIT_FIELDS = texts(
    *("Name", "FullName", "Age", "Description", "HierarchyKey", "ParagraphStyle", "Label"),
    *("Symbol", "AreaFillRGB", "AreaFillPatternDescription", "DescriptionSourceID"),
    *("GeoMaterial", "GeoMaterialConfidence"),
)

POINTS = Layout("points", "POINT", texts(UNIT, "Notes"))
STROKES = Layout("strokes", "MULTILINESTRING", texts(UNIT, "Notes"))
POLYGONS = Layout(
    "polygons",
    "MULTIPOLYGON",
    {UNIT: "TEXT", **POLYGON_FIELDS, IS_RESHAPE: "BOOLEAN", REPLACES: "TEXT"},
)
LINES = Layout("lines", "MULTILINESTRING", LINE_FIELDS | texts(REPLACES))
CRATERS = Layout(
    "craters",
    "POINT",
    {UNIT: "TEXT", DIAMETER: "DOUBLE", APRON: "DOUBLE", **texts(APRON_UNIT, "Notes")},
)
NOTES = Layout("polygon_notes", "POINT", POLYGON_FIELDS | texts(REPLACES))
BOUNDARY = Layout("boundary", "MULTIPOLYGON", texts("Notes"))
UNITS = Layout("units", "", {UNIT: "TEXT", **UNIT_FIELDS, MERGED_INTO: "TEXT", ORDER: "MEDIUMINT"})
SOURCES = Layout("sources", "", texts("DataSources_ID", "Source", "Notes", "URL"))
GLOSSARY = Layout("glossary", "", texts("Term", "Definition", "DefinitionSourceID"))

LABELS = (POINTS, STROKES, POLYGONS)
LAYERS = (*LABELS, LINES, CRATERS, NOTES, BOUNDARY, UNITS, SOURCES, GLOSSARY)
# The field that says what a row of a table is about.
KEYS = {UNITS.name: UNIT, SOURCES.name: "DataSources_ID", GLOSSARY.name: "Term"}
