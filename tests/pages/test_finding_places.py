"""The map's search, its key, and what its links mark."""

import re

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from browsing import IN_SIGHT, details_at, point_at, settle, state_of
from support import terrasift


def found_by(page, text):
    page.evaluate("document.querySelector('.found').replaceChildren()")
    page.fill(".search input", text)
    page.keyboard.press("Enter")
    page.wait_for_selector(".found:not(:empty)")
    return page.inner_text(".found")


def test_the_search_takes_names_as_they_are_spoken_and_says_what_it_found(mars_run, visit):
    page = visit(mars_run / "report/index.html")
    for typed, meant in {
        "Gale crater": "Found Gale crater, 154 km across, at 5.37°S 137.81°E.",
        "hellas basin": "Found Hellas Planitia",
        "Argyre": "Found Argyre Planitia",
        "Mount Olympus": "Found Olympus Mons",
        "koval'sky": "Found Koval'sky crater",
        "(18.6N, 226.2E)": "Read as 18.60°N 226.20°E.",
        "18°36'N 133°48'W": "Read as 18.60°N 226.20°E.",
        "18 36 N, 226 12 E": "Read as 18.60°N 226.20°E.",
        "[-42.4, 137.8]": "Read as 42.40°S 137.80°E.",
        "-42.4, 70.5": "Read as 70.50°N 317.60°E, with the longitude first. Or did you mean: 42.40°S",  # noqa: E501
    }.items():
        assert found_by(page, typed).startswith(meant), typed
    page.click(".found button")
    page.wait_for_function("location.hash.includes('site=70.5')")
    assert found_by(page, "utopia rupes").startswith("Found Utopia Rupēs")
    found_by(page, "Olympus Mons")
    settle(page)
    assert "Olympus Mons" in page.locator(".pin").all_text_contents()
    page.get_by_role("button", name="Reset").click()
    settle(page)
    labelled = page.locator(".frame .name").all_text_contents()
    assert labelled and "Olympus Rupes" not in labelled


def test_the_view_survives_a_section_link_and_a_trip_to_the_pole(demo_run, visit):
    page = visit(demo_run / "report/index.html", address="#map&layer=units&at=20,10,60")
    scale = page.text_content(".scale")
    page.click("nav a[href='#clusters']")
    settle(page)
    assert page.input_value(".map .layer") == "units" and page.text_content(".scale") == scale
    assert page.locator("nav").evaluate(IN_SIGHT)
    page.mouse.move(*point_at(page, 0, 0))
    page.wait_for_selector(".readout:not(:empty)")
    page.select_option(".map .view", "north")
    settle(page)
    assert page.text_content(".readout") == ""
    page.select_option(".map .view", "global")
    assert state_of(page)["at"] == "20,10,60"


@pytest.mark.parametrize("size", [(1280, 800), (390, 760)])
def test_the_map_and_its_key_are_on_the_first_screen_and_stay_there(demo_run, visit, size):
    page = visit(demo_run / "report/index.html")
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    settle(page)
    assert page.locator(".map .frame").evaluate(IN_SIGHT)
    assert page.locator(".key button").first.evaluate(IN_SIGHT)
    details_at(page, 0, 0)
    page.locator(".key").scroll_into_view_if_needed()
    assert page.locator(".key").evaluate("(key) => key.scrollHeight <= key.clientHeight + 1")
    assert page.get_by_role("button", name="Show ground like this").evaluate(IN_SIGHT)
    page.get_by_role("button", name="Full screen").click()
    assert page.locator(".map").bounding_box()["height"] == size[1]


def test_the_key_explains_outlines_and_gives_a_quantity_a_colour_bar(demo_run, visit):
    page = visit(demo_run / "report/index.html", address="#map&layer=unusualness&outlines=units")
    assert page.locator(".key .bar").count() == 1 and "Outlines of units" in page.inner_text(".key")
    groups = page.locator(".layer optgroup").evaluate_all(
        "(all) => all.map((g) => g.children.length)"
    )
    assert len(groups) > 5 and max(groups) <= 12


def test_each_link_to_the_map_marks_what_it_names(mars_run, visit):
    page = visit(mars_run / "report/audit.html")
    page.locator("#mismatches a[href^='#map']").first.click()
    settle(page)
    assert "Mismatch 1" in page.locator(".pin").all_text_contents()
    assert "Outline of mismatch 1" in page.inner_text(".key")
    link = page.locator("#contacts table a[href^='#map']").first
    named = link.evaluate(
        "(a) => [...a.closest('tr').querySelectorAll('.unit')].map((u) => u.innerText)"
    )
    link.click()
    settle(page)
    assert " and ".join(named) in page.locator(".pin").all_text_contents()
    assert page.locator(".frame .subject").count()


def test_an_anomaly_near_a_pole_opens_in_the_polar_view(mars_run, visit):
    anomalies = pd.read_csv(mars_run / "anomalies.csv")
    polar = anomalies.loc[anomalies["lat"].abs().idxmax()]
    assert abs(polar["lat"]) > 65
    page = visit(mars_run / f"report/anomaly-{polar['anomaly']}.html")
    assert page.input_value(".map .view") == ("north" if polar["lat"] > 0 else "south")


@pytest.mark.slow
def test_listed_places_open_named_on_the_map_with_the_unit_at_each_point(data, tmp_path, visit):
    mars, rng = data / "mars", np.random.default_rng(0)
    places = pd.DataFrame({"lon": rng.uniform(-170, 170, 12), "lat": rng.uniform(-50, 50, 12)})
    places.loc[:1] = [[77.45, 18.44], [-125.75, 68.22]]
    places.assign(name=["Perseverance", "Phoenix", *"CDEFGHIJKL"]).to_csv(
        tmp_path / "places.csv", index=False
    )
    inputs = "--dem", mars / "mola_8ppd.tif", "--geology", mars / "sim3292_rebuilt.gpkg"
    terrasift(tmp_path, "run", *inputs, "--set=sites.path=places.csv", "--set=novelty.replicates=9")
    geology = gpd.read_file(mars / "sim3292_rebuilt.gpkg")
    points = gpd.GeoDataFrame(geometry=gpd.points_from_xy(places.lon, places.lat), crs=geology.crs)
    truth = points.sjoin(geology)["Unit"].tolist()
    page = visit(tmp_path / "results/report/index.html")
    assert {"Perseverance", "Phoenix"} <= set(page.locator(".pin").all_text_contents())
    assert page.locator("#places .unit").all_inner_texts() == truth
    assert pd.read_csv(tmp_path / "results/sites.csv")["unit_at_point"].tolist() == truth
    assert "the median of your places is" in page.text_content("#unusual")
    assert "usual" not in page.text_content("#unusual table")
    at_point = dict(zip(pd.read_csv(tmp_path / "places.csv")["name"], truth, strict=True))
    for row in page.locator("#unusual tbody tr").all():
        name = re.match(r"\s*\d+\. (\w+):", row.text_content())[1]
        assert row.locator(".unit").text_content() == at_point[name]
    audit = (tmp_path / "results/report/audit.html").read_text()
    assert not re.search("No sizeable area|No ground here|contact’s line", audit)  # noqa: RUF001
    assert printed_pages(visit(tmp_path / "results/report/places.html")) <= 2 * len(places)


def printed_pages(page):
    return len(re.findall(rb"/Type /Page\b", page.pdf(format="A4")))


def test_the_audit_prints_in_a_few_pages_with_its_long_tables(mars_run, visit):
    assert 1 < printed_pages(visit(mars_run / "report/audit.html")) <= 20
