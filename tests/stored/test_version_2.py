"""A study of a synthetic planet, as release 0.2.0 stored it. It is never regenerated."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML
from support import terrasift

from benchmarks.studies import options, space_for
from terrasift import open_study
from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.options import ClusterOptions
from terrasift.ground.features.record import read_features
from terrasift.ground.features.table import features_table
from terrasift.runtime.options import flat_settings
from terrasift.settings import load

V2 = Path(__file__).parent / "v2"
FOLDER = V2 / "stored"


def test_a_study_file_keeps_every_value():
    written = dict(flat_settings(YAML(typ="safe").load(V2 / "study.yaml")))
    written |= {key: str(V2 / written[key]) for key in ("out", "downloads.cache", "geology.path")}
    written["dem"] = [str(V2.parent / "v1/synthetic_dem.tif")]
    written["layers"][0]["path"] = str(V2 / "synthetic_points.csv")
    del written["version"], written["novelty.small_units"]
    loaded = dict(flat_settings(load(V2 / "study.yaml")))
    assert {key: loaded[key] for key in written} == written


def test_the_folder_opens_whole():
    study = open_study(FOLDER)
    for path in FOLDER.glob("*.csv"):
        assert getattr(study, path.stem).shape == pd.read_csv(path).shape, path.name
    stored = features_table(read_features(FOLDER / "features.nc"))
    np.testing.assert_allclose(stored, pd.read_csv(FOLDER / "features.csv"))
    assert study.similar("cluster:1")["rank"].max() == len(stored)


def test_a_saved_model_of_segments_and_a_layer_gives_the_clusters_that_it_gave():
    given = options(ClusterOptions, study=V2 / "study.yaml", clustering__model=FOLDER / "model.nc")
    features = read_features(FOLDER / "features.nc")
    clusters, model = cluster_sites(features, space_for(features), given, 1)
    assert clusters.labels.tolist() == pd.read_csv(FOLDER / "sites.csv")["cluster"].tolist()
    assert model.factors is not None and "points_count" in model.scaling.names


@pytest.mark.slow
def test_the_folder_is_rerun_by_its_own_record(tmp_path):
    out = shutil.copytree(FOLDER, tmp_path / "stored")
    terrasift(tmp_path, "run", V2 / "study.yaml", "--out", out, "--until", "novelty")
    assert json.loads((out / "run.json").read_bytes())["site_size_km"] == 1100
    before, after = (pd.read_csv(each / "sites.csv")["cluster"] for each in (FOLDER, out))
    assert pd.crosstab(after, before).max(axis=1).sum() > 0.9 * len(before)
    (out / "novelty.csv").write_text("mine")
    refused = terrasift(tmp_path, "run", V2 / "study.yaml", "--out", out, ok=False)
    assert "novelty.csv: a result would replace" in refused.stderr
