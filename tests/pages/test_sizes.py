"""What keeps a report small, however many sites its study has."""

import base64
import zlib

import numpy as np
import pytest
from scipy.stats import spearmanr

from terrasift.pages.downloads import MOST_SITES, pack_downloads
from terrasift.pages.folder import Folder
from terrasift.pages.maps.map_files import MapFiles
from terrasift.search.similar.map_layer import likeness_layer


@pytest.mark.parametrize(("sites", "packed"), [(MOST_SITES, 3), (MOST_SITES + 1, 1)])
def test_files_that_grow_with_the_sites_stay_behind(tmp_path, sites, packed):
    files = [tmp_path / name for name in ("novelty.csv", "sites.csv", "clusters.tif")]
    for path in files:
        path.write_text("1")
    pack_downloads(files, tmp_path / "downloads", sites)
    names = [path.name for path in (tmp_path / "downloads").iterdir()]
    assert len(names) == packed and "novelty.csv" in names


def test_a_very_large_study_is_searched_in_the_same_order_from_a_small_file(tmp_path):
    x = np.random.default_rng(0).normal(size=(250_000, 32)) / np.arange(1, 33) ** 0.5
    files = MapFiles(Folder(tmp_path, False))
    likeness_layer(x, files)
    assert files.folder.file("map/likeness.js").stat().st_size < 8e6
    stored = zlib.decompress(base64.b64decode(files.read("likeness")["bytes"]))
    kept = np.frombuffer(stored, np.int8).reshape(len(x), -1).astype(float)
    distances = [((each[:5000] - each[0]) ** 2).sum(axis=1) for each in (x, kept)]
    assert spearmanr(*distances).statistic > 0.99
