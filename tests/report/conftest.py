import json
import shutil
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from pyproj import Proj

from terrasift.novelty.comparison import compare
from terrasift.report.pages.writing import write_report
from terrasift.report.study import ReportedStudy
from terrasift.runtime.options import options_from
from terrasift.stages.options import ReportOptions
from terrasift.stages.steps import FINDINGS, PATHS
from terrasift.stores.findings import read_findings
from terrasift.stores.plan import read_plan

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
# The elements that stick out of the page. Those inside a map or a scrolling box are clipped by it.
OVERFLOWING = """() => [...document.body.querySelectorAll("*")].filter((element) =>
    !element.parentElement.closest(".frame, svg, .unit" + (matchMedia("print").matches ? "" : ", .scroll"))
    && element.getBoundingClientRect().right > document.documentElement.clientWidth + 1
).map((element) => element.outerHTML.slice(0, 120))"""  # noqa: E501


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, BROWSERS)), None)
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens a file, and fails the test on any request off the disk, dead file, error or dialog."""
    troubles, contexts = [], []

    def open_page(path, width=1200, **options):
        size = {"width": width, "height": 1400}
        contexts.append(browser.new_context(viewport=size, offline=True, **options))
        page = contexts[-1].new_page()
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or troubles.append(r.url))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error.message))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.goto(Path(path).as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert troubles == []


@pytest.fixture
def check_fit():
    """Asserts that a page fits a phone, and the printable width of A4."""

    def check(page):
        page.evaluate("document.querySelectorAll('details').forEach((d) => (d.open = true))")
        for media, width in (("screen", 340), ("print", 680)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 900})
            page.evaluate("new Promise(requestAnimationFrame)")
            assert page.evaluate(OVERFLOWING) == [], (page.url, media)
            assert page.evaluate("document.documentElement.scrollWidth") <= width

    return check


@pytest.fixture
def point_at():
    """The screen position of a longitude and latitude on one of a page's maps, by PROJ."""

    def point(page, lon, lat, name):
        frame = page.locator(f".view.{name} .frame")
        frame.scroll_into_view_if_needed()
        view = json.loads(frame.get_attribute("data-view"))
        box, (left, right, bottom, top) = frame.locator(".stage").bounding_box(), view["bounds"]
        x, y = Proj(proj=view["kind"], lon_0=view["lon"], lat_0=view["lat"], R=1)(lon, lat)
        return (
            box["x"] + box["width"] * (x - left) / (right - left),
            box["y"] + box["height"] * (top - y) / (top - bottom),
        )

    return point


@pytest.fixture
def stored():
    """Reads the findings and the plan of a finished run."""

    def read(out):
        paths = {name: out / PATHS[name] for name in FINDINGS}
        return read_findings(paths), read_plan(paths["plan"])

    return read


def of_rows(record, rows, count):
    """A store with these rows of every array that has a value for each of ``count`` sites."""
    if is_dataclass(record):
        parts = {each.name: getattr(record, each.name) for each in fields(record)}
        return replace(record, **of_rows(parts, rows, count))
    if isinstance(record, dict):
        return {name: of_rows(part, rows, count) for name, part in record.items()}
    if isinstance(record, np.ndarray) and count in record.shape:
        return record.take(rows, axis=record.shape.index(count))
    return record


def without_regions(found):
    """Anomalies name their sites by row, so they do not survive a choice of rows."""
    none = np.zeros(len(found.features), int)
    return replace(found, anomalies=replace(found.anomalies, labels=none, regions=(), unusual=()))


@pytest.fixture
def variant(demo_run, stored, tmp_path):
    """Reports on some of the demo's sites, or on new ones that copy ``rows`` of them."""

    def write(rows, change=None, cores=1, name="report"):
        found, plan = stored(demo_run)
        found = of_rows(without_regions(found), rows, len(found.features))
        found = change(found) if change else found
        labels, verdicts = found.clusters.labels, found.verdicts
        present = np.unique(labels[labels > 0])
        ranks = np.searchsorted(present, labels, side="right")
        units = (
            found.units.codes,
            (len(present), len(found.units.legend)),
            verdicts.smallest_group,
            None,
        )
        counted = compare(found.clusters.space, ranks, *units)
        kept = of_rows(verdicts, (present - 1) % len(verdicts.numbers), len(verdicts.numbers))
        kept = replace(
            kept,
            numbers=present,
            comparison=counted,
            power=verdicts.power,
            counted_sites=counted.sites,
        )
        found = replace(found, verdicts=kept)
        options = options_from(ReportOptions, found.record["settings"])
        write_report(found, options, plan, tmp_path / name / "index.html", cores)
        return ReportedStudy(found, options), plan, tmp_path / name

    return write
