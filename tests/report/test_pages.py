"""The demo's and Mars's reports in a real browser."""

import re
from urllib.parse import urlsplit
from urllib.request import url2pathname
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from terrasift.report.figures.palette import channels, cluster_colour
from terrasift.report.text.headlines import headline
from terrasift.report.text.vocabulary import TERRAIN
from terrasift.stores.tables import ranked


def novelty_of(out):
    text = dict.fromkeys(["nearest_unit", "verdict", "warnings"], "")
    return pd.read_csv(out / "novelty.csv").fillna(text)


def test_every_page_loads_offline_fits_and_has_no_dead_link(demo_run, visit, check_fit):
    folder, linked = demo_run / "report", set()
    for path in folder.glob("*.html"):
        page = visit(path)
        assert page.get_by_text("Synthetic data").first.is_visible()
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        assert not re.search(r"\bnan\b|\binf\b|<NA>|\{", page.inner_text("body"))
        for link in map(urlsplit, page.evaluate("[...document.links].map((a) => a.href)")):
            target = folder.joinpath(url2pathname(link.path))
            assert link.scheme == "file" and target.is_file() and target.is_relative_to(folder)
            assert not link.fragment or f'id="{link.fragment}"' in target.read_text()
            linked.add(target)
        check_fit(page)
        page.close()
    figures = list(folder.glob("*/*.svg"))
    assert len(figures) > 15 and linked >= set(figures)
    for figure in figures:
        assert "Synthetic data" in "".join(ElementTree.parse(figure).getroot().itertext())


def test_the_overview_says_what_the_tables_say(demo_run, visit):
    page, novelty = visit(demo_run / "report/index.html"), novelty_of(demo_run)
    assert page.inner_text(".headline") == headline(novelty, TERRAIN)
    order = page.locator(".ranking th .badge").all_inner_texts()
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


@pytest.mark.parametrize(
    ("view", "where"), [("global", "abs(lat) < 50"), ("north", "lat > 62"), ("south", "lat < -62")]
)
def test_hover_tells_of_the_site_drawn_there_and_a_click_opens_its_cluster(
    demo_run, visit, point_at, view, where
):
    page = visit(demo_run / "report/index.html")
    layer = Image.open(demo_run / f"report/terrasift-files/{view}-clusters.png").convert("RGB")
    sites = pd.read_csv(demo_run / "sites.csv").dropna().query(where)
    for site in sites.sample(8, random_state=0).itertuples():
        x, y = point_at(page, site.lon, site.lat, view)
        page.mouse.move(x, y)
        tip = page.inner_text(".tip")
        assert f"Site {site.site}," in tip and f"Unit {site.unit} " in tip
        assert tip.startswith(f"Cluster {site.cluster}:")
        box = page.locator(f".{view} .stage").bounding_box()
        scale = layer.width / box["width"]
        drawn = layer.getpixel((int((x - box["x"]) * scale), int((y - box["y"]) * scale)))
        assert drawn == channels(cluster_colour(site.cluster))
    page.mouse.click(x, y)
    page.wait_for_url(f"**/cluster-{site.cluster}.html")


def test_the_map_zooms_pans_and_switches(demo_run, visit, point_at):
    page = visit(demo_run / "report/index.html")
    frame = page.locator(".global .frame")
    site = pd.read_csv(demo_run / "sites.csv").query("0 < lon < 12 and 0 < lat < 8").iloc[0]
    before = frame.screenshot()
    page.get_by_role("button", name="Geologic map").click()
    page.evaluate("Promise.all([...document.images].map((image) => image.decode()))")
    assert frame.screenshot() != before and page.locator("[data-for=units]").is_visible()
    assert frame.locator(".colours").get_attribute("src").endswith("global-units.png")
    for _ in range(2):
        frame.get_by_role("button", name="Zoom in").click()
    width = frame.bounding_box()["width"]
    assert frame.locator(".stage").bounding_box()["width"] == pytest.approx(4 * width, abs=1)
    x, y = point_at(page, site.lon, site.lat, "global")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 90, y + 40, steps=3)
    page.mouse.up()
    assert point_at(page, site.lon, site.lat, "global") == pytest.approx((x - 90, y + 40), abs=1)
    page.mouse.move(x - 89, y + 40)
    assert f"Site {site.site}," in page.inner_text(".tip") and page.url.endswith("index.html")


def test_a_first_tap_tells_and_a_second_opens(demo_run, visit, point_at):
    page = visit(demo_run / "report/index.html", 800, has_touch=True)
    site = pd.read_csv(demo_run / "sites.csv").query("20 < lon < 40 and 0 < lat < 8").iloc[0]
    page.touchscreen.tap(*point_at(page, site.lon, site.lat, "global"))
    assert "Tap again" in page.inner_text(".tip")
    page.touchscreen.tap(*point_at(page, site.lon, site.lat, "global"))
    page.wait_for_url(f"**/cluster-{site.cluster}.html")


def test_a_cluster_has_one_colour_on_every_page_and_figure(demo_run):
    folder, seen = demo_run / "report", set()
    for path in [*folder.glob("*.html"), *folder.glob("*/*.svg")]:
        text = path.read_text()
        seen |= set(re.findall(r'data-cluster="(\d+)" style="background:(#\w+)', text))
        discs = re.findall(r'r="9.5" fill="(#\w+)"[^>]*></circle><text[^>]*>(\d+)<', text)
        seen |= {(number, colour) for colour, number in discs}
    assert seen == {(str(n), cluster_colour(n)) for n in novelty_of(demo_run)["cluster"]}


def test_mars_fits_names_its_source_and_crosses_units_with_clusters(mars_run, visit, check_fit):
    for name in ("cluster-1.html", "index.html"):
        page = visit(mars_run / "report" / name)
        assert "DERIVED" in page.inner_text("footer")
        assert "Synthetic" not in page.content() and str(mars_run.parent) not in page.content()
        check_fit(page)
    labels = [svg.locator("text").all_text_contents() for svg in page.locator("#crossed svg").all()]
    clusters, units = [texts[-3] for texts in labels], [texts[-1].split()[0] for texts in labels]
    assert clusters[0] == clusters[2] != clusters[1] == clusters[3]
    assert units[0] == units[1] != units[2] == units[3]


def test_the_top_says_where_to_look_and_the_map_leads_to_each_anomaly(demo_run, visit, point_at):
    page, first = (
        visit(demo_run / "report/index.html"),
        pd.read_csv(demo_run / "anomalies.csv").iloc[0],
    )
    assert "Anomaly 1 is significant" in page.inner_text("#first")
    assert page.locator("#anomalies tbody tr").count() == 25
    page.get_by_role("button", name="Anomalies").click()
    page.mouse.click(*point_at(page, first["lon"], first["lat"], "global"))
    page.wait_for_url("**/anomaly-1.html")
    said = page.inner_text("#verdict")
    assert f"A distance of {first['distance']:.1f} from the rest of {first['lies_on']}" in said
    assert all(words in said for words in ("p = 0.025", "units that touch", "on random planets"))
    assert [each.locator("image").count() for each in page.locator(".gallery").all()] == [4, 4]
    last = visit(demo_run / "report/anomaly-25.html")
    assert "Not significant" in last.inner_text("h1")
