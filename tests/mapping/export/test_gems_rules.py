"""The check of GeMS passes a map that was built to the schema, and each of its rules can fail."""

import shutil
import sqlite3
from contextlib import closing

import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio
import pytest
from gems_rules import CONTACTS, GEOMATERIALS, POLYGONS, UNITS, broken_rules, left_to_the_mapper
from shapely import LineString, MultiLineString, Polygon, box

HALVES = [box(0, 0, 1, 2), box(1, 0, 2, 2)]
RIM = LineString([(0, 0), (2, 0), (2, 2), (0, 2), (0, 0)])
CONTACT = LineString([(1, 0), (1, 0.7), (1, 2)])
DRAWN = {"Label": None, "Symbol": None, "DataSourceID": "DAS1", "IdentityConfidence": "certain"}
LINES = DRAWN | {
    "Type": "contact",
    "IsConcealed": "N",
    "LocationConfidenceMeters": np.float32(50),
    "ExistenceConfidence": "certain",
}


def write(path, name, columns, shapes=None, crs="IAU_2015:49900"):
    count = len(shapes) if shapes else 2
    ids = {f"{name}_ID": [f"{name}{row}" for row in range(count)]}
    rows = pd.DataFrame(columns if name == "GeoMaterialDict" else ids | columns)
    rows = gpd.GeoDataFrame(rows, geometry=shapes, crs=crs) if shapes else rows
    pyogrio.write_dataframe(rows, path, name, layer_options={"SPATIAL_INDEX": "NO"})


def write_polygons(path, shapes):
    write(path, POLYGONS, DRAWN | {"MapUnit": ["Ap", "Hr"]}, shapes)


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    path = tmp_path_factory.mktemp("gems") / "map.gpkg"
    write_polygons(path, HALVES)
    write(path, CONTACTS, LINES, [RIM, CONTACT])
    write(path, "GeologicLines", LINES, [LineString([(0.2, 1), (1.8, 1)])])
    write(path, "MapUnitOverlayPolys", DRAWN | {"MapUnit": "Ap"}, [box(0, 0, 1, 1)])
    empty = ("FullName", "Description", "Label", "Symbol", "AreaFillPatternDescription")
    units = dict.fromkeys(empty) | {
        "MapUnit": ["Ap", "Hr"],
        "Name": ["Plains", "Ridged plains"],
        "Age": ["Amazonian", None],
        "HierarchyKey": ["01", "01-01"],
        "ParagraphStyle": "DMU Unit 1",
        "AreaFillRGB": "255,005,120",
        "DescriptionSourceID": "DAS1 | DAS2",
        "GeoMaterial": ["Lava flows", None],
        "GeoMaterialConfidence": ["Low", None],
    }
    write(path, UNITS, units)
    write(path, "DataSources", {"DataSources_ID": ["DAS1", "DAS2"], "Source": "This test"})
    terms = ["certain", "contact", "DMU Unit 1", "Low"]
    glossary = {"Term": terms, "Definition": "As is usual", "DefinitionSourceID": "DAS1"}
    write(path, "Glossary", glossary | {"Glossary_ID": list("abcd")})
    write(path, "GeoMaterialDict", pd.read_csv(GEOMATERIALS, dtype=str))
    return path


@pytest.fixture
def path(sound, tmp_path):
    return shutil.copy(sound, tmp_path)


def breaks(path, rule, words):
    return any(line.startswith(f"{rule} ") and words in line for line in broken_rules(path))


def test_a_sound_map_breaks_no_rule_and_leaves_the_mapper_their_words(sound):
    assert broken_rules(sound) == []
    assert left_to_the_mapper(sound) == [
        "FullName: Ap, Hr",
        "Age: Hr",
        "Description: Ap, Hr",
        "GeoMaterial: Hr",
        "GeoMaterialConfidence: Hr",
    ]


@pytest.mark.parametrize(
    ("rule", "words", "change"),
    [
        ("2.1", "GeoMaterialDict", "DELETE FROM gpkg_contents WHERE table_name LIKE 'GeoM%'"),
        ("2.2", "no field Label", f"ALTER TABLE {POLYGONS} RENAME Label TO Caption"),
        ("2.2", "IsConcealed", f"UPDATE {CONTACTS} SET IsConcealed = '0'"),
        ("2.2", "Meters", f"UPDATE {CONTACTS} SET LocationConfidenceMeters = -1"),
        ("2.2", "AreaFillRGB", f"UPDATE {UNITS} SET AreaFillRGB = '255,5,120'"),
        ("2.2", "Confidence", f"UPDATE {UNITS} SET GeoMaterialConfidence = 'certain'"),
        ("2.2", "longer", f"ALTER TABLE {POLYGONS} ADD Notes TEXT(3) DEFAULT 'four'"),
        ("2.4", "'ap'", f"UPDATE {POLYGONS} SET MapUnit = 'ap'"),
        ("2.5", "'Ap'", f"UPDATE {UNITS} SET MapUnit = 'Ap'"),
        ("2.6", "DMU unit 1", f"UPDATE {UNITS} SET ParagraphStyle = 'DMU unit 1'"),
        ("2.7", "contact", "UPDATE Glossary SET Term = 'contact'"),
        ("2.8", "DAS3", f"UPDATE {POLYGONS} SET DataSourceID = 'DAS1|DAS3'"),
        ("2.9", "DAS1", "UPDATE DataSources SET DataSources_ID = 'DAS1'"),
        ("3.1", "no field Type", "ALTER TABLE GeologicLines RENAME Type TO Kind"),
        ("3.3", "Name", f"UPDATE {UNITS} SET Name = NULL"),
        ("3.3", "DescriptionSourceID", f"UPDATE {UNITS} SET DescriptionSourceID = NULL"),
        ("3.4", "scarp", "UPDATE GeologicLines SET Type = 'scarp'"),
        ("3.5", "Low", f"UPDATE {UNITS} SET GeoMaterialConfidence = NULL"),
        ("3.6", "DAS3", "UPDATE GeologicLines SET DataSourceID = 'DAS3'"),
        ("3.7", "DAS2", f"UPDATE {UNITS} SET DescriptionSourceID = 'DAS1'"),
        ("3.8", "Nc", "UPDATE MapUnitOverlayPolys SET MapUnit = 'Nc'"),
        ("3.9", "Hr", f"UPDATE {POLYGONS} SET MapUnit = 'Ap'"),
        ("3.10", "repeats", f"UPDATE {UNITS} SET HierarchyKey = '01'"),
        ("3.10", "not numbers", f"UPDATE {UNITS} SET HierarchyKey = 'a' || fid"),
        ("3.10", "delimiters", f"UPDATE {UNITS} SET HierarchyKey = '1.1-' || fid"),
        ("3.10", "lengths", f"UPDATE {UNITS} SET HierarchyKey = 8 + fid"),
        ("3.11", "Loess", "DELETE FROM GeoMaterialDict WHERE GeoMaterial = 'Loess'"),
        ("3.11", "differs", "UPDATE GeoMaterialDict SET Definition = 'Rock' WHERE fid = 1"),
        ("3.11", "Regolith", f"UPDATE {UNITS} SET GeoMaterial = 'Regolith'"),
        ("3.12", "DAS1", "UPDATE GeologicLines SET GeologicLines_ID = 'DAS1'"),
        ("3.13", "empty", f"UPDATE {POLYGONS} SET Label = ''"),
        ("3.13", "empty", f"UPDATE {POLYGONS} SET Label = '<Null>'"),
        ("3.13", "space", f"UPDATE {POLYGONS} SET Label = 'Ap '"),
    ],
)
def test_each_rule_of_the_tables_can_fail(path, rule, words, change):
    with closing(sqlite3.connect(path)) as file, file:
        file.execute(change)
    assert breaks(path, rule, words)


@pytest.mark.parametrize(
    ("words", "east"),
    [
        ("overlaps", box(0.999, 0, 2, 2)),
        ("gaps", HALVES[1].difference(box(1, 1, 1.001, 1.5))),
        ("invalid", Polygon([(1, 0), (2, 2), (2, 0), (1, 2)])),
    ],
)
def test_polygons_must_tile_the_map(path, words, east):
    write_polygons(path, [HALVES[0], east])
    assert breaks(path, "2.3", words)


@pytest.mark.parametrize(
    ("rule", "words", "lines"),
    [
        ("2.3", "does not cover", [CONTACT]),
        ("2.3", "does not cover", [RIM, LineString([(1, 0), (1, 1.999)])]),
        ("3.2", "overlaps", [RIM, CONTACT, LineString([(1, 0.2), (1, 0.4)])]),
        ("3.2", "themselves", [RIM, CONTACT, LineString([(0, 0), (1, 1), (1, 0), (0, 1)])]),
        ("3.2", "several parts", [MultiLineString([RIM, CONTACT])]),
    ],
)
def test_lines_must_follow_every_edge_once(path, rule, words, lines):
    write(path, CONTACTS, LINES, lines)
    assert breaks(path, rule, words)


def test_a_double_and_a_second_coordinate_system_are_found(path):
    doubled = LINES | {"LocationConfidenceMeters": 50.0}
    write(path, CONTACTS, doubled, [RIM, CONTACT], crs="IAU_2015:30100")
    assert breaks(path, "2.2", "not FLOAT")
    assert breaks(path, "2.1", "coordinate system")
