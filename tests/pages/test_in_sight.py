"""No answer is hidden: by the map's frame or card, on a phone, or in print."""

import re
import shutil
import subprocess
from functools import partial

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from browsing import IN_SIGHT, details_at, point_at, settle, state_of

PHONE = {"width": 390, "height": 760}
CLUSTERS_ON_CARDS = """async (places) => {
    const about = await load("about"), sites = cellsOf(about.sites), [view] = about.views;
    const layer = about.layers.find(({ id }) => id === "clusters"), told = [];
    for (const place of places) {
        const spot = spotOf(about.views, view, place);
        const [[, own]] = await rowsOfCard(layer, spot, sites.finder()(...place));
        told.push([own.entry.value, (await factOf(layer, spot, -1))?.entry.value ?? -1]);
    }
    return told;
}"""
BROKEN_WORDS = """() => [...document.querySelectorAll("th, td")].flatMap((cell) => {
    const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), broken = [];
    while (texts.nextNode()) {
        for (const word of texts.currentNode.data.matchAll(/[A-Za-z]{4,}/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, word.index);
            range.setEnd(texts.currentNode, word.index + word[0].length);
            if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) broken.push(word[0]);
        }
    }
    return broken;
})"""  # noqa: E501


def on_phone(visit, path, address=""):
    page = visit(path, PHONE["width"], has_touch=True)
    page.set_viewport_size(PHONE)
    page.evaluate("(address) => address && (location.hash = address)", address)
    settle(page)
    return page


def test_the_card_gives_each_site_its_cluster_in_the_table_even_at_the_edges(mars_run, visit):
    sites, page = pd.read_csv(mars_run / "sites.csv"), visit(mars_run / "report/index.html")
    on_edge = (sites["lon"] % 360 == 180) | (sites["lat"].abs() > 85)
    sites = pd.concat([sites[on_edge], sites.sample(250, random_state=0)])
    own, drawn = np.array(page.evaluate(CLUSTERS_ON_CARDS, sites[["lon", "lat"]].values.tolist())).T
    assert own.tolist() == sites["cluster"].tolist() and (drawn > 0).all()
    for site in sites[own != drawn][:1].itertuples():
        page.evaluate(f"location.hash = '#map&site={site.lon},{site.lat}'")
        page.get_by_text("is drawn over this part of the site").wait_for()
    for lon, lat in (180, -90), (180, 90), (180, 10), (-180, -50):
        page.evaluate(f"location.hash = '#map&site={lon},{lat}'")
        settle(page)
        assert re.search(r"(?s)Cluster\s+\d.*Mapped here", page.inner_text(".details"))


def check_in_frame(page, shapes):
    points = shapely.get_coordinates(shapely.segmentize(shapes.to_numpy(copy=True), 2))
    x, y = point_at(page, *points.T)
    box = page.locator(".map .frame").bounding_box()
    assert (np.abs(x - box["x"] - box["width"] / 2) <= box["width"] / 2 + 1).all(), page.url
    assert (np.abs(y - box["y"] - box["height"] / 2) <= box["height"] / 2 + 1).all(), page.url
    return max(np.ptp(x) / box["width"], np.ptp(y) / box["height"])


def test_a_map_opens_on_all_of_its_subject(mars_run, data, visit):
    geology = gpd.read_file(data / "mars/sim3292_rebuilt.gpkg")
    audit = (mars_run / "report/audit.html").read_text()
    for unit in ("lHl", "Apu"):
        name = re.search(rf'href="(unit-\d+.html)"[^>]*><i[^>]*></i>{unit}<', audit)[1]
        check_in_frame(visit(mars_run / "report" / name), geology[geology["Unit"] == unit].geometry)
    anomalies = gpd.read_file(mars_run / "clusters.gpkg", layer="anomalies").set_index("anomaly")
    from_180 = (anomalies["lon"] % 360 - 180).abs()
    across, polar = from_180.idxmin(), anomalies["lat"].abs().idxmax()
    for number, opened in (across, partial(on_phone, visit)), (polar, visit):
        page = opened(mars_run / f"report/anomaly-{number}.html")
        assert check_in_frame(page, anomalies.geometry[[number]]) > 0.25


def test_the_far_side_draws_what_the_global_map_does(mars_run, visit):
    page = visit(mars_run / "report/index.html")
    differing = page.evaluate("""async () => {
        const { views, layers } = await load("about"), far = views.at(-1), found = [];
        for (const layer of layers.filter(({ id }) => ["clusters", "units"].includes(id))) {
            for (let lon = 1.7; lon < 360; lon += 7.1) {
                const lat = 55 * Math.sin(lon);
                const at = (view, [left, top]) => ({ view, left, top, pixel: 1e-12, width: 1, height: 1 });
                const [a, b] = await Promise.all([views[0], far].map((view) => valuesIn(at(view, project(view, lon, lat)), layer, [-1])));
                if (a[0] !== b[0] || a[0] < 0) found.push([layer.id, lon]);
            }
        }
        return found;
    }""")  # noqa: E501
    assert differing == []


def test_the_key_has_what_is_in_view_with_outlines_first_and_no_pin_is_twice(mars_run, visit):
    page = visit(mars_run / "report/index.html", address="#map&layer=units&at=226,18,12")
    symbols = {each.strip() for each in page.locator(".key b").all_inner_texts()}
    assert "Ave" in symbols and "mNh" not in symbols and len(symbols) < 10
    assert f"{44 - len(symbols)} more are not in view" in page.inner_text(".key")
    page.evaluate("location.hash = '#map&layer=units&outlines=anomalies'")
    settle(page)
    assert page.inner_text(".key").startswith("Outlines of anomalies")
    pins = page.locator(".pin").all_text_contents()
    assert "A1" in pins and len(pins) == len(set(pins))
    page = visit(mars_run / "report/cluster-1.html")
    page.locator("#regions a").first.click()
    settle(page)
    assert {"Part A", "A"} & set(page.locator(".pin").all_text_contents()) == {"Part A"}


def test_the_view_is_kept_in_a_copied_address_and_on_the_way_back(demo_run, visit):
    view = {"layer": "units", "at": "20,10,60"}
    page = visit(demo_run / "report/index.html", address="#map&layer=units&at=20,10,60")
    page.set_viewport_size({"width": 1200, "height": 600})
    page.click("nav a[href='#clusters']")
    copied = visit(demo_run / "report/index.html", address="#" + page.url.partition("#")[2])
    for each in page, copied:
        settle(each)
        assert state_of(each) == view and each.input_value(".map .layer") == "units"
        assert each.locator("#clusters h2").evaluate(IN_SIGHT)
    for link in ".cards h3 a", "nav .others a >> nth=1", "text=← Overview":
        with page.expect_navigation():
            page.locator(link).first.click()
        settle(page)
    assert state_of(page) == view and page.input_value(".map .layer") == "units"


def test_a_phone_shows_the_controls_the_map_the_card_and_the_key_together(mars_run, visit):
    page = on_phone(visit, mars_run / "report/index.html", "#map&site=137.4,-4.6")
    assert page.inner_text(".details").startswith("Site ")
    for part in ".layer", ".search input", ".frame", ".details strong", ".key li":
        assert page.locator(f".map {part}").first.evaluate(IN_SIGHT), part
    card, key = (page.locator(f".map .{name}").bounding_box() for name in ("details", "key"))
    assert card["y"] + card["height"] <= key["y"]
    assert details_at(page, 300, -30).startswith("Site ")


def test_a_link_on_a_phone_lands_with_its_place_in_sight(mars_run, visit):
    page = on_phone(visit, mars_run / "report/index.html")
    page.click("#unusual summary")
    for _ in range(2):
        page.locator("#unusual a[href^='#map']").first.tap()
        settle(page)
        box = page.locator(".chosen").first.bounding_box()
        assert 50 < box["y"] < PHONE["height"] - 50 and page.locator(".frame").evaluate(IN_SIGHT)


@pytest.mark.parametrize("name", ["audit", "tests"])
def test_a_phone_breaks_no_word_of_a_table(mars_run, visit, name):
    page = on_phone(visit, mars_run / f"report/{name}.html")
    page.evaluate("document.querySelectorAll('details').forEach((d) => (d.open = true))")
    assert page.evaluate(BROKEN_WORDS) == []


def test_print_has_every_fold_and_leaves_them_as_they_were(demo_run, visit, tmp_path):
    page = visit(demo_run / "report/anomaly-1.html")
    page.evaluate(
        """addEventListener("beforeprint", () => (window.printed = document.body.innerText))"""
    )
    assert "The p-value is how often" not in page.inner_text("main")
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    assert "The p-value is how often" in page.evaluate("printed")
    assert not page.locator("details[open]").count()
    if shutil.which("pdftotext"):
        text = subprocess.check_output(["pdftotext", tmp_path / "page.pdf", "-"], text=True)
        assert f"It is {pd.read_csv(demo_run / 'anomalies.csv')['p_value'][0]:.3f}" in " ".join(
            text.split()
        )
