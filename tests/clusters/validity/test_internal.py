import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.datasets import make_blobs
from sklearn.mixture import GaussianMixture

from terrasift.clusters.validity import grouping
from terrasift.clusters.validity.choice import choose_k, edge_note
from terrasift.clusters.validity.internal import INDEXES, score, score_together


@pytest.mark.parametrize("seed", range(8))
def test_indexes_equal_scikit_learns_and_brute_force(seed):
    rng = np.random.default_rng(seed)
    x, labels = make_blobs(
        rng.integers(20, 1200),
        rng.integers(1, 14),
        centers=2 + seed % 4,
        cluster_std=4,
        random_state=seed,
    )
    labels[0] = 9
    distances, same = cdist(x, x), labels[:, None] == labels
    expected = {
        "calinski_harabasz": metrics.calinski_harabasz_score(x, labels),
        "davies_bouldin": metrics.davies_bouldin_score(x, labels),
        "silhouette": metrics.silhouette_score(x, labels),
        "dunn": distances[~same].min() / distances[same].max(),
    }
    assert score(x, labels, list(expected)) == pytest.approx(expected)


def test_partitions_that_share_a_pass_score_as_they_do_alone():
    x = np.random.default_rng(0).normal(size=(900, 5))
    labelings = [np.digitize(x[:, i], np.linspace(-1, 1, i + 1)) * 2 for i in range(4)]
    names = ["silhouette", "dunn", "dunn_23", "dunn_32"]
    for labels, found in zip(labelings, score_together(x, labelings, names), strict=True):
        assert found == pytest.approx(score(x, labels, names))


def test_the_bic_of_a_hard_partition_is_a_spherical_mixtures():
    x, labels = make_blobs(
        [100, 200, 50], centers=np.eye(3) * 25, cluster_std=[1, 2, 1.5], random_state=0
    )
    peer = GaussianMixture(3, covariance_type="spherical", random_state=0).fit(x)
    assert score(x, labels, ["bic"])["bic"] == pytest.approx(peer.bic(x))


def test_one_cluster_has_only_a_bic():
    values = score(np.arange(20.0).reshape(10, 2), np.ones(10, int), list(INDEXES))
    assert [name for name, value in values.items() if not np.isnan(value)] == ["bic"]


def test_a_sample_keeps_a_rare_cluster(monkeypatch):
    x, labels = make_blobs([3000, 2000, 5], centers=[[0, 0], [6, 0], [0, 30]], random_state=0)
    monkeypatch.setattr(grouping, "MAX_EXACT_SITES", 1000)
    assert grouping.Grouping(x, labels).sample.sizes.tolist() == [599, 400, 5]
    exact = metrics.silhouette_score(x, labels)
    assert score(x, labels, ["silhouette"])["silhouette"] == pytest.approx(exact, abs=0.02)


def test_mixtures_go_by_bic_and_other_methods_by_vote():
    values = {
        "bic": [9, 8, 1],
        "silhouette": [1, 5, 2],
        "davies_bouldin": [3, 1, 2],
        "dunn": [4, 1, 1],
    }
    rows = [
        (m, k + 2, name, v[k])
        for m in ("gmm", "kmeans")
        for name, v in values.items()
        for k in range(3)
    ]
    scores = pd.DataFrame(rows, columns=["method", "k", "index", "value"])
    assert (choose_k(scores, "gmm")[0], choose_k(scores, "kmeans")[0]) == (4, 3)
    assert "the most that was tried" in edge_note(4, [2, 3, 4])[0]
    assert edge_note(3, [2, 3, 4]) == []
