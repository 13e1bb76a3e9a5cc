"""Files as each format version stored them, of a synthetic planet. They are never regenerated."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML
from support import features_of_study

from terrasift.settings import load
from terrasift.store import read_dataset
from terrasift.study import plan_study
from terrasift.tables import features_table
from terrasift.validity.selection import select_partition

V1 = Path(__file__).parent / "v1"


def flat(settings, prefix=""):
    for key, value in settings.items():
        yield from (
            flat(value, f"{prefix}{key}.") if type(value) is dict else [(prefix + key, value)]
        )


def test_a_study_file_keeps_every_value():
    written = dict(flat(YAML(typ="safe").load(V1 / "study.yaml")))
    written["dem"] = [str(V1 / "synthetic_dem.tif")]
    written |= {key: str(V1 / written[key]) for key in ("out", "downloads.cache")}
    loaded = dict(flat(load(V1 / "study.yaml")))
    assert {key: loaded[key] for key in written} == written


def test_stored_features_mean_what_they_do_today(tmp_path):
    """Otherwise a saved model would be applied to numbers that it was not fitted on."""
    store = read_dataset(V1 / "features.nc", "features")
    stored = features_table(store).set_index("site")
    today = features_of_study(tmp_path, str(V1 / "synthetic_dem.tif"), sites__size_km=1800)
    assert stored.shape == (45, 33) and store["relief_m"].attrs["units"] == "m"
    assert today.index.equals(stored.index)
    np.testing.assert_allclose(today[stored.columns], stored, rtol=1e-3)


@pytest.mark.parametrize("method", ["gmm", "kmeans", "bisecting_kmeans", "ward"])
def test_a_saved_model_gives_the_clusters_that_it_gave(tmp_path, method):
    settings = load(V1 / "study.yaml", [("clustering.model", V1 / f"model_{method}.nc")])
    assert plan_study(settings, tmp_path).layout.size_km == 1800
    clusters, _ = select_partition(read_dataset(V1 / "features.nc", "features"), settings, 1)
    assert clusters["cluster"].values.tolist() == pd.read_csv(V1 / "clusters.csv")[method].tolist()
