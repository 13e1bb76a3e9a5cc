"""The mapper's contacts, faults and craters bound the draft's polygons."""

import numpy as np
import pytest
import shapely
from drafting import belt, dots, drafted, ground_of, labelled, scattered, units_at
from gems_rules import broken_rules
from gis import command, layer_of
from pyproj import Geod
from shapely import LineString
from support import write_map

from terrasift.study.saved_ground import body_of_study


def contacts(*courses, **fields):
    return [(fields, LineString(course)) for course in courses]


def edges_of(draft):
    return shapely.union_all(shapely.boundary(draft.polygons["geometry"].to_numpy()))


@pytest.mark.parametrize("miss", [0, 0.02, -0.02], ids=["exact", "gaps", "overshoots"])
def test_closed_contacts_with_a_point_in_each_face_give_just_those_polygons(study, miss):
    ring = [(11, 43.5), (12, 43.5), (12, 44.2), (11, 44.2), (11, 43.5 + miss)]
    lines = contacts([(10 + miss, 45), (14 - miss, 45)], [(12.2, 45 + miss), (12.2, 47)], ring)
    inner = shapely.box(11, 43.5, 12, 44.2)
    faces = {
        "inner": inner,
        "south": shapely.box(10, 43, 14, 45) - inner,
        "west": shapely.box(10, 45, 12.2, 47),
        "east": shapely.box(12.2, 45, 14, 47),
    }
    labels = [(unit, face.point_on_surface()) for unit, face in faces.items()]
    draft = drafted(study, labels, lines=lines)
    assert len(draft.polygons) == 4 and not draft.labels.notes
    for unit, face in faces.items():
        assert (ground_of(draft, unit) ^ face).area < 1e-6
    assert draft.expected is None and draft.questions.empty


def test_labels_do_not_reach_across_a_contact(study):
    south = labelled(scattered(30, 0) * (1, 0.5) + (0, 21.5), belt)
    north = dots("x", (10.3, 46.9)) + dots("y", (13.7, 46.9))
    draft = drafted(study, south + north, lines=contacts([(10, 44.6), (14, 44.7)]))
    places = scattered(2000, 1)
    is_north = places[:, 1] > 44.6 + (places[:, 0] - 10) / 40
    found = units_at(draft, places)
    assert {"x", "y"} <= set(found[is_north]) <= {"x", "y", "unassigned"}
    assert np.mean(found[~is_north] == belt(*places[~is_north].T)) > 0.9


def test_an_open_contact_is_a_boundary_as_drawn_and_is_carried_on(study):
    labels = dots("a", (11.6, 44.4), (12, 44.42), (12.4, 44.4), (10.5, 43.5), (13.5, 43.5))
    labels += dots("b", (11.6, 45.6), (12, 45.7), (12.4, 45.6), (10.5, 46), (13, 46.6))
    line = LineString([(11.5, 44.5), (11.9, 44.55), (12.1, 44.48), (12.5, 44.5)])
    free, bound = drafted(study, labels), drafted(study, labels, lines=[({}, line)])
    along = shapely.get_coordinates(line.segmentize(0.05))[1:-1]
    north, south = np.add(along, (0, 1e-4)), np.add(along, (0, -1e-4))
    assert set(units_at(free, north)) == {"a"}
    assert set(units_at(bound, north)) == {"b"} and set(units_at(bound, south)) == {"a"}
    assert not bound.labels.notes
    beyond = [(11.42, 44.62), (12.58, 44.62), (11.42, 44.38), (12.58, 44.38)]
    assert units_at(bound, beyond).tolist() == ["b", "b", "a", "a"]


def test_a_contact_with_one_unit_on_both_sides_is_listed(study):
    lines = contacts([(10.3, 44), (10.9, 44.1)], [(34 / 3, 43), (34 / 3, 47)])
    draft = drafted(study, labelled(scattered(40, 0), belt), lines=lines)
    (note,) = draft.labels.notes
    assert "both sides of 1 contact" in note and "(in 'Ap')" in note


def test_labels_reach_across_a_fault_and_a_boundary_close_to_one_follows_it(study):
    labels = labelled(scattered(60, 0), belt)
    free = drafted(study, labels)
    between = ground_of(free, "Ap").boundary & ground_of(free, "Hr").boundary
    close = shapely.line_merge(between & shapely.box(10, 44, 14, 45)).simplify(0.01)
    close = shapely.affinity.translate(max(shapely.get_parts(close), key=shapely.length), 0.02)
    lines = [
        ({"Type": "normal fault"}, line) for line in (close, LineString([(10, 46.5), (14, 46.6)]))
    ]
    draft = drafted(study, labels, lines=lines)
    assert (close - edges_of(free).buffer(1e-7)).length > 0.9 * close.length
    assert (close - edges_of(draft).buffer(1e-7)).length < 0.1 * close.length
    beyond = [(10.5, 46.8), (12, 46.8), (13.2, 46.8)]
    assert units_at(draft, beyond).tolist() == ["Ap", "Hr", "Nc"]
    assert len(draft.polygons) == len(free.polygons) and not draft.labels.notes


@pytest.mark.parametrize("fields", [{"Type": "ridge crest"}, {"IsConcealed": "Y"}])
def test_other_lines_part_nothing(study, fields):
    labels = labelled(scattered(20, 0), belt)
    lined = drafted(study, labels, lines=contacts([(10, 44), (14, 45)], **fields))
    assert edges_of(lined).equals(edges_of(drafted(study, labels)))


def test_a_crater_is_a_circle_over_the_other_units_and_teaches_nothing(study):
    labels = labelled(scattered(30, 0), belt)
    craters = [
        (
            {"Unit": "c", "diameter_km": 30, "apron_km": 10, "apron_unit": "ej"},
            shapely.Point(12, 45),
        ),
        ({"Unit": "Ap", "diameter_km": 8}, shapely.Point(12, 45.25)),
    ]
    plain, draft = drafted(study, labels), drafted(study, labels, craters=craters)
    sphere = Geod(a=study.parcels.radius_m, b=study.parcels.radius_m)
    bearings = np.arange(30, 331, 15.0)

    def round_it(km):
        ones = np.ones(len(bearings))
        lon, lat, _ = sphere.fwd(12 * ones, 45 * ones, bearings, 1000 * km * ones)
        return np.column_stack([lon, lat])

    assert set(units_at(draft, round_it(14.9))) == {"c"}
    assert set(units_at(draft, round_it(15.1))) == set(units_at(draft, round_it(24.9))) == {"ej"}
    assert units_at(draft, [(12, 45.24)]) == "Ap"
    outside = np.vstack([round_it(25.1), round_it(40), round_it(60)])
    assert (units_at(draft, outside) == units_at(plain, outside)).all()
    areas = draft.units.set_index("unit")["area_km2"]
    assert areas["c"] == pytest.approx(np.pi * 15**2, rel=0.04)


def test_contacts_and_craters_reach_the_map_that_is_handed_in(belts, gis, study):
    line = LineString([(10, 44.2), (11, 44.3), (14, 44.1)])
    write_map(
        belts / "lines.gpkg",
        [("questionable", line)],
        body_of_study(study).crs(),
        field="IdentityConfidence",
    )
    gis.add(
        belts / "study/mapping.gpkg", "craters", shapely.Point(12, 45), Unit="c", diameter_km=30
    )
    command(belts, "draft", "study", "--contacts", "lines.gpkg", "--scale", "1:2,000,000")
    lines = layer_of(path := belts / "study/draft.gpkg", "ContactsAndFaults")
    own = lines[lines["DataSourceID"] == "lines.gpkg"]
    assert set(own["IdentityConfidence"]) == {"questionable"}
    assert shapely.hausdorff_distance(own.union_all(), line) < 1e-9
    assert layer_of(path, "GeologicLines")["Type"].tolist() == ["crater rim crest"]
    assert "c" in set(layer_of(path, "MapUnitPolys")["MapUnit"])
    assert broken_rules(path) == []
