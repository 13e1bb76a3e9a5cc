"""Clusters of segments."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.cluster import KMeans

from benchmarks import planets
from benchmarks.studies import options, space_for
from terrasift import InputError
from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.kmeans import k_means
from terrasift.clusters.methods import METHODS
from terrasift.clusters.mixture import MixtureFitter, hard_state
from terrasift.clusters.model_file import write_model
from terrasift.clusters.options import ClusterOptions
from terrasift.clusters.segments import Segmenter
from terrasift.clusters.steadying import Steadying
from terrasift.clusters.validity.external import external_indexes

THIRDS = (planets.GRID.centres(planets.SITES)[0] // 120).astype(int)


def faint_thirds(seed):
    """Three terrains, so near each other that a seventh of single sites would be misplaced."""
    x = np.random.default_rng(seed).normal(size=(len(THIRDS), 12)) + 2 * np.eye(12)[THIRDS]
    return planets.of_values(x, THIRDS).features


def clustered(features, **given):
    return cluster_sites(
        features, space_for(features, **given), options(ClusterOptions, **given), 1
    )


def test_weights_count_as_repeated_rows_do():
    rng = np.random.default_rng(0)
    group, counts = np.arange(90) % 3, rng.integers(1, 9, 90)
    x, weights = rng.normal(size=(90, 2)) + 12 * np.eye(3, 2)[group], counts / counts.mean()
    theirs = KMeans(3, n_init=5, random_state=0).fit(x, sample_weight=counts).cluster_centers_
    np.testing.assert_allclose(np.sort(k_means(x, 3, 5, rng, weights)[0], 0), np.sort(theirs, 0))
    for structure in ("full", "tied"):
        fits = []
        for rows, weighed in ((np.arange(90), weights), (np.repeat(np.arange(90), counts), None)):
            fitter = MixtureFitter(x[rows], structure, weighed)
            fits.append(fitter.mixture(fitter.run_em(hard_state(group[rows], 3), 20, -1)[0]))
        np.testing.assert_allclose(fits[0].covariances, fits[1].covariances, rtol=1e-6)


def test_segments_recover_terrains_that_single_sites_cannot():
    quick = {"clustering__methods": ["kmeans"], "clustering__k": [3]}
    alone, _ = clustered(faint_thirds(0), clustering__spatial=False, **quick)
    together, _ = clustered(faint_thirds(0), **quick)
    agreement = [external_indexes(c.labels, THIRDS)["adjusted_rand"] for c in (alone, together)]
    assert agreement[0] < 0.68 and agreement[1] > 0.85
    assert np.all(np.diff(np.bincount(together.labels)[1:]) <= 0)
    # Membership is of the site alone, so it is about as often right as it says.
    assert 0.75 < together.membership.mean() < 0.9 and together.membership.max() <= 1


def test_k_does_not_run_to_the_end_of_the_range():
    wide = {"clustering__methods": ["kmeans"], "clustering__k": list(range(2, 31))}
    provinces = planets.three_provinces(0, [0, 1, 2], [0, 1, 2]).features
    assert clustered(provinces, **wide)[0].recipe.k == 3
    assert clustered(planets.smooth_fields(0).features, **wide)[0].recipe.k < 15


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_gives_its_clusters_to_the_same_and_to_new_ground(tmp_path, method):
    first, model = clustered(faint_thirds(0), clustering__methods=[method], clustering__k=[3])
    write_model(model, tmp_path / "model.nc")
    same, new = (
        clustered(faint_thirds(s), clustering__model=tmp_path / "model.nc")[0] for s in (0, 1)
    )
    np.testing.assert_array_equal(same.labels, first.labels)
    np.testing.assert_allclose(same.membership, first.membership)
    assert np.mean(new.labels == first.labels) > 0.75


@pytest.mark.parametrize("steadying", [None, Steadying(copies=2, coarsest=3.0)])
def test_a_saved_model_segments_new_ground_as_its_own_was(tmp_path, steadying):
    _, model = clustered(faint_thirds(0), clustering__methods=["kmeans"], clustering__k=[3])
    write_model(replace(model, steadying=steadying), tmp_path / "model.nc")
    new, _ = clustered(faint_thirds(1), clustering__model=tmp_path / "model.nc")
    segmenter = Segmenter(faint_thirds(1).neighbours, model.segment_sites, steadying)
    np.testing.assert_array_equal(new.segmentation.labels, segmenter.cut(new.x).labels)


def test_listed_places_are_clustered_alone():
    features = faint_thirds(0)
    listed = replace(features, survey=replace(features.survey, listed=True))
    clusters, _ = clustered(listed, clustering__k=[2])
    assert clusters.segmentation is None and clusters.recipe.method == "gmm"


def test_the_segment_size_is_obeyed_or_refused():
    quick = {"clustering__methods": ["kmeans"], "clustering__k": [3]}
    clusters, _ = clustered(faint_thirds(0), segments__size_km=5 * planets.SITE_KM, **quick)
    assert clusters.segmentation.labels.max() + 1 == round(len(THIRDS) / 25)
    for size_km in (10, 9000):
        with pytest.raises(
            InputError, match=r"segments\.size_km: .* must be from one site's width, 90"
        ):
            clustered(faint_thirds(0), segments__size_km=size_km, **quick)
