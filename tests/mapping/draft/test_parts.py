"""The geometry, spelling and answers of a draft, on small made-up inputs."""

import numpy as np
import pandas as pd
import pytest
import shapely
from affine import Affine
from scipy.ndimage import gaussian_filter

from terrasift.errors import InputError
from terrasift.ground.outlines.polygons import polygons_of_raster
from terrasift.inputs.coordinates import directions
from terrasift.mapping.draft.contacts import stretches_of
from terrasift.mapping.draft.coverage import coverage_of
from terrasift.mapping.labels.answers import read_answers, write_questions
from terrasift.mapping.labels.spelling import likely_slips

# On this sphere a degree is a kilometre.
RADIUS_M = 180_000 / np.pi
QUESTIONS = pd.DataFrame(
    {"rank": [1, 2], "lon": [5.5, 6.5], "lat": [1.0, 2.0], "likeliest": "a", "probability": 0.5}
)


@pytest.mark.parametrize("seed", range(6))
def test_drawn_polygons_come_back_as_drawn_in_a_valid_coverage(seed):
    rng = np.random.default_rng(seed)
    cells = gaussian_filter(rng.normal(size=(3, 30, 30)), (0, 3, 3)).argmax(axis=0)
    drafted = polygons_of_raster(cells, Affine(0.3, 0, 0, 0, -0.3, 4.5))
    hulls = [shapely.MultiPoint(rng.normal((4.5, 0), 1.5, (5, 2))).convex_hull for _ in range(3)]
    holed = shapely.box(-1, -5, 2, -2).difference(shapely.box(0.5, -3, 0.6, -2.9))
    drawn = np.array([shapely.Point(8, 4).buffer(0.01), holed, *hulls])
    found = coverage_of(drafted, drawn, np.empty(0, object), 0.5, RADIUS_M)
    assert shapely.is_valid(found.shapes).all() and shapely.coverage_is_valid(found.shapes)
    whole, covered = shapely.union_all([*drafted.shapes, *drawn]), shapely.union_all(found.shapes)
    assert shapely.area(found.shapes).sum() == pytest.approx(covered.area)
    assert not covered.interiors and covered.area > whole.area - 0.5
    for n, shape in enumerate(drawn):
        back = shapely.union_all(found.shapes[found.drawn == n])
        assert (back ^ (shape - shapely.union_all(drawn[:n]))).area < 1e-10


def test_a_sliver_beside_a_drawn_polygon_joins_drafted_ground_unless_it_is_labelled():
    drafted = polygons_of_raster(np.repeat([[1] * 5 + [2] * 5], 10, 0), Affine(1, 0, 0, 0, -1, 5))
    drawn = np.array([shapely.box(-1, -6, 4.9, 6)])
    merged = coverage_of(drafted, drawn, np.empty(0, object), 2, RADIUS_M)
    kept = coverage_of(drafted, drawn, shapely.points([(4.95, 0)]), 2, RADIUS_M)
    assert (sorted(merged.ids), sorted(kept.ids)) == ([-1, 2], [-1, 1, 2])


def test_a_contact_is_solid_only_where_sure_ground_lies_close_on_both_sides():
    lat = np.linspace(-6, 6, 121)
    line = shapely.linestrings(np.zeros(121), lat)
    # Unit 1 is sure all along the west. Unit 2 is sure 1 degree east in the south, and else 5.
    lon = np.concatenate([np.full(121, -0.5), np.where(lat <= 0, 1, 5)])
    points, sure = directions(lon, np.tile(lat, 2)), np.repeat([1, 2], 121)
    lines, sides = np.array([line, line]), np.array([[1, 1], [2, 3]])
    found = stretches_of(lines, sides, points, sure, np.radians(0.99))
    assert found.is_located.tolist() == [True, False, False]
    assert np.degrees(found.leeway) == pytest.approx([1, np.hypot(1, 3), np.inf], rel=0.01)
    assert shapely.union_all(found.lines[found.owners == 0]).equals(line)


@pytest.mark.parametrize(
    ("labels", "legend", "slips"),
    [
        ({"plains": 9, "plians": 1, "hills": 4}, [], {"plians": "plains"}),
        ({"lHl": 9, "IHl": 3, "Ap ": 1, "Ap": 2}, [], {"IHl": "lHl", "Ap ": "Ap"}),
        ({"eHv": 9, "lHv": 1, "unit 1": 5, "unit 2": 1}, [], {}),
        ({"Nc": 5, "Ncc": 1}, [], {"Ncc": "Nc"}),
        ({"Nc": 5, "Hr": 5, "hr": 1, "dunes": 1}, ["Nc", "Hr"], {"hr": "Hr", "dunes": ""}),
        ({"dunes": 5, "flats": 1}, ["Nc", "Hr"], {}),
    ],
)
def test_slips_are_told_from_symbols_that_differ_on_purpose(labels, legend, slips):
    assert likely_slips(labels, legend) == slips


@pytest.mark.parametrize(
    "saved",
    [
        "rank,lon,lat,likeliest,probability,Unit,why\n1,1.25,2.5,a,0.4,NA,é\n2,3,4,a,0.4,,\n".encode(),
        "rank;lon;lat;likeliest;probability;unit;why\r\n1;1,25;2,5;a;0,4;NA;é\r\n".encode("cp1252"),
        "lon\tlat\tUnit\twhy\n1.25\t2.5\t NA \té\n".encode("utf-16"),
    ],
)
def test_answers_stay_above_new_questions_however_they_were_saved(tmp_path, saved):
    (path := tmp_path / "label_next.csv").write_bytes(saved)
    for _ in range(2):
        write_questions(QUESTIONS, path)
    table = pd.read_csv(path, keep_default_na=False)
    assert list(table) == ["rank", "lon", "lat", "likeliest", "probability", "Unit", "why"]
    assert table[["lon", "lat", "Unit", "why"]].values.tolist() == [
        [1.25, 2.5, "NA", "é"],
        [5.5, 1, "", ""],
        [6.5, 2, "", ""],
    ]


def test_a_file_that_may_hold_answers_is_not_replaced_unread(tmp_path):
    (path := tmp_path / "label_next.csv").write_text(text := "lon,lat,Mine\n1,2,a\n")
    with pytest.raises(InputError, match="may hold your answers"):
        write_questions(QUESTIONS, path)
    assert path.read_text() == text


def test_a_file_with_no_questions_can_be_read_again(tmp_path):
    write_questions(QUESTIONS[:0], path := tmp_path / "label_next.csv")
    assert read_answers(path).empty


def test_a_hairline_between_two_drawn_polygons_is_no_polygon():
    drafted = polygons_of_raster(np.ones((4, 4), int), Affine(1, 0, 0, 0, -1, 2))
    drawn = np.array([shapely.box(0, -2, 2, 2), shapely.box(2 + 1e-11, -2, 4, 2)])
    found = coverage_of(drafted, drawn, np.empty(0, object), 1, RADIUS_M)
    assert sorted(found.drawn) == [0, 1]
    assert shapely.union_all(found.shapes).equals(shapely.box(0, -2, 4, 2))
