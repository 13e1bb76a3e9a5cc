"""A mapper's files of version 1, on the synthetic planet of version 3. They are never regenerated.

Every layer has a row. Each file also has an edit that no draft has yet seen, and the label files
that they remember are gone.
"""

import shutil
from pathlib import Path

import pytest
import shapely
from gems_rules import broken_rules
from gis import command, layer_of, polygon_at

STORED = Path(__file__).parent
UNITS_AT = {
    (20, 40): "plains",
    (-120, 20): "dunes",
    (75, -22.5): "plains",
    (-150, -60): "ice",
    (60, 60): "crater",
    (60, 70): "ejecta",
    (-90, -10): "lava",
    (-88.953, 11.361): "hills",
}


@pytest.fixture
def study(tmp_path):
    shutil.copytree(STORED / "v3/stored", tmp_path / "study")
    return shutil.copytree(STORED / "mapping_v1", tmp_path / "study", dirs_exist_ok=True)


def test_all_that_the_mapper_said_is_in_the_next_draft(study):
    command(study, "draft", ".", "--ask", 0)
    draft = study / "draft.gpkg"
    assert {place: polygon_at(draft, *place)["MapUnit"] for place in UNITS_AT} == UNITS_AT
    assert polygon_at(draft, 40, -40)["Notes"] == "Cratered."
    for place in (-150, -60), (150, 0):
        assert polygon_at(draft, *place)["IdentityConfidence"] == "questionable"
    assert layer_of(draft, "MapUnitPolys").total_bounds.tolist() == [-180, -80, 180, 80]

    lines = layer_of(draft, "ContactsAndFaults")
    fault = lines[(lines["Type"] == "fault") & (lines["DataSourceID"] == "survey")].union_all()
    assert fault.buffer(1e-9).covers(shapely.LineString([(10, -20), (30, -30)]))
    contact = lines[lines["Notes"] == "Sharp."].union_all()
    assert contact.buffer(1e-9).covers(shapely.LineString([(-60, 10), (-20, 15), (10, 8)]))

    hills = layer_of(draft, "DescriptionOfMapUnits").set_index("MapUnit").loc["hills"]
    assert (hills["Age"], hills["Description"]) == ("Noachian", "Old, cratered ground.")
    assert "A synthetic survey." in layer_of(draft, "DataSources")["Source"].tolist()
    assert "A break with offset." in layer_of(draft, "Glossary")["Definition"].tolist()
    assert broken_rules(draft) == []
