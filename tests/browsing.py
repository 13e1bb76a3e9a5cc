"""Driving a report's pages in a browser."""

import json
import re

import numpy as np
from pyproj import Proj

# The elements that stick out of the page. Those inside a map or a scrolling box are clipped by it.
OVERFLOWING = """() => [...document.body.querySelectorAll("*")].filter((element) =>
    !element.parentElement.closest("nav, .frame, svg, .unit" + (matchMedia("print").matches ? "" : ", .scroll, table"))
    && element.getBoundingClientRect().right > document.documentElement.clientWidth + 1
).map((element) => element.outerHTML.slice(0, 120))"""  # noqa: E501
PIXEL = """([x, y]) => {
    const canvas = document.querySelector(".frame canvas"), box = canvas.getBoundingClientRect();
    const at = [(x - box.x) / box.width * canvas.width, (y - box.y) / box.height * canvas.height];
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.drawImage(canvas, -Math.floor(at[0]), -Math.floor(at[1]));
    return [...pen.getImageData(0, 0, 1, 1).data].slice(0, 3);
}"""
IN_SIGHT = """(element) => {
    const box = element.getBoundingClientRect();
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    return element.contains(document.elementFromPoint(x, y));
}"""


def settle(page):
    """Wait until a page's map, if it has one, is drawn."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    page.wait_for_function("[...document.querySelectorAll('.map')].every((m) => m.dataset.drawn)")


def check_fit(page):
    """Assert that a page fits a phone, and the printable width of A4."""
    page.evaluate("document.querySelectorAll('details').forEach((d) => (d.open = true))")
    for media, width in (("screen", 340), ("print", 680)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 900})
        settle(page)
        overflowing = page.evaluate(OVERFLOWING)
        assert overflowing == [], (page.url, media, overflowing)
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def state_of(page):
    """The map's state, as its address gives it."""
    return dict(part.split("=") for part in page.url.partition("#")[2].split("&")[1:])


def point_at(page, lon, lat):
    """Where PROJ puts a longitude and latitude on the screen, for the map as it is shown."""
    settle(page)
    (frame := page.locator(".map .frame")).scroll_into_view_if_needed()
    views, name = page.evaluate("load('about')")["views"], page.input_value(".map .view")
    view, box = next(v for v in views if v["name"] == name), frame.bounding_box()
    project = Proj(proj=view["kind"], lon_0=view["lon"], lat_0=view["lat"], R=1)
    left, right, bottom, top = view["bounds"]
    width, height = box["width"] - 2, box["height"] - 2
    centre = (left + right) / 2, (bottom + top) / 2
    scale = min(width / (right - left), height / (top - bottom))
    opening = json.loads(page.get_attribute(".map", "data-page"))["state"]
    if at := (opening | state_of(page)).get("at"):
        east, north, *sides = map(float, at.split(","))
        fitting = (
            side / np.radians(arc) for side, arc in zip((width, height), sides, strict=False)
        )
        centre, scale = project(east, north), max(min(fitting), scale)
    x, y = (scale * (own - middle) for own, middle in zip(project(lon, lat), centre, strict=True))
    return box["x"] + box["width"] / 2 + x, box["y"] + box["height"] / 2 - y


def details_at(page, lon, lat):
    """Click a place on the map, and return what is told of it."""
    page.mouse.click(*point_at(page, lon, lat))
    settle(page)
    return " ".join(page.inner_text(".details").split())


def saved(page, button, folder):
    """The file that a button downloads."""
    with page.expect_download() as download:
        button.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def check_holds_its_files(folder):
    """Assert that every table or GIS file that a report's pages speak of is in its folder."""
    held = {path.name for path in folder.rglob("*")}
    for path in folder.glob("*.html"):
        # The inputs are named in the footer and the methods, and are the user's own.
        main = path.read_text().partition("<footer")[0] if path.name != "methods.html" else ""
        main = re.sub(r"(?s)<section id=\"(changes|limits)\">.*?</section>", "", main)
        assert set(re.findall(r"[\w-]+\.(?:csv|gpkg|zip)\b", main)) <= held, path.name
