"""A draft is as fine as its DEM and its labels, and keeps every label in its own unit."""

from pathlib import Path

import numpy as np
import pytest
import shapely
from drafting import belt, dots, drafted, ground_of, labelled, scattered, units_at
from scipy.spatial import KDTree

from terrasift.mapping.labels.record import width_deg
from terrasift.study.saved_study import SavedStudy


def random_labels(rng):
    """Crowded into one square degree, so that all kinds overlap."""
    starts = rng.uniform((11, 44), (12, 45), (3, 9, 2))
    boxes = shapely.box(*starts[0, :3].T, *(starts[0, :3] + rng.uniform(0.01, 0.5, (3, 2))).T)
    courses = starts[1, :4, None] + rng.normal(0, 0.15, (4, 3, 2)).cumsum(axis=1)
    shapes = [*boxes, *shapely.linestrings(courses), *shapely.points(starts[2])]
    return list(zip(rng.choice([*"abcd"], len(shapes)), shapes, strict=True))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("which", ["study", "moved"])
def test_every_label_that_is_not_overruled_lies_in_its_own_unit(belts_run, request, which, seed):
    rng = np.random.default_rng(seed)
    rounds = [random_labels(rng) for _ in range(3)]
    draft = drafted(request.getfixturevalue(which), *rounds)
    said = [
        (
            (number, -shapely.get_dimensions(shape), -shape.envelope.area * bool(shape.area)),
            unit,
            shape,
        )
        for number, labels in enumerate(rounds)
        for unit, shape in labels
    ]
    cell_deg, checked = width_deg(draft.ground), 0
    for rank, unit, shape in said:
        places = shapely.get_coordinates(shapely.segmentize(shape, 0.007))
        if shape.area:
            places = rng.uniform(shape.bounds[:2], shape.bounds[2:], (40, 2))
        for other_rank, other_unit, other in said:
            # A point or a line takes some ground round it from a polygon, and less from a line.
            reach = (1 if shape.area else 0.5) * cell_deg if not other.area else cell_deg / 8
            is_beside = shape.area and not other.area
            if other_unit != unit and (other_rank >= rank or is_beside):
                places = places[~shapely.dwithin(other, shapely.points(places), reach)]
        checked += len(places)
        assert (units_at(draft, places) == unit).all(), (rank, shape)
    assert checked > 150
    assert shapely.coverage_is_valid(draft.polygons["geometry"].to_numpy())
    asked = draft.questions
    assert len(asked) == 25
    assert units_at(draft, asked[["lon", "lat"]].to_numpy()).tolist() == asked["likeliest"].tolist()


def test_no_question_lies_at_the_very_edge_of_the_dem(study):
    asked = drafted(study, dots("a", (11.8, 45)) + dots("b", (12.2, 45))).questions
    assert asked["lon"].between(10.04, 13.96).all() and asked["lat"].between(43.04, 46.96).all()


def test_a_point_takes_nothing_from_a_later_polygon_beside_it(study):
    old, new = shapely.box(11, 44, 12, 45), shapely.box(11.5, 44.2, 11.8, 44.8)
    draft = drafted(study, [("a", old)], dots("b", (11.497, 44.5)), [("c", new)])
    assert units_at(draft, [(11.497, 44.5), (11.4, 44.5)]).tolist() == ["b", "a"]
    assert (ground_of(draft, "c") & old ^ new).area < 1e-12


def test_a_bed_far_thinner_than_a_parcel_is_drawn(study):
    def truth(lon, lat):
        return np.where(np.abs(lon - 12) < 0.035, "bed", "host")

    across = np.stack(np.meshgrid([11, 11.93, 12, 12.07, 13], np.arange(43.1, 46, 0.07)), axis=-1)
    draft = drafted(study, labelled(across.reshape(-1, 2), truth))
    bed, found = shapely.box(11.965, 43.1, 12.035, 45.9), ground_of(draft, "bed")
    found &= shapely.box(10, 43.1, 14, 45.9)
    assert width_deg(study.parcels) > 2 * 0.07 * np.cos(np.radians(45))
    assert (found & bed).area > 0.7 * (found | bed).area


def test_terrain_is_used_where_it_tells_and_not_where_it_does_not(study):
    def across(lon, lat):
        return np.array([*"abcd"])[(lat * 1.4 + 0.3 * np.sin(3 * lon)).astype(int) % 4]

    def gain(truth, seed):
        given, places = scattered(60, seed), scattered(3000, 100)
        nearest = KDTree(given * (0.7, 1)).query(places * (0.7, 1))[1]
        is_right = units_at(drafted(study, labelled(given, truth)), places) == truth(*places.T)
        return is_right.mean() - np.mean(truth(*given[nearest].T) == truth(*places.T))

    assert gain(belt, 0) > 0.05
    assert np.mean([gain(across, seed) for seed in range(5)]) > -0.01


def test_without_its_dem_a_draft_is_of_the_parcels_and_says_so(study, moved):
    labels, places = labelled(scattered(30, 0), belt), scattered(1000, 1)
    fine, coarse = drafted(study, labels), drafted(moved, labels)
    assert len(coarse.ground) == len(moved.parcels) < len(fine.ground) / 50
    assert "DEM is no longer where" in coarse.labels.notes[0] and not fine.labels.notes
    assert np.mean(units_at(coarse, places) == belt(*places.T)) > 0.85


@pytest.mark.parametrize("which", ["study", "moved"])
def test_few_labels_draw_no_specks(belts_run, request, which):
    study = request.getfixturevalue(which)
    few = drafted(study, dots("a", (10.2, 43.2)) + dots("b", (10.9, 43.2)))
    assert few.least_km2 > 3 * drafted(study, labelled(scattered(100, 0), belt)).least_km2
    small = few.polygons[few.polygons["area_km2"] < few.least_km2 / 2]
    points = shapely.MultiPoint([(10.2, 43.2), (10.9, 43.2)])
    assert shapely.intersects(small["geometry"][small["id"] >= 0], points).all()


@pytest.mark.parametrize("folder", ["v1_results", "v2/stored", "v3/stored"])
def test_the_folders_of_earlier_releases_are_drafted(folder):
    earlier = SavedStudy(Path(__file__).parents[2] / "stored" / folder)
    lon, lat = (each[:: len(each) // 12] for each in (earlier.parcels.lon, earlier.parcels.lat))
    places = np.column_stack([(lon + 180) % 360 - 180, lat])
    units = np.where(lat > np.median(lat), "north", "south")
    draft = drafted(earlier, list(zip(units, shapely.points(places), strict=True)))
    assert units_at(draft, places).tolist() == units.tolist()
    assert shapely.coverage_is_valid(draft.polygons["geometry"].to_numpy())


def test_a_smaller_scale_gives_larger_and_smoother_polygons(study):
    def truth(lon, lat):
        return np.where(np.sin(9 * lon) * np.sin(7 * lat) > 0, "a", "b")

    labels = labelled(scattered(150, 0), truth)
    fine, coarse = (drafted(study, labels, scale=scale) for scale in (250_000, 10_000_000))
    # Two millimetres on the map are 20 km.
    assert coarse.least_km2 == 400 > 50 * fine.least_km2
    corners = [shapely.get_num_coordinates(d.polygons["geometry"]).sum() for d in (fine, coarse)]
    assert corners[1] < 0.7 * corners[0]
    small = coarse.polygons[(coarse.polygons["area_km2"] < 300) & (coarse.polygons["id"] > 0)]
    points = shapely.MultiPoint([point for _, point in labels])
    assert shapely.intersects(small["geometry"], points).all()
