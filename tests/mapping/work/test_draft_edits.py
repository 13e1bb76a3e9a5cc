"""Each kind of edit to draft.gpkg, on synthetic belts."""

import errno
import json
import resource
import shutil
import signal
import subprocess
import sys

import geopandas as gpd
import pandas as pd
import pytest
import shapely
from gems_rules import broken_rules
from gis import a_gis, command, dump_of, layer_of, polygon_at

from terrasift import InputError, Study
from terrasift.mapping import redraft

POLYGONS, LINES, UNITS = "MapUnitPolys", "ContactsAndFaults", "DescriptionOfMapUnits"


@pytest.fixture
def draft(belts):
    return belts / "study/draft.gpkg"


def again(draft, *words):
    return command(draft.parents[1], "draft", "study", *words)


def own(draft, layer):
    return layer_of(draft.with_name("mapping.gpkg"), layer)


def row_of(draft, unit):
    units = layer_of(draft, UNITS)
    return units[units["MapUnit"] == unit].iloc[0]


def test_a_second_correction_stands_and_deleting_it_restores_the_first(draft, gis):
    for unit in ("first", "second"):
        fid = polygon_at(draft, 12, 45).name
        gis.change(draft, POLYGONS, fid, MapUnit=unit, IdentityConfidence="questionable")
        assert "Kept 1 edit " in again(draft)
        found = polygon_at(draft, 12, 45)
        assert list(found[["MapUnit", "IdentityConfidence", "Label"]]) == [
            unit,
            "questionable",
            f"{unit}?",
        ]
    gis.delete(draft.with_name("mapping.gpkg"), "polygons", own(draft, "polygons").index[-1])
    again(draft)
    assert polygon_at(draft, 12, 45)["MapUnit"] == "first"
    backups = sorted(draft.with_name("draft-backups").iterdir())
    assert [polygon_at(path, 12, 45)["MapUnit"] for path in backups] == ["first", "second"]


def test_a_reshape_labels_only_what_changed_and_comes_back_as_one_polygon(draft, gis):
    plain, tongue = polygon_at(draft, 10.6, 45), shapely.box(10.8, 44.9, 11.8, 45.1)
    gis.change(draft, POLYGONS, plain.name, plain.geometry | tongue)
    again(draft)
    (labelled,) = own(draft, "polygons").geometry
    assert (labelled ^ (tongue - plain.geometry)).area < 1e-9
    assert polygon_at(draft, 10.6, 45).geometry.buffer(1e-9).covers(tongue)


def test_ground_that_a_polygon_is_pulled_back_from_goes_to_its_neighbour(draft, gis):
    plain, notch = polygon_at(draft, 10.6, 45), shapely.box(10.9, 44.9, 11.8, 45.1)
    gis.change(draft, POLYGONS, plain.name, plain.geometry - notch)
    again(draft)
    assert polygon_at(draft, 10.95, 45)["MapUnit"] == "Hr"


def test_other_fields_teach_nothing_and_stay_with_their_polygon(draft, gis):
    before = layer_of(draft, POLYGONS).geometry
    gis.sql(draft, f'ALTER TABLE {POLYGONS} ADD "Thickness m" REAL')
    fields = {"Notes": "layered", '"Thickness m"': 40.5, "IdentityConfidence": "questionable"}
    gis.change(draft, POLYGONS, polygon_at(draft, 12, 45).name, **fields)
    again(draft)
    assert layer_of(draft, POLYGONS).geometry.equals(before) and own(draft, "polygons").empty
    gis.change(draft, POLYGONS, polygon_at(draft, 12, 45).name, Notes="massive")
    draft_again = again(draft)
    draft.unlink()
    again(draft)
    found = polygon_at(draft, 12, 45)
    assert "Kept 1 edit " in draft_again
    assert list(found[["Notes", "Thickness m", "Label"]]) == ["massive", 40.5, "Hr?"]


def test_words_sources_and_lines_are_kept_and_meet_gems(draft, gis):
    words = {"Age": "Hesperian", "Description": "Ridged.\nTwo lines.", "GeoMaterial": "Lava flows"}
    gis.change(draft, UNITS, row_of(draft, "Hr").name, AreaFillRGB="1,2,3", **words)
    gis.add(draft, "DataSources", Source="A survey", DataSources_ID="S1")
    gis.change(draft, POLYGONS, polygon_at(draft, 13.4, 44).name, DataSourceID="S1")
    lines = layer_of(draft, LINES)
    contact = lines[lines["Type"] == "contact"].iloc[0]
    gis.change(draft, LINES, contact.name, Type="thrust fault", IsConcealed="Y")
    gis.add(draft, LINES, shapely.LineString([(11, 44), (12, 44.5)]), Type="wrinkle ridge")
    said = again(draft)
    assert dict(row_of(draft, "Hr")[[*words, "AreaFillRGB"]]) == words | {
        "AreaFillRGB": "001,002,003"
    }
    assert polygon_at(draft, 13.4, 44)[["DataSourceID", "probability"]].tolist() == ["S1", 1]
    lines = layer_of(draft, LINES)
    (fault,) = lines[lines["Type"] == "thrust fault"].itertuples()
    assert fault.geometry == contact.geometry and fault.Symbol in ("02.01.07", "02.01.08")
    assert layer_of(draft, "GeologicLines")["Type"].tolist() == ["wrinkle ridge"]
    assert "the Definition of 'thrust fault' and 'wrinkle ridge' in Glossary" in said
    assert broken_rules(draft) == []


def test_a_unit_is_renamed_in_its_table_and_keeps_its_colour(draft, gis):
    was = row_of(draft, "Hr")
    gis.change(draft, UNITS, was.name, MapUnit="Hpr")
    again(draft)
    assert polygon_at(draft, 12, 45)["MapUnit"] == "Hpr" and own(draft, "polygons").empty
    assert row_of(draft, "Hpr")["AreaFillRGB"] == was["AreaFillRGB"]
    assert broken_rules(draft) == []


def test_what_cannot_be_kept_is_said_and_is_in_the_backup(draft, gis):
    gis.change(draft, POLYGONS, polygon_at(draft, 12, 45).name, probability=0.01)
    gis.delete(draft, POLYGONS, polygon_at(draft, 10.6, 45).name)
    said = again(draft)
    assert "could not be kept: probability in MapUnitPolys" in said
    assert "drew again where draft.gpkg had 1 deleted polygon" in said
    assert polygon_at(draft, 10.6, 45)["MapUnit"] == "Ap"
    assert polygon_at(draft.parent / "draft-backups/draft-001.gpkg", 12, 45)["probability"] == 0.01


def test_saving_every_layer_anew_is_no_edit(draft):
    before = layer_of(draft, POLYGONS)
    for path, layer in (
        (draft, POLYGONS),
        (draft, LINES),
        (draft.with_name("mapping.gpkg"), "points"),
    ):
        gpd.read_file(path, layer=layer)[::-1].to_file(path, layer=layer)
    assert "Kept" not in again(draft) and not draft.with_name("draft-backups").exists()
    assert set(own(draft, "points")["came_from"]) == {"labels"}
    assert set(layer_of(draft, POLYGONS).geometry) == set(before.geometry)
    assert broken_rules(draft) == []


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_renamed_draft_gives_its_edits_once(draft, gis):
    gis.change(draft, POLYGONS, polygon_at(draft, 12, 45).name, MapUnit="knobs")
    draft.rename(renamed := draft.parents[1] / "mine.gpkg")
    found = Study(draft.parent).draft([draft.parents[1] / "points.csv", renamed])
    assert "knobs" in set(found["MapUnit"]) and not draft.exists()
    assert "Kept 1 edit " in again(draft, "--labels", renamed)
    gis.delete(draft.with_name("mapping.gpkg"), "polygons", own(draft, "polygons").index[0])
    again(draft, "--labels", renamed)
    assert polygon_at(draft, 12, 45)["MapUnit"] == "Hr" and len(own(draft, "points")) == 12


def test_feature_ids_are_kept_or_new_and_never_reused(draft, gis):
    for box in (shapely.box(13, 43.2, 13.8, 44), shapely.box(10, 43, 11.5, 44)):
        before = layer_of(draft, POLYGONS)
        gis.add(draft.with_name("mapping.gpkg"), "polygons", box, Unit="Nc")
        again(draft)
    after = layer_of(draft, POLYGONS)
    kept = after.index.intersection(before.index)
    assert len(kept) and after.geometry[kept].equals(before.geometry[kept])
    assert after.index.difference(kept).min() > before.index.max()


def test_an_edit_that_is_saved_during_a_draft_is_in_it(draft, gis, monkeypatch):
    fid, draft_map, saves = polygon_at(draft, 12, 45).name, redraft.draft_map, ["late"]

    def interrupted(*given):
        if saves:
            gis.change(draft, POLYGONS, fid, MapUnit=saves.pop())
        return draft_map(*given)

    monkeypatch.setattr(redraft, "draft_map", interrupted)
    again(draft)
    assert polygon_at(draft, 12, 45)["MapUnit"] == "late"


def test_an_edit_that_is_undone_after_a_failed_run_is_gone(draft, gis, monkeypatch):
    def full(*given):
        raise OSError(errno.ENOSPC, "No space left on device")

    fid = polygon_at(draft, 12, 45).name
    gis.change(draft, POLYGONS, fid, MapUnit="slip")
    with monkeypatch.context() as failing, pytest.raises(OSError):
        failing.setattr(redraft.draft_file, "write_draft", full)
        again(draft)
    assert own(draft, "polygons")["Unit"].tolist() == ["slip"]
    gis.change(draft, POLYGONS, fid, MapUnit="Hr")
    again(draft)
    assert own(draft, "polygons").empty and polygon_at(draft, 12, 45)["MapUnit"] == "Hr"


def test_a_log_without_its_draft_is_not_put_under_a_new_one(draft):
    with a_gis(stays_open=True) as gis:
        gis.change(draft, POLYGONS, polygon_at(draft, 12, 45).name, MapUnit="knobs")
        shutil.move(draft, moved := draft.with_name("moved.gpkg"))
        with pytest.raises(InputError, match="Put that file back"):
            again(draft)
        shutil.move(moved, draft)
        again(draft)
        assert polygon_at(draft, 12, 45)["MapUnit"] == "knobs"


def test_other_edited_files_are_kept(draft):
    project, table = draft.with_name("draft.qgs"), draft.with_name("draft_units.csv")
    project.write_text(saved := project.read_text() + "<!-- my layers -->")
    pd.read_csv(table).replace({"name": {float("nan"): "Plains"}})[:1].to_csv(table, index=False)
    again(draft)
    again(draft)
    assert project.read_text() == saved and row_of(draft, "Ap")["Name"] == "Plains"
    assert len(pd.read_csv(draft.parent / "draft-backups/draft_units-001.csv")) == 1


@pytest.mark.parametrize("name", ["draft.gpkg", "mapping.gpkg"])
def test_a_strangers_file_is_never_replaced(belts, name):
    gpd.read_file(belts / "study/mapping.gpkg", layer="points").to_file(
        path := belts / "measured" / name
    )
    before = path.read_bytes()
    with pytest.raises(InputError, match=f"{name}: is not a"):
        command(belts, "draft", "measured", "--labels", "points.csv")
    assert path.read_bytes() == before


def test_a_full_disk_is_a_short_error_and_loses_nothing(draft, gis):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (most := draft.stat().st_size - 1, most))

    gis.change(draft, POLYGONS, polygon_at(draft, 12, 45).name, MapUnit="knobs")
    before = dump_of(draft)
    script = (
        "from terrasift.mapping.export import files; from terrasift.cli.main import main;"
        "files.write_draft_page = lambda *given: None; main()"
    )
    words = [sys.executable, "-B", "-c", script, "draft", draft.parent]
    done = subprocess.run(words, preexec_fn=limit, capture_output=True, text=True, check=False)
    assert done.returncode and done.stderr.count("\n") == 1 and "Make room" in done.stderr
    assert dump_of(draft) == before
    again(draft)
    assert polygon_at(draft, 12, 45)["MapUnit"] == "knobs"


def test_a_suggested_age_is_never_taken_for_the_mappers(draft, gis):
    assert "SuggestedAge" not in layer_of(draft, UNITS)
    craters = draft.parents[1] / "craters.csv"
    craters.write_text("lon,lat,diameter_km\n" + "12,44,1.5\n12,45,1\n12,46,2\n" * 3)
    record = json.loads((path := draft.with_name("run.json")).read_text())
    record["settings"]["craters"]["path"] = str(craters)
    path.write_text(json.dumps(record))
    again(draft)
    suggested = row_of(draft, "Hr")["SuggestedAge"]
    assert "Amazonian" in suggested and pd.isna(row_of(draft, "Hr")["Age"])
    gis.change(draft, UNITS, row_of(draft, "Hr").name, Age="Hesperian")
    gis.change(draft, UNITS, row_of(draft, "Ap").name, SuggestedAge="Noachian")
    assert "SuggestedAge in DescriptionOfMapUnits, which terrasift works out" in again(draft)
    assert list(row_of(draft, "Hr")[["Age", "SuggestedAge"]]) == ["Hesperian", suggested]
    assert "SuggestedAge" not in own(draft, "units")
    craters.unlink()
    assert "craters.csv is gone" in again(draft)
    assert pd.isna(row_of(draft, "Hr")["SuggestedAge"])
    assert not draft.with_name("draft_ages.csv").exists()
