import numpy as np
import pytest
import xarray as xr

from terrasift import InputError
from terrasift.clustering.methods import METHODS
from terrasift.clustering.model import predict
from terrasift.clustering.scaling import fit_scaling
from terrasift.settings import load
from terrasift.store import read_dataset, write_dataset
from terrasift.validity.selection import select_partition


def store():
    rng = np.random.default_rng(0)
    group = np.repeat([0, 8, 16], [150, 100, 50])
    return xr.Dataset(
        {
            "skewed": ("site", np.exp(rng.normal(group, 1) / 4), {"transform": "log"}),
            "share": ("site", rng.beta(2, 5, 300), {"transform": "share"}),
            "plain": ("site", rng.normal(group, 1)),
            "extra": ("site", rng.normal(size=300), {"default": 0}),
        }
    )


def test_default_features_are_transformed_and_z_scored():
    features = store()
    scaling, notes = fit_scaling(features, [], "standard")
    x = scaling.apply(features)
    assert (scaling.names, notes) == (["skewed", "share", "plain"], [])
    np.testing.assert_allclose([x.mean(axis=0), x.std(axis=0)], [[0] * 3, [1] * 3], atol=1e-12)
    assert np.corrcoef(x[:, 0], np.log(features["skewed"]))[0, 1] > 0.995
    assert np.corrcoef(x[:, 1], np.arcsin(np.sqrt(features["share"])))[0, 1] == pytest.approx(1)


def test_scaling_can_be_turned_off():
    features = store()
    x = fit_scaling(features, ["skewed", "extra"], "none")[0].apply(features)
    np.testing.assert_array_equal(x.T, [features["skewed"], features["extra"]])


def test_constant_and_duplicate_features_are_dropped_with_a_note():
    features = store()
    features = features.assign(level=features["plain"] * 0 + 3, feet=features["plain"] / 0.3048)
    scaling, notes = fit_scaling(features, [], "standard")
    assert scaling.names == ["skewed", "share", "plain"]
    assert "feet duplicates plain" in notes[0] and "level" in notes[1]


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_gives_back_its_clusters(tmp_path, method):
    settings = load(overrides=[("clustering", {"methods": [method], "k": [2, 3, 4, 5]})])
    clusters, model = select_partition(store(), settings, 1)
    write_dataset(model, tmp_path / "model.nc", "model")
    saved = read_dataset(tmp_path / "model.nc", "model")
    np.testing.assert_array_equal(predict(saved, store()), clusters["cluster"])


def test_a_file_from_a_later_format_is_refused(tmp_path):
    xr.Dataset(attrs={"terrasift_kind": "model", "format_version": 99}).to_netcdf(tmp_path / "m.nc")
    with pytest.raises(InputError, match="newer terrasift"):
        read_dataset(tmp_path / "m.nc", "model")
