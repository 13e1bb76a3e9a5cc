"""The results of a synthetic planet, as release 0.1.0 stored them. They are never regenerated."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from support import terrasift

from terrasift import open_study
from terrasift.ground.features.record import read_features
from terrasift.ground.features.table import features_table

FOLDER = Path(__file__).parent / "v1_results"


def test_the_folder_opens_whole():
    study = open_study(FOLDER)
    for path in FOLDER.glob("*.csv"):
        assert getattr(study, path.stem).shape == pd.read_csv(path).shape, path.name
    stored = features_table(read_features(FOLDER / "features.nc"))
    np.testing.assert_allclose(stored, pd.read_csv(FOLDER / "features.csv"))
    assert len(study.scaled_features) == len(study.sites) == 120
    best = study.similar("unit:S").nsmallest(30, "rank")
    assert (best["lat"] < 0).mean() > 0.8


def test_it_is_compared_with_a_folder_of_the_next_release(tmp_path):
    out = shutil.copytree(FOLDER, tmp_path / "results")
    assert (
        "shared ground" in terrasift(tmp_path, "compare", out, FOLDER.parent / "v2/stored").stdout
    )
