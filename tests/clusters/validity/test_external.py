import numpy as np
import pytest
from sklearn import metrics

from terrasift.clusters.validity.external import external_indexes


@pytest.mark.parametrize("seed", range(6))
def test_indexes_equal_scikit_learns_on_the_rows_that_have_a_class(seed):
    rng = np.random.default_rng(seed)
    clusters = rng.integers(1, 3 + seed, 300)
    classes = np.where(rng.random(300) < 0.5, clusters % 3, rng.integers(-1, 4, 300))
    a, b = classes[classes >= 0], clusters[classes >= 0]
    pairs = metrics.pair_confusion_matrix(a, b)
    expected = {
        "rand": metrics.rand_score(a, b),
        "adjusted_rand": metrics.adjusted_rand_score(a, b),
        "jaccard": pairs[1, 1] / (pairs.sum() - pairs[0, 0]),
        "fowlkes_mallows": metrics.fowlkes_mallows_score(a, b),
        "nmi": metrics.normalized_mutual_info_score(a, b, average_method="geometric"),
        "entropy": metrics.mutual_info_score(a, a) - metrics.mutual_info_score(a, b),
        "purity": sum(np.bincount(a[b == n]).max() for n in set(b)) / len(a),
        "f_measure": sum(
            (a == c).mean() * max(metrics.f1_score(a == c, b == n) for n in set(b)) for c in set(a)
        ),
    }
    found = external_indexes(clusters, classes)
    assert {name: found[name] for name in expected} == pytest.approx(expected)
