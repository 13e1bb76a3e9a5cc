import numpy as np
import pytest
from sklearn.cluster import BisectingKMeans, KMeans
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from terrasift.clusters.kmeans import k_means
from terrasift.clusters.methods import METHODS, Recipe
from terrasift.clusters.mixture import MixtureFitter, hard_state
from terrasift.clusters.procedure import Rows
from terrasift.clusters.sweep import fit_partition, sweep


@pytest.mark.parametrize("method", METHODS)
def test_planted_groups_are_found_and_numbered_by_size(method):
    x, truth = make_blobs([50, 300, 120], centers=np.eye(3, 5) * 12, random_state=0)
    labels = fit_partition(Rows.of(x), Recipe(method, 3, max_sites=300), 0).labels
    np.testing.assert_array_equal(labels, np.array([3, 1, 2])[truth])


@pytest.mark.parametrize("covariance", ["full", "tied", "diagonal", "spherical"])
def test_the_mixture_reaches_scikit_learns_summit(covariance):
    x, truth = make_blobs(600, 4, centers=3, cluster_std=[2, 3, 4], random_state=1)
    fitter = MixtureFitter(x, covariance)
    ours = fitter.mixture(fitter.run_em(hard_state(truth, 3), 2000, 1e-13)[0])
    means = [x[truth == i].mean(axis=0) for i in range(3)]
    kind = covariance.removesuffix("onal")
    peer = GaussianMixture(
        3,
        covariance_type=kind,
        means_init=means,
        tol=1e-13,
        reg_covar=0,
        max_iter=2000,
        random_state=0,
    ).fit(x)
    np.testing.assert_allclose(ours.means, peer.means_, atol=1e-4)
    assert ours.bic(x) == pytest.approx(peer.bic(x))
    np.testing.assert_array_equal(ours.log_joint(x).argmax(axis=0), peer.predict(x))


@pytest.mark.parametrize("seed", range(10))
def test_restarts_find_the_best_k_means_of_iris(seed):
    x = load_iris().data
    labels = fit_partition(Rows.of(x), Recipe("kmeans", 3), seed).labels
    squares = sum(x[labels == n].var(axis=0).sum() * (labels == n).sum() for n in (1, 2, 3))
    assert squares == pytest.approx(78.85, abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_k_means_is_as_tight_as_scikit_learns(seed):
    x, _ = make_blobs(800, 7, centers=9, cluster_std=4, random_state=seed)
    centres, labels = k_means(x, 7, 10, np.random.default_rng(seed))
    peer = KMeans(7, n_init=10, random_state=seed).fit(x)
    assert ((x - centres[labels]) ** 2).sum() == pytest.approx(peer.inertia_, rel=0.02)


@pytest.mark.parametrize("structure", ["full", "tied", "spherical"])
def test_bic_chooses_the_structure_that_made_the_data(structure):
    rng = np.random.default_rng(0)
    roots = {
        "full": rng.normal(size=(2, 4, 4)),
        "tied": [rng.normal(size=(4, 4))] * 2,
        "spherical": [np.eye(4), 3 * np.eye(4)],
    }[structure]
    x = np.concatenate([rng.normal(size=(300, 4)) @ root + 20 * i for i, root in enumerate(roots)])
    assert fit_partition(Rows.of(x), Recipe("gmm", 2), 0).recipe.covariance == structure


def test_bisection_agrees_with_scikit_learn():
    x, _ = make_blobs(500, 3, centers=6, random_state=4)
    peer = BisectingKMeans(5, n_init=10, random_state=0).fit_predict(x)
    assert (
        adjusted_rand_score(
            fit_partition(Rows.of(x), Recipe("bisecting_kmeans", 5), 0).labels, peer
        )
        == 1
    )


def test_a_k_beyond_the_data_gives_a_note_and_a_result():
    x = np.repeat(np.eye(3), 20, axis=0)
    partitions, notes = sweep(Rows.of(x), [Recipe(method, 9) for method in METHODS], 0, 1)
    assert [len(set(partition.labels)) for partition in partitions] == [3] * len(METHODS)
    assert "No more than 3 clusters" in notes[0]
