"""The geometry and spelling of a draft, on small made-up inputs."""

import numpy as np
import pytest
import shapely
from affine import Affine
from scipy.ndimage import gaussian_filter

from terrasift.ground.outlines.polygons import polygons_of_raster
from terrasift.inputs.coordinates import directions
from terrasift.mapping.draft.contacts import stretches_of
from terrasift.mapping.draft.coverage import Guides, coverage_of
from terrasift.mapping.draft.frame import Frame
from terrasift.mapping.labels.lines import without
from terrasift.mapping.labels.record import Claimed
from terrasift.mapping.labels.spelling import likely_slips

# On this sphere a degree is a kilometre.
RADIUS_M = 180_000 / np.pi
NO_MARKS = np.empty(0, object)


def covered(drafted, drawn, marks, least_km2):
    """The drawn polygons have ids from 10."""
    places, box = np.arange(len(drawn)), shapely.union_all(drafted.shapes).envelope
    claimed, frame = Claimed(drawn, places + 10, places), Frame(box, box, -180)
    guides = Guides(marks, np.ones(len(marks), int), NO_MARKS, NO_MARKS, 1)
    return coverage_of(drafted, claimed, guides, frame, least_km2, RADIUS_M)


@pytest.mark.parametrize("seed", range(6))
def test_drawn_polygons_come_back_as_drawn_in_a_valid_coverage(seed):
    rng = np.random.default_rng(seed)
    cells = gaussian_filter(rng.normal(size=(3, 30, 30)), (0, 3, 3)).argmax(axis=0)
    drafted = polygons_of_raster(cells, Affine(0.3, 0, 0, 0, -0.3, 4.5))
    hulls = [shapely.MultiPoint(rng.normal((4.5, 0), 1.5, (5, 2))).convex_hull for _ in range(3)]
    holed = shapely.box(-1, -5, 2, -2).difference(shapely.box(0.5, -3, 0.6, -2.9))
    drawn = np.array([shapely.Point(8, 4).buffer(0.01), holed, *hulls])
    found, frame = covered(drafted, drawn, NO_MARKS, 0.5), shapely.box(0, -4.5, 9, 4.5)
    assert shapely.is_valid(found.shapes).all() and shapely.coverage_is_valid(found.shapes)
    assert shapely.area(found.shapes).sum() == pytest.approx(frame.area)
    for n, shape in enumerate(drawn):
        back = shapely.union_all(found.shapes[found.feature == n])
        assert (back ^ ((shape & frame) - shapely.union_all(drawn[:n]))).area < 1e-10


def test_a_sliver_beside_a_drawn_polygon_joins_drafted_ground_unless_it_is_labelled():
    drafted = polygons_of_raster(np.repeat([[1] * 5 + [2] * 5], 10, 0), Affine(1, 0, 0, 0, -1, 5))
    drawn = np.array([shapely.box(-1, -6, 4.9, 6)])
    merged = covered(drafted, drawn, NO_MARKS, 2)
    kept = covered(drafted, drawn, shapely.points([(4.95, 0)]), 2)
    assert (sorted(merged.ids), sorted(kept.ids)) == ([2, 10], [1, 2, 10])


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


def test_a_line_loses_only_what_lies_along_another_and_keeps_its_direction():
    line = shapely.LineString([(4, 0), (2, 0), (2, 3)])
    along, across = (
        shapely.LineString([(2, 1), (2, 0), (3, 0)]),
        shapely.LineString([(0, 2), (5, 2)]),
    )
    pieces, owners = without(np.array([line]), np.array([along, across]))
    assert set(shapely.to_wkt(pieces)) == {"LINESTRING (4 0, 3 0)", "LINESTRING (2 1, 2 3)"}
    assert owners.tolist() == [0, 0]


def test_a_hairline_between_two_drawn_polygons_is_no_polygon():
    drafted = polygons_of_raster(np.ones((4, 4), int), Affine(1, 0, 0, 0, -1, 2))
    drawn = np.array([shapely.box(0, -2, 2, 2), shapely.box(2 + 1e-11, -2, 4, 2)])
    found = covered(drafted, drawn, NO_MARKS, 1)
    assert sorted(found.feature) == [0, 1]
    assert shapely.union_all(found.shapes).equals(shapely.box(0, -2, 4, 2))
