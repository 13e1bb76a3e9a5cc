"""Files as format version 1 stored them, of a synthetic planet. They are never regenerated."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML
from support import features_of_study

from benchmarks.studies import options, space_for
from terrasift import InputError
from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.model_sites import plan_for_model
from terrasift.clusters.options import ClusterOptions
from terrasift.ground.features.record import read_features, write_features
from terrasift.ground.features.table import features_table
from terrasift.ground.options import PlanOptions
from terrasift.ground.units.record import Units
from terrasift.inputs.maps.unit import Unit
from terrasift.runtime.options import flat_settings
from terrasift.runtime.working import MAPPED_BYTES, read_store, write_store
from terrasift.settings import load

V1 = Path(__file__).parent / "v1"


def test_a_study_file_keeps_every_value():
    written = dict(flat_settings(YAML(typ="safe").load(V1 / "study.yaml")))
    written["dem"] = [str(V1 / "synthetic_dem.tif")]
    written |= {key: str(V1 / written[key]) for key in ("out", "downloads.cache")}
    del written["version"]
    loaded = dict(flat_settings(load(V1 / "study.yaml")))
    assert {key: loaded[key] for key in written} == written


def test_stored_features_mean_what_they_do_today(tmp_path):
    """Otherwise a saved model would be applied to numbers that it was not fitted on."""
    store = read_features(V1 / "features.nc")
    stored = features_table(store).set_index("site")
    today = features_of_study(str(V1 / "synthetic_dem.tif"), sites__size_km=1800)
    assert stored.shape == (45, 33) and store.about["relief_m"].units == "m"
    assert today.index.equals(stored.index)
    # The trough behind a whole-metre step is no basin, which takes one cell from one site.
    corrected = ~np.isclose(today["flooded_share"], stored["flooded_share"])
    assert corrected.sum() == 1
    assert (stored["flooded_share"] - today["flooded_share"]).max() == pytest.approx(1 / 18**2)
    basins = ["flooded_share", "flood_depth_m"]
    today.loc[corrected, basins] = stored.loc[corrected, basins]
    np.testing.assert_allclose(today[stored.columns], stored, rtol=1e-3)


@pytest.mark.parametrize("method", ["gmm", "kmeans", "bisecting_kmeans", "ward"])
def test_a_saved_model_gives_the_clusters_that_it_gave(tmp_path, method):
    given = {"study": V1 / "study.yaml", "clustering__model": V1 / f"model_{method}.nc"}
    assert plan_for_model(options(PlanOptions, **given)).layout.size_km == 1800
    features = read_features(V1 / "features.nc")
    clusters, _ = cluster_sites(
        features, space_for(features, **given), options(ClusterOptions, **given), 1
    )
    assert clusters.labels.tolist() == pd.read_csv(V1 / "clusters.csv")[method].tolist()


@pytest.mark.parametrize("notes", [(), ("One.",), ("One.", 'And "two".')])
def test_features_come_back_whole(tmp_path, notes):
    features = replace(read_features(V1 / "features.nc"), notes=notes)
    write_features(features, tmp_path / "features.nc")
    np.testing.assert_equal(asdict(read_features(tmp_path / "features.nc")), asdict(features))


@pytest.mark.parametrize("sites", [0, 3, MAPPED_BYTES // 8])
def test_a_working_file_comes_back_whole_and_no_reader_can_change_it(tmp_path, sites):
    units = Units.whole([Unit("A", "Plains", "#102030")], -(np.arange(sites) % 2))
    write_store(units, path := tmp_path / "units.npy")
    read_store(Units, path).codes[:] = 7
    found = read_store(Units, path)
    np.testing.assert_equal(asdict(found), asdict(units))
    assert found.codes.flags.aligned and found.unit_share.flags.aligned


def test_a_working_file_of_another_shape_is_refused(tmp_path):
    units = Units.whole([Unit("A", "Plains", "#102030")], np.array([0, -1]))
    write_store(units, tmp_path / "units.npy")
    with pytest.raises(InputError, match="another terrasift"):
        read_store(Unit, tmp_path / "units.npy")
