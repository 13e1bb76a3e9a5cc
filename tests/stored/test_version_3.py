"""A study of a synthetic planet, as release 0.3.0 stored it. It is never regenerated."""

from pathlib import Path

import numpy as np
import pandas as pd
from ruamel.yaml import YAML

from benchmarks.studies import options, space_for
from terrasift import open_study
from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.options import ClusterOptions
from terrasift.ground.features.table import features_table
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.options import flat_settings
from terrasift.runtime.record import RUN
from terrasift.settings import load
from terrasift.study.saved_study import SavedStudy

V3 = Path(__file__).parent / "v3"
FOLDER = V3 / "stored"


def test_a_study_file_keeps_every_value():
    written = dict(flat_settings(YAML(typ="safe").load(V3 / "study.yaml")))
    loaded = dict(flat_settings(load(V3 / "study.yaml")))
    paths = {"version", "out", "downloads.cache", "geology.path", "dem", "layers"}
    assert all(loaded[key] == written[key] for key in written.keys() - paths)


def test_the_folder_opens_whole_and_knows_its_own_files():
    study, folder = open_study(FOLDER), ResultsFolder(FOLDER)
    for path in FOLDER.glob("*.csv"):
        assert getattr(study, path.stem).shape == pd.read_csv(path).shape, path.name
    stored = features_table(SavedStudy(FOLDER).features)
    np.testing.assert_allclose(stored, pd.read_csv(FOLDER / "features.csv"))
    files = folder.entry(RUN).files
    assert len(files) > 20 and all(folder.is_unchanged(*each) for each in files.items())


def test_its_parcels_hold_their_own_points_and_cover_the_planet():
    parcels = SavedStudy(FOLDER).parcels
    assert parcels.is_cut and len(parcels) == len(pd.read_csv(FOLDER / "parcels.csv"))
    assert parcels.rows_at(parcels.lon, parcels.lat).tolist() == list(range(len(parcels)))
    np.testing.assert_allclose(parcels.area_km2.sum(), 4 * np.pi * 3396.19**2, rtol=1e-3)


def test_its_model_gives_the_clusters_that_it_gave():
    given = options(ClusterOptions, study=V3 / "study.yaml", clustering__model=FOLDER / "model.nc")
    features = SavedStudy(FOLDER).features
    clusters, _ = cluster_sites(features, space_for(features), given, 1)
    assert clusters.labels.tolist() == pd.read_csv(FOLDER / "sites.csv")["cluster"].tolist()
