import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, directed_hausdorff, pdist
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_samples

from benchmarks import rendon
from terrasift import assess
from terrasift.clusters.validity.choice import choices
from terrasift.clusters.validity.grouping import Grouping
from terrasift.clusters.validity.internal import cluster_silhouettes, score

QUICK = {"novelty.resamples": 5, "clustering.k": range(2, 7), "clustering.methods": ["kmeans"]}


def test_generalised_dunn_and_cs_equal_their_definitions():
    x, labels = make_blobs(400, 3, centers=3, cluster_std=3, random_state=2)
    parts = [x[labels == i] for i in range(3)]

    def to_centre(a, b):
        return np.linalg.norm(a - b.mean(axis=0), axis=1)

    separations = [
        lambda a, b: cdist(a, b).min(),
        lambda a, b: cdist(a, b).max(),
        lambda a, b: cdist(a, b).mean(),
        lambda a, b: np.linalg.norm(a.mean(axis=0) - b.mean(axis=0)),
        lambda a, b: np.append(to_centre(a, b), to_centre(b, a)).mean(),
        lambda a, b: max(directed_hausdorff(a, b)[0], directed_hausdorff(b, a)[0]),
    ]
    diameters = [
        lambda a: pdist(a).max(),
        lambda a: pdist(a).mean(),
        lambda a: 2 * to_centre(a, a).mean(),
    ]
    expected = {
        f"dunn_{i}{j}": min(apart(parts[n], parts[n - 1]) for n in range(3)) / max(map(size, parts))
        for i, apart in enumerate(separations, 1)
        for j, size in enumerate(diameters, 1)
    }
    expected["cs"] = sum(cdist(a, a).max(axis=1).mean() for a in parts) / sum(
        min(separations[3](a, b) for b in parts if b is not a) for a in parts
    )
    assert score(x, labels, list(expected)) == pytest.approx(expected)
    widths = pd.Series(silhouette_samples(x, labels)).groupby(labels).mean()
    np.testing.assert_allclose(cluster_silhouettes(Grouping(x, labels)), widths)


def test_point_symmetry_and_s_dbw_of_worked_cases():
    labels = np.repeat([0, 1], 3)
    symmetric = np.array([-1.0, 0, 1, 9, 10, 11])[:, None]
    found = score(symmetric, labels, ["ps", "s_dbw"])
    assert found == pytest.approx({"ps": 0, "s_dbw": (2 / 3) / symmetric.var()})
    # Offsets -1, -1 and 2 each miss their mirror image by 1/3, and their mean length is 4/3.
    lopsided = np.array([-1.0, -1, 2, 9, 9, 12])[:, None]
    assert score(lopsided, labels, ["ps"])["ps"] == pytest.approx(4 / 9 / 10)


def test_every_index_finds_four_clear_groups():
    x, _ = make_blobs(300, centers=12 * np.eye(4), random_state=0)
    costly = {"clustering.indexes": ["cs", "ps", "generalised_dunn", "gap"]}
    picks = choices(assess(pd.DataFrame(x), settings=QUICK | costly).indexes).set_index("index")
    names = ["bic", "silhouette", "sd", "cs", "ps", "gap", "dunn_33", "vote"]
    assert picks.loc[names, "k"].tolist() == [4] * len(names)


def test_the_gap_statistic_answers_one_for_noise():
    table = pd.DataFrame(np.random.default_rng(0).uniform(size=(300, 3)))
    picks = choices(assess(table, settings=QUICK | {"clustering.indexes": ["gap"]}).indexes)
    assert picks.set_index("index").loc["gap", "k"] == 1


def test_in_rendons_study_clear_groups_are_counted_right(data):
    sets = rendon.synthetic_sets(0)
    assert len(sets) == 12
    cmc = rendon.read_labelled(data / "tables/cmc.csv", "label")
    table = rendon.study({"clear": sets["apart, round"], "cmc": cmc}, "kmeans", 0)
    assert table.loc["clear"].tolist() == [3] * 10
    assert table.loc["cmc", "true_k"] == 3
