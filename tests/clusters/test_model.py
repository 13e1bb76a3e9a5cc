import numpy as np
import pytest
import xarray as xr

from benchmarks.studies import options, space_for
from terrasift import InputError
from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.methods import METHODS
from terrasift.clusters.model_file import read_model, write_model
from terrasift.clusters.options import ClusterOptions
from terrasift.clusters.procedure import Rows
from terrasift.ground.features.record import Features
from terrasift.ground.space.scaling import fit_scaling
from terrasift.ground.terrain.feature import Feature


def store():
    rng = np.random.default_rng(0)
    group = np.repeat([0, 8, 16], [150, 100, 50])
    return {
        "skewed": np.exp(rng.normal(group, 1) / 4),
        "share": rng.beta(2, 5, 300),
        "plain": rng.normal(group, 1),
        "extra": rng.normal(size=300),
    }


ABOUT = {
    name: Feature(name, "1", "", core=name != "extra")
    for name in ("plain", "extra", "level", "feet")
}
ABOUT |= {
    name: Feature(name, "1", "", kind, True)
    for name, kind in (("skewed", "log"), ("share", "share"))
}


def test_default_features_are_transformed_and_z_scored():
    features = store()
    scaling, notes = fit_scaling(features, ABOUT, [], "standard")
    x = scaling.apply(features)
    assert (scaling.names, notes) == (["skewed", "share", "plain"], [])
    np.testing.assert_allclose([x.mean(axis=0), x.std(axis=0)], [[0] * 3, [1] * 3], atol=1e-12)
    assert np.corrcoef(x[:, 0], np.log(features["skewed"]))[0, 1] > 0.995
    assert np.corrcoef(x[:, 1], np.arcsin(np.sqrt(features["share"])))[0, 1] == pytest.approx(1)


def test_scaling_can_be_turned_off():
    features = store()
    x = fit_scaling(features, ABOUT, ["skewed", "extra"], "none")[0].apply(features)
    np.testing.assert_array_equal(x.T, [features["skewed"], features["extra"]])


def test_constant_and_duplicate_features_are_dropped_with_a_note():
    features = store()
    features |= {"level": features["plain"] * 0 + 3, "feet": features["plain"] / 0.3048}
    scaling, notes = fit_scaling(features, ABOUT, [], "standard")
    assert scaling.names == ["skewed", "share", "plain"]
    assert "feet duplicates plain" in notes[0] and "level" in notes[1]


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_gives_back_its_clusters(tmp_path, method):
    chosen = options(ClusterOptions, clustering={"methods": [method], "k": [2, 3, 4, 5]})
    features = Features("table", "", np.arange(300), store(), {n: ABOUT[n] for n in store()})
    clusters, model = cluster_sites(features, space_for(features), chosen, 1)
    write_model(model, tmp_path / "model.nc")
    saved = read_model(tmp_path / "model.nc")
    x = saved.scaling.apply(store())
    np.testing.assert_array_equal(saved.predict(x, Rows.of(x)), clusters.labels)


def test_a_file_from_a_later_format_is_refused(tmp_path):
    xr.Dataset(attrs={"terrasift_kind": "model", "format_version": 99}).to_netcdf(tmp_path / "m.nc")
    with pytest.raises(InputError, match="newer terrasift"):
        read_model(tmp_path / "m.nc")
