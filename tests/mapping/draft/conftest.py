import shutil

import pytest

from terrasift.study.saved_study import SavedStudy


@pytest.fixture(scope="module")
def study(belts_run):
    """The synthetic belts, whose pixels are 1/45 of a degree."""
    return SavedStudy(belts_run / "measured")


@pytest.fixture(scope="module")
def moved(belts_run, tmp_path_factory):
    """The same, with no DEM where its record says."""
    folder = shutil.copytree(belts_run / "measured", tmp_path_factory.mktemp("moved") / "study")
    record = folder / "run.json"
    record.write_text(record.read_text("utf-8").replace("dem.tif", "gone.tif"), "utf-8")
    return SavedStudy(folder)
