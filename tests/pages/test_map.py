"""The interactive map, by mouse, touch and keyboard."""

import re
import shutil
from importlib import import_module
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from browsing import PIXEL, details_at, point_at, saved, settle, state_of
from PIL import Image
from skimage.color import rgb2hsv

from terrasift import open_study
from terrasift.pages.figures.palette import channels, cluster_colour


def sites_of(out, where):
    """Those well inside their cluster's outline, which parts from the squares near its edge."""
    sites = pd.read_csv(out / "sites.csv").dropna(subset="unit").query(where)
    inner = gpd.read_file(out / "clusters.gpkg", layer="clusters").set_index("cluster").geometry
    inner = dict(zip(inner.index, shapely.buffer(inner.to_numpy(), -2), strict=True))
    lon = (sites["lon"] + 180) % 360 - 180
    return sites[shapely.contains_xy(sites["cluster"].map(inner).to_numpy(), lon, sites["lat"])]


def hue_and_saturation(colour):
    return rgb2hsv(np.array([[colour]], np.uint8))[0, 0, :2]


@pytest.mark.parametrize(
    ("view", "where"), [("global", "abs(lat) < 50"), ("north", "lat > 62"), ("south", "lat < -62")]
)
def test_a_click_tells_of_the_site_that_is_drawn_there(demo_run, visit, view, where):
    page = visit(demo_run / "report/index.html")
    page.select_option(".map .view", view)
    # An anomaly's pin is a link, which a click would follow.
    sites = sites_of(demo_run, f"{where} and anomaly == 0")
    for site in sites.sample(5, random_state=0).itertuples():
        told = details_at(page, site.lon, site.lat)
        assert told.startswith(f"Site {site.site},") and f"Cluster {site.cluster} " in told
        drawn = page.evaluate(PIXEL, point_at(page, site.lon, site.lat))
        hues = [hue_and_saturation(c)[0] for c in (drawn, channels(cluster_colour(site.cluster)))]
        assert abs((hues[0] - hues[1] + 0.5) % 1 - 0.5) < 0.04
    page.mouse.dblclick(*point_at(page, site.lon, site.lat))
    settle(page)
    assert "index.html#map&" in page.url and page.locator(".chosen").count()


def test_the_view_is_in_the_address_and_back_restores_it(demo_run, visit):
    page, site = (
        visit(demo_run / "report/index.html"),
        sites_of(demo_run, "0 < lon < 9 and 0 < lat < 8").iloc[0],
    )
    for _ in range(2):
        page.get_by_role("button", name="Zoom in").click()
        settle(page)
    x, y = point_at(page, site.lon, site.lat)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 90, y + 40, steps=3)
    page.mouse.up()
    assert point_at(page, site.lon, site.lat) == pytest.approx((x - 90, y + 40), abs=2)
    page.select_option(".map .layer", "units")
    page.get_by_role("checkbox", name="Clusters").check()
    told = details_at(page, site.lon, site.lat)
    sent = visit(demo_run / "report/index.html", address="#" + page.url.partition("#")[2])
    assert " ".join(sent.inner_text(".details").split()) == told and f"Site {site.site}," in told
    assert sent.get_by_role("checkbox", name="Clusters").is_checked()
    assert sent.text_content(".scale") == page.text_content(".scale")
    for _ in range(3):
        page.go_back()
    settle(page)
    assert page.input_value(".map .layer") == "clusters" and "at" in state_of(page)
    page.get_by_role("button", name="Reset").click()
    assert state_of(page) == {}


def test_the_key_follows_the_layer_and_picks_one_out(demo_run, visit):
    page = visit(demo_run / "report/index.html")
    legend = pd.read_csv(demo_run / "demo/synthetic_legend.csv")["Unit"].tolist()
    page.select_option(".map .layer", "site-units")
    settle(page)
    assert page.locator(".key b").all_inner_texts() == [f"{unit} " for unit in legend]
    assert "Mixed" in page.inner_text(".key")
    frame, key = (page.locator(f".map .{name}").bounding_box() for name in ("frame", "key"))
    assert frame["y"] <= key["y"] < frame["y"] + frame["height"]
    page.select_option(".map .layer", "clusters")
    page.click(".key button[data-value='2']")
    for site in sites_of(demo_run, "abs(lat) < 50").groupby("cluster").head(1).itertuples():
        saturation = hue_and_saturation(page.evaluate(PIXEL, point_at(page, site.lon, site.lat)))[1]
        assert (saturation > 0.25) == (site.cluster == 2)


def test_every_layer_draws_and_a_feature_reads_its_own_value(demo_run, visit):
    page = visit(demo_run / "report/index.html")
    for layer in page.locator(".map .layer option").evaluate_all("(o) => o.map((e) => e.value)")[
        :14
    ]:
        page.select_option(".map .layer", layer)
        settle(page)
        assert page.get_attribute(".map", "data-drawn") == layer
    site = pd.read_csv(demo_run / "features.csv").query("0 < lon < 9 and 0 < lat < 8").iloc[0]
    told = re.search(r"Relief ([\d,]+) m", details_at(page, site.lon, site.lat))[1]
    assert float(told.replace(",", "")) == pytest.approx(site.relief_m, rel=0.01)


def test_ground_like_a_site_is_the_rest_of_its_terrain(demo_run, visit):
    page, anomaly = visit(demo_run / "report/index.html"), pd.read_csv(demo_run / "anomalies.csv")
    # Clear of the anomaly's pin, which is a link.
    south = sites_of(demo_run, f"anomaly == 1 and lat < {anomaly.loc[0, 'lat'] - 10}")
    place = tuple(south[["lon", "lat"]].iloc[3])
    page.evaluate(f"location.hash = '#map&at={place[0]},{place[1]},20'")
    details_at(page, *place)
    page.get_by_role("button", name="Show ground like this").click()
    assert "at" not in state_of(page)
    settle(page)
    pins = page.locator(".pin").all_text_contents()
    assert pins[0] == "This" and len(pins) > 3 and "best matches" in page.inner_text(".key")
    assert re.search(r"Ground like site \d+ 100%", details_at(page, *place))
    row = int(state_of(page)["like"])
    ranks = open_study(demo_run).similar(place)["rank"]
    shown = page.evaluate(
        """async ([count, row]) => [
            ...(await likenessLayer(await load("about"), { count, site: () => ({}) }, row)).values
        ]""",
        [len(ranks), row],
    )
    assert shown == pytest.approx((100 - 100 * (ranks - 1) / len(ranks)).tolist(), abs=0.3)
    sites = pd.read_csv(demo_run / "sites.csv").assign(shown=shown)
    own, other = (
        sites.query(where)["shown"].median() for where in ("anomaly == 1", "cluster == 1")
    )
    assert own > 94 > other


def test_taps_choose_sites_and_a_pinch_zooms(demo_run, visit):
    page = visit(demo_run / "report/index.html", 800, has_touch=True)
    for site in sites_of(demo_run, "cluster == 1 and abs(lat) < 30").iloc[[0, -1]].itertuples():
        page.touchscreen.tap(*point_at(page, site.lon, site.lat))
        page.get_by_text(f"Site {site.site},").wait_for()
    (x, y), fingers = point_at(page, 0, 0), page.context.new_cdp_session(page)
    for kind, apart in (("touchStart", 30), ("touchMove", 60), ("touchMove", 90), ("touchEnd", 0)):
        points = [{"x": x + side * apart, "y": y} for side in (-1, 1) if apart]
        fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        settle(page)
    across = float(state_of(page)["at"].split(",")[2])
    assert across == pytest.approx(np.degrees(2 * 2.7067) / 3, rel=0.1)


def test_the_keyboard_alone_reads_a_site_and_opens_its_cluster(demo_run, visit):
    page = visit(demo_run / "report/index.html")
    page.focus(".map .frame")
    for key in ("Equal", "Equal", "ArrowRight"):
        before = page.url
        page.keyboard.press(key)
        page.wait_for_function("(before) => location.href !== before", arg=before)
    page.keyboard.press("Enter")
    settle(page)
    assert float(state_of(page)["site"].split(",")[0]) > 3
    site = int(re.match(r"Site (\d+),", page.inner_text(".details"))[1])
    for _ in range(3):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    cluster = pd.read_csv(demo_run / "sites.csv", index_col="site")["cluster"][site]
    page.wait_for_url(f"**/cluster-{cluster}.html*")


def test_places_are_found_by_name_or_by_coordinates(mars_run, visit):
    page = visit(mars_run / "report/index.html")
    for text in ("olympus mons", "18.6N 226.2E", "-133.8, 18.6"):
        page.fill(".search input", text)
        page.keyboard.press("Enter")
        page.wait_for_function("location.hash.includes('site=')")
        settle(page)
        assert [*map(float, state_of(page)["site"].split(","))][1] == pytest.approx(18.6, abs=0.2)
        assert "Ave" in page.inner_text(".details")
        assert "Lycus Sulci" in page.locator(".frame .name").all_text_contents()
        page.get_by_role("button", name="Reset").click()
    page.fill(".search input", "Barsoom")
    page.keyboard.press("Enter")
    page.get_by_text("No name holds").wait_for()


def test_figures_are_saved_whole_and_as_shown(demo_run, visit, tmp_path):
    page = visit(demo_run / "report/cluster-2.html")
    page.select_option(".map .layer", "units")
    settle(page)
    legend = pd.read_csv(demo_run / "demo/synthetic_legend.csv")["Unit"].tolist()
    for holder, words, pictures in ((".map", legend, 1), ("#gallery", ["North is up"], 8)):
        svg, png = (
            saved(page, page.locator(f"{holder} .save [value={f}]"), tmp_path)
            for f in ("svg", "png")
        )
        root = ElementTree.parse(svg).getroot()
        assert all(word in "".join(root.itertext()) for word in [*words, "Synthetic data"])
        assert svg.read_text().count('href="data:image') == pictures
        with Image.open(png) as image:
            assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1)
            assert image.width == pytest.approx(float(root.get("width")[:-2]) / 25.4 * 300, abs=1)
            assert np.array(image.convert("L")).std() > 20
    table = pd.read_csv(saved(page, page.get_by_role("button", name="Save table"), tmp_path))
    assert set(table["cluster"]) == {2} and "cluster-2.html" in page.url


def test_firefox_draws_the_map_and_answers_a_click(demo_run, tmp_path):
    if not (binary := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not installed")
    site = sites_of(demo_run, "20 < lon < 40 and 0 < lat < 8").iloc[0]
    driver = pytest.importorskip("marionette_driver.marionette")
    firefox = driver.Marionette(bin=binary, headless=True, port=0, gecko_log=str(tmp_path / "log"))
    try:
        firefox.start_session()
        address = f"#map&layer=units&at={site.lon},{site.lat},60"
        firefox.navigate((demo_run / "report/index.html").as_uri() + address)
        find, wait = (
            firefox.find_element,
            import_module("marionette_driver").Wait(firefox, timeout=60),
        )
        wait.until(lambda _: find("css selector", ".map").get_attribute("data-drawn") == "units")
        find("css selector", ".frame").click()
        wait.until(lambda _: find("css selector", ".details").text)
        told = find("css selector", ".details").text
        assert told.startswith(f"Site {site.site},") and f"Mapped here\n{site.unit} " in told
    finally:
        firefox.quit()
        firefox.cleanup()
