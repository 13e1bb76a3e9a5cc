"""The layers of draft.gpkg, in the GeMS schema of the USGS (Techniques and Methods 11-B10)."""

from terrasift.inputs.maps.drafted import DRAFTED_AS
from terrasift.mapping.work.answers import LIKELIEST
from terrasift.mapping.work.layers import LINE_FIELDS, POLYGON_FIELDS, UNIT, UNIT_FIELDS, texts
from terrasift.pages.gis.database import Layout

MAP_UNIT = "MapUnit"
CERTAIN, QUESTIONABLE, PARAGRAPH, HEADING = "certain", "questionable", "DMU Unit 1", "DMU Heading 1"
# The source of whatever was made by hand and names no other.
MAPPER_SOURCE = "mapper"
# GeMS has no empty distances.
UNKNOWN_M = -9.0
# A field that the table of units has only if the study has craters.
SUGGESTED_AGE = "SuggestedAge"

POLYGONS = Layout(
    "MapUnitPolys",
    "POLYGON",
    {
        MAP_UNIT: "TEXT",
        "probability": "REAL",
        **POLYGON_FIELDS,
        "area_km2": "REAL",
        **texts(DRAFTED_AS, "MapUnitPolys_ID"),
    },
)
CONTACTS = Layout("ContactsAndFaults", "LINESTRING", LINE_FIELDS | texts("ContactsAndFaults_ID"))
OTHER_LINES = Layout("GeologicLines", "LINESTRING", LINE_FIELDS | texts("GeologicLines_ID"))
ASKED = Layout(
    "label_next",
    "POINT",
    {
        "rank": "INTEGER",
        **dict.fromkeys(["lon", "lat"], "REAL"),
        LIKELIEST: "TEXT",
        "probability": "REAL",
        UNIT: "TEXT",
    },
)
UNITS = Layout(
    "DescriptionOfMapUnits", "", texts(MAP_UNIT, *UNIT_FIELDS, "DescriptionOfMapUnits_ID")
)
SOURCES = Layout("DataSources", "", texts("Source", "Notes", "URL", "DataSources_ID"))
GLOSSARY = Layout("Glossary", "", texts("Term", "Definition", "DefinitionSourceID", "Glossary_ID"))
MATERIALS = Layout(
    "GeoMaterialDict", "", texts("HierarchyKey", "GeoMaterial", "IndentedName", "Definition")
)
LAYERS = (POLYGONS, CONTACTS, OTHER_LINES, ASKED, UNITS, SOURCES, GLOSSARY, MATERIALS)
# What the model or terrasift works out, which no edit can change.
COMPUTED = ("probability", "area_km2", DRAFTED_AS, "rank", "lon", "lat", SUGGESTED_AGE)


def id_field(layer: Layout) -> str:
    """The field that GeMS gives every row of a layer."""
    return f"{layer.name}_ID"
