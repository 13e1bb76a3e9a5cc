import os
import shutil
from pathlib import Path

import pytest
from browsing import settle
from playwright.sync_api import sync_playwright
from support import terrasift

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
LOCAL = ("file:", "data:", "blob:")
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
    """The results of a run on real Mars, with its map, its names and its craters."""
    folder, mars = tmp_path_factory.mktemp("mars"), data / "mars"
    dem, geology = mars / "mola_8ppd.tif", mars / "sim3292_rebuilt.gpkg"
    names = f"--set=names={mars / 'iau_names.csv'}"
    craters = f"--set=craters.path={data / 'mars_layers' / 'robbins2012_craters.csv.gz'}"
    quick = "--set=novelty.power=false", "--set=novelty.replicates=39"
    terrasift(folder, "run", "--dem", dem, "--geology", geology, names, craters, *quick)
    return folder / "results"


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """The results of a run with no input."""
    folder = tmp_path_factory.mktemp("demo")
    terrasift(folder, "run", fresh=True)
    return folder / "results"


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, BROWSERS)), None)
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens a file, and fails the test on any request off the disk, dead file, error or dialog."""
    troubles, contexts = [], []

    def open_page(path, width=1200, address="", **options):
        size = {"width": width, "height": 1400}
        contexts.append(browser.new_context(viewport=size, offline=True, **options))
        page = contexts[-1].new_page()
        page.on("request", lambda r: r.url.startswith(LOCAL) or troubles.append(r.url))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error.message))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.goto(Path(path).as_uri() + address)
        settle(page)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert troubles == []


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # Tests that share a finished run go to one worker, so that it is made once.
    for item in items:
        if runs := sorted(name for name in item.fixturenames if name.endswith("_run")):
            shared = [name for name in ("demo_run", "mars_run") if name in runs]
            item.add_marker(pytest.mark.xdist_group((shared or runs)[0]))
            item.add_marker(pytest.mark.slow)
    # A long test that started last would keep the other workers waiting.
    long_files = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in long_files)
