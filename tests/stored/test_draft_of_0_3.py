"""A draft of the synthetic planet of version 3, written by release 0.3.0 and then edited in place.

It is never regenerated.
"""

import shutil
from pathlib import Path

import shapely
from gems_rules import broken_rules
from gis import command, layer_of, polygon_at

STORED = Path(__file__).parent


def test_its_edits_and_answers_move_into_the_mappers_file(tmp_path):
    shutil.copytree(STORED / "v3/stored", study := tmp_path / "study")
    shutil.copytree(STORED / "v3_draft", study, dirs_exist_ok=True)
    before = layer_of(draft := study / "draft.gpkg", "MapUnitPolys")
    said = command(study, "draft", ".", "--labels", "synthetic_labels.csv", "--ask", 0)
    assert "any reshape" in said and (study / "draft-backups/draft-001.gpkg").is_file()
    polygons = layer_of(study / "mapping.gpkg", "polygons")
    by_hand = polygons[polygons["came_from"] == "draft"].set_index("Unit")
    assert sorted(by_hand.index) == ["dunes", "lava"]
    assert by_hand.geometry["dunes"].equals(before.geometry[4])
    assert polygon_at(draft, 122.5, 6.2)["DataSourceID"] == "checked"
    assert polygon_at(draft, 0, -50.2)["Notes"] == "Cratered."
    answers = {(-40.114, -3.096): "knobs", (-155.93, 11.361): "lava", (41.294, 13.429): "hills"}
    assert {place: polygon_at(draft, *place)["MapUnit"] for place in answers} == answers
    units = layer_of(draft, "DescriptionOfMapUnits").set_index("MapUnit")
    lines = layer_of(draft, "ContactsAndFaults")
    fault = lines[lines["Type"] == "fault"].union_all()
    assert units["Age"].dropna().to_dict() == {"hills": "Noachian"}
    assert fault.buffer(1e-9).covers(shapely.LineString([(10, -20), (30, -30)]))
    assert layer_of(draft, "MapUnitPolys").index.min() > before.index.max()
    assert broken_rules(draft) == []
