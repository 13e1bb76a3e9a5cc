"""Polygons from labelled cells: a valid coverage, smooth, true to the cells, with its lines."""

import numpy as np
import pytest
import shapely
from affine import Affine
from pyproj import Proj
from scipy.ndimage import gaussian_filter
from skimage.measure import label as pieces_of

from benchmarks.raster_parcels import sides_on_raster
from terrasift.ground.outlines.edges import OUTSIDE, edges_of
from terrasift.ground.outlines.longitudes import areas_km2, framed
from terrasift.ground.outlines.polygons import polygons_of_parcels, polygons_of_raster
from terrasift.ground.outlines.specks import without_specks
from terrasift.ground.parcels.runs import Runs
from terrasift.ground.parcels.sides import touching
from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.sites.seam import western_edge
from terrasift.inputs.coordinates import Extent, directions
from terrasift.inputs.rasters.raster import Placement

CELLS = Affine.identity()


def random_map(seed, gaps=False):
    """From salt and pepper to broad patches, on a grid of any shape."""
    rng = np.random.default_rng(seed)
    shape, blur = rng.integers(1, 50, 2), rng.choice([0, 0.7, 1.5, 4])
    fields = gaussian_filter(rng.normal(size=(rng.integers(2, 7), *shape)), (0, blur, blur))
    return fields.argmax(axis=0) - gaps


def globe(labels):
    return Affine(360 / labels.shape[1], 0, -180, 0, -180 / labels.shape[0], 90)


@pytest.mark.parametrize("seed", range(16))
def test_any_map_is_a_valid_coverage_of_the_whole_body(seed):
    labels = random_map(seed)
    found = polygons_of_raster(labels, globe(labels))
    assert shapely.is_valid(found.shapes).all() and shapely.coverage_is_valid(found.shapes)
    assert shapely.is_valid(found.of_each(range(7))).all()
    assert shapely.coverage_union_all(found.shapes).equals(shapely.box(-180, -90, 180, 90))
    assert shapely.area(found.shapes).sum() == pytest.approx(360 * 180)
    fewest, most = (pieces_of(labels + 1, connectivity=n).max() for n in (2, 1))
    assert fewest <= len(found.shapes) <= most
    assert shapely.area(found.shapes).min() > 0.3 * 360 * 180 / labels.size


def test_polygons_hold_their_own_cells_and_no_gap():
    wrong = cells = 0
    for seed in range(20):
        labels = random_map(seed, gaps=True)
        found, (row, column) = polygons_of_raster(labels, CELLS), np.indices(labels.shape) + 0.5
        drawn = np.full(labels.shape, -1)
        for number, shape in enumerate(found.of_each(range(6))):
            drawn[shapely.contains_xy(shape, column, row)] = number
        wrong, cells = wrong + (drawn != labels).sum(), cells + labels.size
    assert wrong < 0.005 * cells


@pytest.mark.parametrize("radius", [5, 12, 60])
def test_a_disc_has_the_length_and_area_of_a_circle(radius):
    """Its cells' own outline is 27% too long."""
    row, column = np.indices((140, 140)) + 0.5
    labels = np.where(np.hypot(row - 70.2, column - 69.9) < radius, 0, -1)
    (disc,) = polygons_of_raster(labels, CELLS).shapes
    assert disc.length == pytest.approx(2 * np.pi * radius, rel=0.02)
    assert disc.area == pytest.approx((labels == 0).sum(), rel=0.03)
    assert shapely.hausdorff_distance(disc, shapely.Point(69.9, 70.2).buffer(radius)) < 0.5


@pytest.mark.parametrize("slope", [0.08, 0.2, 0.37, 0.5, 1])
def test_a_straight_contact_shows_no_steps(slope):
    row, column = np.indices((120, 100)) + 0.5
    edges = edges_of(polygons_of_raster((row > 10.2 + slope * column).astype(int), CELLS).shapes)
    (line,) = edges.lines[edges.right != OUTSIDE]
    along = np.diff(shapely.get_coordinates(shapely.clip_by_rect(line, 5, 0, 95, 120)), axis=0)
    assert np.degrees(np.abs(np.arctan(along[:, 1] / along[:, 0]) - np.arctan(slope))).max() < 10


def on_sphere(grid, label_at, west=-180):
    """The polygons of a body whose every cell is a parcel."""
    cells = np.arange(grid.starts[-1])
    labels = label_at(directions(*grid.centres(cells)))
    return polygons_of_parcels(Runs.of_cells(grid, cells, cells), labels, west), labels


@pytest.mark.parametrize("seed", range(6))
def test_parcels_give_a_coverage_of_the_sphere_with_their_own_areas(seed):
    rng = np.random.default_rng(seed)
    grid, west = SiteGrid(1e6, rng.uniform(50, 90)), rng.choice([-180, 0, 37])
    waves = rng.normal(size=(3, 5)) * rng.choice([2, 6, 40])
    found, labels = on_sphere(grid, lambda points: np.sin(points @ waves).argmax(axis=1), west)
    assert shapely.is_valid(found.of_each(range(5))).all()
    assert shapely.coverage_is_valid(found.shapes)
    assert shapely.coverage_union_all(found.shapes).equals(shapely.box(west, -90, west + 360, 90))
    areas = areas_km2(found.of_each(range(5)), grid.radius_m)
    assert areas.sum() == pytest.approx(4e6 * np.pi)
    assert areas == pytest.approx(np.bincount(labels, minlength=5) * grid.area_km2, rel=0.08)
    assert areas_km2(found.shapes, grid.radius_m).min() > 0.15 * grid.area_km2


@pytest.mark.parametrize(("lon", "lat"), [(20, 0), (180, 30), (0, -60), (100, 75), (50, -86)])
def test_a_circle_is_round_at_any_latitude_and_across_the_seam(lon, lat):
    grid, arc = SiteGrid(1e6, 15), 0.2
    found, _ = on_sphere(grid, lambda points: (points @ directions(lon, lat) > np.cos(arc)) - 1)
    assert areas_km2(found.shapes, 1e3).sum() == pytest.approx(2 * np.pi * (1 - np.cos(arc)), 0.02)
    points = shapely.get_coordinates(found.shapes)
    points = points[np.abs(points[:, 0]) < 180]
    x, y = Proj(proj="aeqd", lon_0=lon, lat_0=lat, R=1)(*points[np.abs(points[:, 1]) < 90].T)
    assert np.abs(np.hypot(x, y) - arc).max() < 0.6 * 0.015
    ring = shapely.LinearRing(np.column_stack([x, y])[np.argsort(np.arctan2(x, y))])
    assert ring.length == pytest.approx(2 * np.pi * arc, rel=0.01)


@pytest.mark.parametrize(
    ("ground", "dem", "starts_at"),
    [
        ((220, -20, 320, 30), (0, 360), 220),
        ((220, -20, 320, 30), (-180, 180), -140),
        ((319, -20, 361, 30), (320, 360), 319),
        ((340, -20, 390, 30), (0, 360), -20),
        ((170, -20, 200, 30), (-180, 180), 170),
        ((170, -20, 200, 30), (-190, -160), -190),
        ((0, 60, 360, 90), (0, 360), 0),
        ((0, -60, 360, 60), (0, 360), -180),
    ],
)
def test_a_region_has_the_longitudes_of_its_dem_and_a_body_starts_at_180(ground, dem, starts_at):
    west = western_edge(Extent(*ground), [Placement("", dem[0], 90, 1, 1, dem[1] - dem[0], 180)])
    (moved,) = framed([shapely.box(*ground)], west)
    assert moved.bounds == (starts_at, ground[1], starts_at + ground[2] - ground[0], ground[3])


@pytest.mark.parametrize("seed", range(6))
def test_lines_rebuild_the_polygons_and_know_their_sides(seed):
    shapes = polygons_of_raster(random_map(seed, gaps=seed % 2), CELLS).shapes
    edges = edges_of(shapes)
    twice = shapely.length(edges.lines) * (1 + (edges.right != OUTSIDE))
    assert twice.sum() == pytest.approx(shapely.length(shapes).sum())
    rebuilt = shapely.normalize(shapely.get_parts(shapely.polygonize(edges.lines)))
    assert set(shapely.normalize(shapes)) <= set(rebuilt)
    assert len(shapely.get_parts(shapely.line_merge(shapely.multilinestrings(edges.lines)))) == len(
        edges.lines
    )
    for line, left, right in zip(edges.lines, edges.left, edges.right, strict=True):
        a, b = shapely.get_coordinates(line)[:2]
        middle, aside = (a + b) / 2, 1e-4 * np.array([a[1] - b[1], b[0] - a[0]])
        sides = [shapely.contains_xy(shapes, *(middle + way * aside)) for way in (1, -1)]
        assert [side.argmax() if side.any() else OUTSIDE for side in sides] == [left, right]


def test_no_ground_gives_no_polygons_and_no_lines():
    found = polygons_of_raster(np.full((3, 4), -1), CELLS)
    assert found.of_each([0])[0].is_empty and not len(edges_of(found.shapes).lines)


def sieved(labels, least, areas=1, fixed=None):
    cells = np.arange(labels.size)
    pairs = touching(sides_on_raster(np.ones(labels.shape, bool)), cells)
    areas = np.broadcast_to(areas, labels.shape).ravel()
    return without_specks(labels.ravel(), areas, pairs, least, fixed).reshape(labels.shape)


@pytest.mark.parametrize("seed", range(6))
def test_no_piece_is_under_the_least_size_and_large_ones_stay(seed):
    labels = random_map(seed)
    before, after = pieces_of(labels + 1, connectivity=1), sieved(labels, 9)
    assert np.bincount(pieces_of(after + 1, connectivity=1).ravel())[1:].min() >= min(9, after.size)
    was_large = np.bincount(before.ravel())[before] >= 9
    assert (after == labels)[was_large].all()


def test_the_least_size_is_an_area_and_spares_islands_and_fixed_parcels():
    labels = np.zeros((6, 8), int)
    labels[0, 2:6], labels[3, :4], labels[5] = 1, 2, [-1, -1, 3, -1, -1, 0, 0, 0]
    labels[4, 2] = -1
    areas = np.array([[0.3, 1, 1, 1, 1, 1]]).T
    assert set(sieved(labels, 3, areas).ravel()) == {-1, 0, 2, 3}
    assert set(sieved(labels, 7, areas, np.arange(48) == 2).ravel()) == {-1, 0, 1, 3}
    assert ((sieved(labels, 30) < 0) == (labels < 0)).all()
