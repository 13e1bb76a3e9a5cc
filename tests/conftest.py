import os
from pathlib import Path

import pytest
from support import terrasift

DATA = Path(os.environ.get("TERRASIFT_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """The folder of real Mars and Moon data and published values."""
    if not DATA.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"real data not found in {DATA}; set TERRASIFT_DATA")
    return DATA


@pytest.fixture(scope="session")
def mars_run(data, tmp_path_factory):
    """The results of the README's run on real Mars."""
    folder, mars = tmp_path_factory.mktemp("mars"), data / "mars"
    dem, geology = mars / "mola_8ppd.tif", mars / "sim3292_rebuilt.gpkg"
    terrasift(folder, "run", "--dem", dem, "--geology", geology)
    return folder / "results"


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """The results of a run with no input."""
    folder = tmp_path_factory.mktemp("demo")
    terrasift(folder, "run")
    return folder / "results"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # Tests that share a finished run go to one worker, so that it is made once.
    for item in items:
        if runs := sorted(name for name in item.fixturenames if name.endswith("_run")):
            item.add_marker(pytest.mark.xdist_group(runs[0]))
            item.add_marker(pytest.mark.slow)
