"""Sites averaged over trial segmentations."""

import numpy as np
import pytest

from terrasift.clusters.segments import Segmenter
from terrasift.clusters.steadying import Steadying, _over_cuts, group_means
from terrasift.clusters.tree import grow_tree
from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.space.neighbours import neighbour_pairs
from terrasift.inputs.coordinates import directions
from terrasift.inputs.demo.noise import fractal

GRID = SiteGrid(1000, 0.08)
SITES = np.arange(GRID.starts[-1])
POINTS, PAIRS = directions(*GRID.centres(SITES)), neighbour_pairs(GRID, SITES)


def by_site(x, sites_each, steadying):
    segments = Segmenter(PAIRS, sites_each, steadying).cut(x)
    return segments.means[segments.labels]


@pytest.mark.parametrize("present", [1, 0.6])
def test_two_passes_give_the_mean_over_every_cut(present):
    rng = np.random.default_rng(0)
    sites = SITES[:300][rng.random(300) < present]
    x, counts = rng.normal(size=(len(sites), 3)), np.arange(4, 90)
    tree = grow_tree(x + rng.normal(size=x.shape), neighbour_pairs(GRID, sites), compact=True)
    expected = np.mean([group_means(cut, x)[cut] for cut in map(tree.cut, counts)], axis=0)
    progress = (counts > np.arange(len(x) - 1, 0, -1)[:, None]).mean(axis=1)
    np.testing.assert_allclose(_over_cuts(tree.children, tree.sizes, x, progress), expected)


@pytest.mark.parametrize("sites_each", [10, 25])
def test_other_noise_on_the_same_ground_changes_less(sites_each):
    rng = np.random.default_rng(1)
    ground = np.column_stack([fractal(POINTS, 0.8, 0.1, 0.5, rng) for _ in range(3)])
    first, second = ground / ground.std() + rng.normal(size=(2, *ground.shape))
    once, steadied = (
        (by_site(first, sites_each, way) - by_site(second, sites_each, way)).var()
        for way in (None, Steadying())
    )
    assert steadied < 0.6 * once


@pytest.mark.parametrize("sites_each", [10, 25])
def test_a_clear_contact_gets_no_halo_and_a_small_terrain_is_not_diluted(sites_each):
    truth = 6 * np.column_stack([POINTS[:, 0] > 0.3, POINTS[:, 0] < -0.988])
    x = truth + np.random.default_rng(2).normal(size=truth.shape)
    assert 8 <= (truth[:, 1] > 0).sum() <= 14
    found, across = by_site(x, sites_each, Steadying()), np.diff(truth[PAIRS, 0]).ravel() != 0
    # A mean over each site's neighbours would leave half of this step.
    assert np.abs(np.diff(found[PAIRS[across], 0])).mean() > 0.9 * 6
    assert found[truth[:, 1] > 0, 1].mean() > 0.85 * 6
