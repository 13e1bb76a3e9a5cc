"""The demo's and Mars's reports in a real browser."""

import re
import zipfile
from urllib.parse import urlsplit
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import check_fit, check_holds_its_files
from markupsafe import Markup

from terrasift import open_study
from terrasift.novelty.headlines import headline
from terrasift.novelty.pages.verdicts import VERDICTS
from terrasift.novelty.verdicts.tables import ranked
from terrasift.pages.figures.palette import cluster_colour
from terrasift.pages.text.vocabulary import TERRAIN


def novelty_of(out):
    text = dict.fromkeys(["nearest_unit", "verdict", "warnings"], "")
    return open_study(out).novelty.fillna(text)


KINDS = ["index", "tests", "methods", "cluster-5", "anomaly-1", "audit", "unit-2"]


def test_no_page_has_a_dead_link_or_an_unfilled_word(demo_run):
    folder = demo_run / "report"
    for path in folder.glob("*.html"):
        text = path.read_text()
        for link in map(urlsplit, re.findall(r' (?:href|src)="(?!data:)([^"]+)"', text)):
            target, anchor = folder / (link.path or path.name), link.fragment.split("&")[0]
            assert target.is_file() and not link.scheme and ".." not in link.path
            assert not anchor or f'id="{anchor}"' in target.read_text()
        assert not re.search(r"\bnan\b|\binf\b|<NA>|\{", Markup(text).striptags()), path.name
    figures = list(folder.glob("*/*.svg"))
    assert len(figures) > 15
    for figure in figures:
        assert "Synthetic data" in "".join(ElementTree.parse(figure).getroot().itertext())


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_page_loads_offline_is_accessible_and_fits(demo_run, visit, kind):
    page = visit(demo_run / f"report/{kind}.html")
    assert page.get_by_text("Synthetic data").first.is_visible()
    audited = Axe().run(page, options={"preload": False, "resultTypes": ["violations"]})
    assert not audited.violations_count, audited.generate_report()
    check_fit(page)


def test_every_figure_that_can_be_saved_finds_its_panels_on_its_page(demo_run):
    for path in demo_run.glob("report/*.html"):
        page = path.read_text()
        wanted = set(re.findall(r'data-from="(\w+)"', page))
        assert wanted <= set(re.findall(r'data-panel="(\w+)"', page))
        assert wanted or path.name in ("methods.html", "ages.html")


def test_the_page_of_tests_says_what_the_tables_say(demo_run, visit):
    page, novelty = visit(demo_run / "report/tests.html"), novelty_of(demo_run)
    assert headline(novelty, TERRAIN) in page.inner_text("#chance")
    assert "Variance left" in page.text_content(".deciding svg")
    assert all(VERDICTS[verdict][0] in page.inner_text("#terms") for verdict in novelty["verdict"])
    order = page.locator("#chance th .badge").all_inner_texts()
    assert list(map(int, order)) == ranked(novelty)["cluster"].tolist()
    legend = pd.read_csv(demo_run / "demo/synthetic_legend.csv")["Unit"].tolist()
    for name, file, column in (
        ("distances", "distances.csv", "distance"),
        ("overlaps", "contingency.csv", "sites"),
    ):
        table = pd.read_csv(demo_run / file).pivot(index="unit", columns="cluster", values=column)
        rows = [row.split("\t") for row in page.locator(f"#{name} tbody tr").all_inner_texts()]
        shown = {unit: [float(cell or 0) for cell in cells] for unit, *cells in rows}
        assert list(shown)[: len(legend)] == legend
        for unit in legend:
            assert shown[unit] == pytest.approx(table.loc[unit].tolist(), abs=0.051, rel=0.005)


def test_a_cluster_page_draws_the_distances_of_the_table(demo_run, visit):
    distances = pd.read_csv(demo_run / "distances.csv").sort_values("distance")
    page = visit(demo_run / "report/cluster-2.html")
    panels = page.locator("#separation .panels svg").all_text_contents()
    assert len(panels) == 3
    for panel, row in zip(panels, distances.query("cluster == 2").itertuples(), strict=False):
        assert f"{row.unit}Cluster 2distance {row.distance:.2f}" in panel
    galleries = page.locator(".gallery").all()
    assert [each.locator("image").count() for each in galleries] == [4, 4]
    sites = pd.read_csv(demo_run / "sites.csv")
    for text in galleries[0].locator("svg").all():
        north, side, east = re.search(
            r"([\d.]+)°([NS]) ([\d.]+)°E", text.get_attribute("aria-label")
        ).groups()
        apart = np.hypot(
            sites["lon"] - float(east), sites["lat"] - float(f"{'-' * (side == 'S')}{north}")
        )
        assert apart.min() < 0.1 and sites["cluster"][apart.idxmin()] == 2


def test_a_cluster_has_one_colour_on_every_page_and_figure(demo_run):
    folder, seen = demo_run / "report", set()
    for path in [*folder.glob("*.html"), *folder.glob("*/cluster*.svg")]:
        text = path.read_text()
        seen |= set(re.findall(r'data-cluster="(\d+)" style="background:(#\w+)', text))
        discs = re.findall(r'r="9.5" fill="(#\w+)"[^>]*></circle><text[^>]*>(\d+)<', text)
        seen |= {(number, colour) for colour, number in discs}
    assert seen == {(str(n), cluster_colour(n)) for n in novelty_of(demo_run)["cluster"]}


def test_mars_fits_names_its_source_and_crosses_units_with_clusters(mars_run, visit):
    for name in ("audit.html", "cluster-1.html", "index.html", "tests.html"):
        page = visit(mars_run / "report" / name)
        assert "DERIVED" in page.inner_text("footer")
        assert "Synthetic" not in page.content() and str(mars_run.parent) not in page.content()
        check_fit(page)
    labels = [svg.locator("text").all_text_contents() for svg in page.locator("#crossed svg").all()]
    clusters, units = [texts[-3] for texts in labels], [texts[-1].split()[0] for texts in labels]
    assert clusters[0] == clusters[2] != clusters[1] == clusters[3]
    assert units[0] == units[1] != units[2] == units[3]


def test_the_top_gives_one_answer_and_the_map_leads_to_each_anomaly(demo_run, visit):
    page, anomalies = visit(demo_run / "report/index.html"), pd.read_csv(demo_run / "anomalies.csv")
    cluster = f"cluster {anomalies['same_as_cluster'][0]:.0f}"
    assert page.inner_text(".headline").startswith(
        f"One new kind of terrain was found: {cluster} ("
    )
    assert page.get_attribute(".headline a", "href") == f"{cluster.replace(' ', '-')}.html"
    assert re.search(r"\d°[NS] [\d.]+°E\)", page.inner_text(".headline"))
    assert "anomaly" not in page.inner_text(".answer") and cluster in page.inner_text("#first")
    page.locator("a.pin", has_text="A1").locator("rect").click()
    page.wait_for_url("**/anomaly-1.html*")
    assert f"same ground as {cluster}, so they are one finding" in page.inner_text("#verdict")
    assert [each.locator("image").count() for each in page.locator(".gallery").all()] == [4, 4]
    last = visit(demo_run / f"report/anomaly-{len(anomalies)}.html")
    assert "Not significant" in last.inner_text("h1")


def test_a_report_holds_its_files_its_licence_and_methods_to_copy(demo_run, visit, tmp_path):
    files = demo_run / "report/terrasift-files"
    with zipfile.ZipFile(files / "downloads/gis.zip") as packed:
        assert packed.read("clusters.tif") == (demo_run / "clusters.tif").read_bytes()
        outlines = packed.extract("outlines.gpkg", tmp_path)
    layers = set(gpd.list_layers(demo_run / "clusters.gpkg")["name"]) - {"sites"}
    assert set(gpd.list_layers(outlines)["name"]) == layers
    whole = gpd.read_file(demo_run / "clusters.gpkg", layer="clusters")
    assert gpd.read_file(outlines, layer="clusters").equals(whole)
    check_holds_its_files(demo_run / "report")
    assert "Agafonkin" in (files / "leaflet-licence.txt").read_text()
    page = visit(
        demo_run / "report/methods.html", permissions=["clipboard-read", "clipboard-write"]
    )
    page.get_by_role("button", name="Copy").click()
    page.get_by_role("button", name="Copied").wait_for()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert all(words in copied for words in ("We used terrasift", "Helgeson", "This departs from"))


def test_the_audit_and_a_units_page_say_what_the_tables_say(mars_run, visit):
    units, page = pd.read_csv(mars_run / "units.csv"), visit(mars_run / "report/audit.html")
    assert "may still be real" in page.inner_text("#contacts")
    assert page.locator("#mismatches tbody tr").count() == len(
        pd.read_csv(mars_run / "mismatches.csv")
    )
    row = units.set_index("unit").loc["lHl"]
    page.locator("#units th a", has_text="lHl").click()
    said = page.inner_text("#verdict")
    assert f"{row.recognised_area_share:.0%} of its area" in said
    assert re.search(rf"Most alike\s+{row.nearest_unit} ", said)
    left_out = visit(mars_run / "report/index.html").inner_text("#missed")
    assert f"{44 - (units['sites'] >= 8).sum()} of the 44 units" in left_out
