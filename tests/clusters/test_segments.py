import numpy as np
import pytest
import shapely
from scipy.sparse import coo_array
from sklearn.cluster import ward_tree
from sklearn.feature_extraction.image import grid_to_graph

from terrasift.clusters.segments import Segmenter, default_sites_each
from terrasift.clusters.tree import MOST_CACHED_SITES, grow_tree
from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.space.factors import persistent_factors
from terrasift.ground.space.neighbours import connected_patches, neighbour_pairs
from terrasift.inputs.coordinates import Extent

GRID = SiteGrid(1000, 0.15)
SITES = np.arange(GRID.starts[-1])
LON, LAT = GRID.centres(SITES)
PAIRS = neighbour_pairs(GRID, SITES)


@pytest.mark.parametrize("seed", range(3))
def test_neighbours_are_the_sites_whose_polygons_share_an_edge(seed):
    sites = np.flatnonzero(np.random.default_rng(seed).random(len(SITES)) < (1, 0.8, 0.4)[seed])
    west, south, east, north = np.round(GRID.bounds(sites), 9)
    boxes, expected = shapely.box(west, south, east, north), set()
    for turn in (0, 360):
        turned = shapely.box((west + turn).round(9), south, east + turn, north)
        own, other = shapely.STRtree(turned).query(boxes, "intersects")
        edge = shapely.length(shapely.intersection(boxes[own], turned[other])) > 1e-6
        expected |= {(min(p), max(p)) for p in zip(own[edge], other[edge], strict=True)}
    found = set(map(tuple, neighbour_pairs(GRID, sites)))
    assert found == {pair for pair in expected if pair[0] != pair[1]}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("pairs", [PAIRS, np.column_stack([[0] * 199, range(1, 200)])])
def test_the_tree_is_scikit_learns_on_a_planet_and_where_one_site_touches_all(seed, pairs):
    x = np.random.default_rng(seed).normal(size=(pairs.max() + 1, 3))
    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), (len(x),) * 2)
    theirs, tree = ward_tree(x, connectivity=links)[0], grow_tree(x, pairs)
    np.testing.assert_array_equal(np.sort(tree.children), np.sort(theirs))
    for node in range(len(x), len(tree.sizes), 17):
        members = tree.members(node)
        assert len(members) == tree.sizes[node]
        assert tree.links[node] == np.isin(pairs, members).all(axis=1).sum()
        np.testing.assert_allclose(tree.means[node], x[members].mean(axis=0), atol=1e-12)


@pytest.mark.parametrize("values", ["noise", "flat"])
def test_segments_are_connected_on_ground_in_pieces(values):
    rng = np.random.default_rng(0)
    sites = np.flatnonzero((rng.random(len(SITES)) < 0.7) & (np.abs(LAT) > 15))
    pairs, x = neighbour_pairs(GRID, sites), rng.normal(size=(len(sites), 2)) * (values == "noise")
    segments = Segmenter(pairs, 10).cut(x)
    assert (
        len(segments.sizes)
        == round(len(sites) / 10)
        == connected_patches(pairs, segments.labels).max() + 1
    )
    pieces = connected_patches(pairs, np.zeros(len(sites))).max() + 1
    assert 1 < pieces == grow_tree(x, pairs).cut(1).max() + 1


@pytest.mark.parametrize("box", [Extent.from_edges(340, -20, 20, 20), Extent(0, 60, 360, 90)])
def test_a_terrain_on_the_seam_or_a_pole_is_one_segment(box):
    inside = np.isin(SITES, GRID.sites_in(box))
    x = np.random.default_rng(0).normal(size=(len(SITES), 2)) + 8 * inside[:, None]
    labels = grow_tree(x, PAIRS).cut(2)
    np.testing.assert_array_equal(labels == labels[inside][0], inside)


def test_the_first_factor_is_the_persistent_signal_however_loud_the_noise():
    rng, signal = np.random.default_rng(0), np.sin(np.radians(LAT))
    loud, other = 30 * rng.normal(size=(2, len(SITES)))
    x = np.column_stack([loud + signal, loud, other])
    factors = x @ persistent_factors(x, PAIRS)[0][:, :2]
    assert abs(np.corrcoef(factors[:, 0], signal)[0, 1]) > 0.98
    assert factors[:, 0].var() > 5 * factors[:, 1].var()


def test_the_default_segment_grows_only_in_large_studies():
    assert list(map(default_sites_each, (20, 150, 4474, 20_000, 250_000))) == [1, 5, 10, 40, 100]


def test_compact_merging_takes_the_cheapest_pair_each_time():
    grid = SiteGrid(1000, 0.4)
    pairs = neighbour_pairs(grid, np.arange(grid.starts[-1]))
    x = np.random.default_rng(0).normal(size=(grid.starts[-1], 2))
    labels = np.arange(len(x))
    for made, merged in enumerate(grow_tree(x, pairs, compact=True).children, len(x)):
        costs = {}
        for (a, b), border in zip(
            *np.unique(np.sort(labels[pairs]), axis=0, return_counts=True), strict=True
        ):
            one, other = x[labels == a], x[labels == b]
            both = np.concatenate([one, other])
            added = sum(
                sign * len(v) * v.var(axis=0).sum()
                for sign, v in ((1, both), (-1, one), (-1, other))
            )
            costs[a, b] = np.inf if a == b else added * np.sqrt(min(len(one), len(other))) / border
        assert min(costs, key=costs.get) == tuple(sorted(merged))
        labels[np.isin(labels, merged)] = made


def test_a_large_tree_that_stops_early_has_the_same_merges_as_scikit_learns():
    links = grid_to_graph(95, 95)
    pairs = np.column_stack([links.row, links.col])[links.row < links.col]
    x = np.random.default_rng(0).normal(size=(95 * 95, 3))
    theirs = ward_tree(x, connectivity=links, n_clusters=8000)[0]
    ours = grow_tree(x, pairs, fewest=8000).children
    assert len(x) > MOST_CACHED_SITES and np.array_equal(np.sort(ours), np.sort(theirs))
