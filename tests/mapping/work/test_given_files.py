"""Files of labels, answers, contacts, legends and boundaries, from round to round."""

import geopandas as gpd
import pandas as pd
import pytest
import shapely
from gems_rules import broken_rules
from gis import command, dump_of, layer_of, polygon_at
from support import MARS, write_map

from terrasift import InputError, Study


def again(belts, *words):
    return command(belts, "draft", "study", "--ask", 3, *words)


def points(belts):
    return layer_of(belts / "study/mapping.gpkg", "points")


def unit_at(belts, lon, lat):
    return polygon_at(belts / "study/draft.gpkg", lon, lat)["MapUnit"]


def answers(belts):
    found = points(belts)
    found = found[found["came_from"] == "answer"]
    return [(round(p.x, 4), round(p.y, 4), unit) for p, unit in found[["geometry", "Unit"]].values]


def test_a_file_is_remembered_and_read_again_when_it_changes(belts):
    before = dump_of(own := belts / "study/mapping.gpkg")
    again(belts, "--labels", "points.csv")
    assert dump_of(own) == before
    path = belts / "points.csv"
    path.write_text(path.read_text().replace("12,44.5,Hr", "12,44.5,knobs"))
    assert "Dropped 1 row of points.csv" in again(belts)
    assert unit_at(belts, 12, 44.5) == "knobs"
    path.unlink()
    assert "Its rows were kept" in again(belts) and len(points(belts)) == 12


def test_new_files_replace_the_old_ones_but_no_hand_work(belts, gis):
    own = belts / "study/mapping.gpkg"
    first, second = points(belts).index[:2]
    gis.change(own, "points", first, Unit="mine")
    gis.delete(own, "points", second)
    (belts / "other.csv").write_text("lon,lat,Kind\n11,45,a\n13,45,b\n")
    said = again(belts, "--labels", "other.csv", "--field", "Kind", "--min-area-km2", 500)
    assert "Dropped 10 rows of points.csv" in said
    assert sorted(points(belts)["Unit"]) == ["a", "b", "mine"]
    (belts / "other.csv").write_text("lon,lat,Kind\n11,45,a\n13,45,c\n")
    again(belts)
    assert unit_at(belts, 13, 45) == "c"
    again(belts, "--labels", "points.csv", "--field", "Unit")
    assert points(belts)["Unit"].value_counts().to_dict() == {"Hr": 4, "Nc": 4, "Ap": 2, "mine": 1}


def test_labels_that_are_refused_change_nothing(belts):
    before = dump_of(belts / "study/mapping.gpkg")
    (belts / "one.csv").write_text("lon,lat,Unit\n11,45,a\n")
    with pytest.raises(InputError, match="only one unit"):
        again(belts, "--labels", "one.csv")
    assert dump_of(belts / "study/mapping.gpkg") == before


def test_names_that_differ_only_in_their_encoding_are_one_unit(belts, gis):
    for lat, name in enumerate(["He\u0301", " H\u00e9 ", "h\u00e9"]):
        gis.add(belts / "study/mapping.gpkg", "points", shapely.Point(11.2, 44 + lat), Unit=name)
    again(belts)
    assert [unit_at(belts, 11.2, lat) for lat in (44, 45, 46)] == ["Hé", "Hé", "hé"]


def test_within_a_round_a_point_beats_a_polygon_and_the_loser_is_listed(belts):
    write_map(belts / "a.gpkg", [("Nc", shapely.box(10.2, 44, 11.2, 45))])
    found = command(belts, "draft", "measured", "--labels", "points.csv", "--labels", "a.gpkg")
    draft = belts / "measured/draft.gpkg"
    assert polygon_at(draft, 10.6, 44.5)["MapUnit"] == "Ap"
    assert polygon_at(draft, 10.3, 44.1)["MapUnit"] == "Nc"
    assert "'Nc' (feature 1 of a.gpkg) conflicts with 'Ap' (line 3 of points.csv)" in found
    assert "conflicts" not in again(belts, "--labels", "points.csv", "--labels", "a.gpkg")
    assert unit_at(belts, 10.6, 44.5) == "Nc"


def test_answers_are_kept_on_top_until_they_are_cleared(belts):
    asked = pd.read_csv(path := belts / "study/label_next.csv", dtype={"Unit": str})
    places = asked[["lon", "lat"]].round(4).values.tolist()
    asked.loc[0, "Unit"], asked.loc[1, "likeliest"], asked.loc[2, "Unit"] = "NA", "typed", "?"
    asked.assign(why=["é", "", ""]).to_csv(
        path, sep=";", decimal=",", index=False, encoding="cp1252"
    )
    again(belts)
    expected = [(*place, unit) for place, unit in zip(places, ["NA", "typed", "?"], strict=True)]
    assert answers(belts) == expected
    table = pd.read_csv(path, keep_default_na=False)
    assert table["Unit"].tolist() == ["NA", "typed", "?", "", "", ""] and table["why"][0] == "é"
    assert not table.duplicated(["lon", "lat"]).any()
    table.loc[0, ["Unit", "why"]] = ""
    table.drop(index=1).to_csv(path, index=False)
    again(belts, "--labels", path)
    assert answers(belts) == expected[2:] and len(points(belts)) == 13
    path.unlink()
    again(belts)
    assert pd.read_csv(path)["Unit"][0] == "?"


def test_answers_in_west_longitudes_stay_where_they_are(belts):
    (belts / "study/label_next.csv").write_text("# Longitudes are west\nlon,lat,Unit\n348.8,44,w\n")
    for _ in range(2):
        again(belts)
        assert answers(belts) == [(11.2, 44, "w")]


def test_a_file_that_may_hold_answers_is_not_replaced_unread(belts):
    (path := belts / "study/label_next.csv").write_text(text := "lon,lat,Mine\n1,2,a\n")
    with pytest.raises(InputError, match="may hold your answers"):
        again(belts)
    assert path.read_text() == text


def test_a_file_with_no_questions_can_be_read_again(belts):
    for _ in range(2):
        command(belts, "draft", "study", "--ask", 0)
    assert pd.read_csv(belts / "study/label_next.csv").empty


def test_a_legends_words_reach_the_units_and_give_way_to_the_mappers(belts, gis):
    legend = "Unit,name,age,description,colour\nNc,Cratered,{},Rough.,#102030\nHr,Ridged,H,,\n"
    (belts / "legend.csv").write_text(legend.format("Noachian"))
    again(belts, "--legend", "legend.csv")
    units = layer_of(draft := belts / "study/draft.gpkg", "DescriptionOfMapUnits")
    units = units.sort_values("HierarchyKey")
    assert units["MapUnit"].tolist()[:3] == ["Nc", "Hr", "Ap"]
    columns = ["Name", "Age", "Description", "AreaFillRGB", "DescriptionSourceID"]
    assert list(units.iloc[0][columns]) == [
        *("Cratered", "Noachian", "Rough.", "016,032,048", "legend.csv")
    ]
    gis.change(draft, "DescriptionOfMapUnits", units.index[0], Age="mine")
    again(belts)
    (belts / "legend.csv").write_text(legend.format("Early Noachian"))
    again(belts)
    assert layer_of(draft, "DescriptionOfMapUnits")["Age"][units.index[0]] == "mine"


def test_lines_keep_their_fields_and_go_to_their_layers(belts):
    lines = [shapely.LineString([(10.5, 44 + n), (13, 44.2 + n)]) for n in range(3)]
    fields = {"Type": [None, "normal fault", "scarp"], "IdentityCo": ["questionable", None, None]}
    frame = gpd.GeoDataFrame(fields | {"throw": [None, 30.5, None]}, geometry=lines, crs=MARS)
    frame.to_file(belts / "lines.shp")
    again(belts, "--contacts", "lines.shp")
    drawn = layer_of(draft := belts / "study/draft.gpkg", "ContactsAndFaults")
    drawn = drawn[drawn["DataSourceID"] == "lines.shp"].dissolve("Type")
    assert drawn.geometry["contact"].equals(lines[0]) and drawn["throw"]["normal fault"] == 30.5
    assert drawn["Symbol"].tolist() == ["01.01.02", "02.01.01"]
    assert layer_of(draft, "GeologicLines").geometry.tolist() == lines[2:]
    assert broken_rules(draft) == []


def test_the_edge_is_the_dems_or_the_boundary_and_gaps_are_unmapped(belts):
    def whole():
        polygons = layer_of(belts / "study/draft.gpkg", "MapUnitPolys")
        return polygons.union_all(), polygons[polygons["MapUnit"] == "unmapped"].union_all()

    covered, unmapped = whole()
    gap = shapely.box(10 + 150 / 45, 47 - 43 / 45, 10 + 170 / 45, 47 - 28 / 45)
    assert (covered ^ shapely.box(10, 43, 14, 47)).area < 1e-9
    assert (unmapped ^ gap).area < 0.25 * gap.area
    quadrangle = shapely.Polygon([(11, 44), (14.5, 44), (14.5, 46), (11.2, 46)])
    write_map(belts / "quad.gpkg", [("q", quadrangle)])
    again(belts, "--boundary", "quad.gpkg")
    (belts / "quad.gpkg").unlink()
    again(belts)
    covered, unmapped = whole()
    assert (covered ^ quadrangle).area < 1e-9
    assert (unmapped ^ shapely.box(14, 44, 14.5, 46)).area < 1e-9
    asked = pd.read_csv(belts / "study/label_next.csv")
    assert shapely.contains_xy(quadrangle, asked["lon"], asked["lat"]).all()
    assert broken_rules(belts / "study/draft.gpkg") == []


def test_python_writes_nothing_without_out_and_is_the_command_with_it(belts):
    study, before = Study(belts / "study"), dump_of(belts / "study/mapping.gpkg")
    labels = pd.DataFrame({"lon": [10.5, 13.5], "lat": [45, 45], "Unit": ["a", "b"]})
    box = gpd.GeoDataFrame(geometry=[shapely.box(10.2, 44, 13.8, 46)], crs=MARS)
    assert {"Ap", "Hr", "Nc"} <= set(study.draft()["MapUnit"])
    assert not {"Ap", "Hr", "Nc"} & set(study.draft(labels)["MapUnit"])
    assert dump_of(belts / "study/mapping.gpkg") == before
    first = study.draft(labels, boundary=box, out=belts / "new")
    assert first.total_bounds.tolist() == [10.2, 44, 13.8, 46]
    assert study.draft(out=belts / "new").equals(first)
