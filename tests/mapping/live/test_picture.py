"""What the page shows: the ground, the draft, and the sketch that comes before it."""

import base64
import io
import zlib
from dataclasses import asdict

import numpy as np
import pytest
import shapely
from axe_playwright_python.sync_playwright import Axe
from gis import command, layer_of
from PIL import Image
from rasterio import Affine
from support import write_raster

from benchmarks.live_page import HAS_GROUND, IS_SAVED, IS_SHOWN
from terrasift.inputs.maps.geology import open_map
from terrasift.mapping.labels.drawn import first_holder
from terrasift.mapping.live import session
from terrasift.mapping.live.filling import Outlines
from terrasift.mapping.live.planes import CYLINDER, Window
from terrasift.pages.figures.palette import channels
from terrasift.pages.maps.views import View
from terrasift.study.saved_study import SavedStudy

PLANES = {
    "seam": View("global", "", CYLINDER, 0, 0, (2.5, 9.5, -1.7, 1.7), 0),
    "pole": View("north", "", "laea", 0, 90, (-1, 1, -1, 1), 0),
    "region": View("region", "", "laea", 170, -30, (-0.3, 0.3, -0.2, 0.2), 0),
}
# Of the screen's pixels, those on a contact are inked.
LEAST_FILLED = 0.8


def canvas_of(hand):
    """The draft's pixels, and where their corner is on the screen."""
    draft = "document.querySelector('#draft')"
    box = f"{draft}.getBoundingClientRect()"
    address, *corner = hand.value(f"[{draft}.toDataURL(), {box}.x, {box}.y]")
    return np.array(Image.open(io.BytesIO(base64.b64decode(address.split(",")[1])))), corner


def shown_at(hand, site, places):
    """The unit whose colour is at each place, or ""."""
    pixels, corner = canvas_of(hand)
    x, y = (hand.pixels(places) - corner).astype(int).T
    shown = np.full(len(x), "", dtype=object)
    for unit in site.state()["units"]:
        is_own = np.abs(pixels[y, x, :3] - np.array(channels(unit["colour"]))).max(axis=1) <= 3
        shown[is_own] = unit["symbol"]
    return shown


def check_shows(hand, site, path, places):
    """Assert that the page shows the polygons of a draft.gpkg, to the pixel."""
    polygons = layer_of(path, "MapUnitPolys")
    holder = first_holder(polygons.geometry.to_numpy(), shapely.points(places))
    written, shown = np.append(polygons.MapUnit, "")[holder], shown_at(hand, site, places)
    assert (shown != "").mean() > LEAST_FILLED
    # A place may be across a contact from the middle of its pixel.
    assert (shown == written)[shown != ""].mean() > 0.995


@pytest.mark.parametrize("name", PLANES)
def test_filling_agrees_with_an_overlay(name):
    rng, world = np.random.default_rng(0), shapely.box(-180, -90, 180, 90)
    seeds = shapely.multipoints(rng.uniform((-180, -90), (180, 90), (200, 2)))
    cells = shapely.intersection(shapely.get_parts(shapely.voronoi_polygons(seeds)), world)
    shapes = shapely.difference(cells, shapely.buffer(shapely.centroid(cells), 3))
    if name == "region":
        # No region reaches its own far side.
        shapes = shapes[~shapely.intersects_xy(cells, -10, 30)]
    values, window = rng.integers(1, 256, len(shapes)), Window.whole(PLANES[name], 120)
    lon, lat = (axis.ravel() for axis in window.points())
    holder = first_holder(shapes, shapely.points((lon + 180) % 360 - 180, lat))
    filled = Outlines.of(shapes, values).filled(window).ravel()
    assert (filled == np.append(values, 0)[holder]).mean() > 0.999


def test_the_settled_page_shows_what_draft_writes(drafted, either, tmp_path):
    hand = either(drafted.address)
    hand.press("3")
    hand.draw((10.3, 44.9), (11.2, 45.1))
    hand.press("c")
    hand.draw((12.3, 42.9), (12.6, 45), (12.3, 47.1))
    hand.press("o", "1")
    hand.draw((13.2, 44), (13.2, 44.3))
    hand.wait()
    command(tmp_path, "draft", drafted.study.folder, "--out", drafted.out)
    places = np.random.default_rng(0).uniform((10, 43), (14, 47), (4000, 2))
    check_shows(hand, drafted, drafted.out / "draft.gpkg", places)
    assert hand.text("#headline").startswith(("About ", "The labels are too few"))


def test_a_stroke_is_shown_and_undone_before_any_whole_draft(drafted, tab, monkeypatch):
    hand = tab(drafted.address)
    hand.wait()
    monkeypatch.setattr(session, "PAUSE_S", 1e6)
    places = [(10.6, 45), (10.75, 45.04), (12, 44.5), (13.2, 45), (13.4, 43.5)]
    assert [*shown_at(hand, drafted, places)] == ["Ap", "Ap", "Hr", "Nc", "Nc"]
    hand.add_unit("New")
    hand.draw((10.2, 45), (11, 45))
    hand.press("p")
    hand.draw((13, 44.8), (13.4, 44.8), (13.4, 45.2), (13, 45.2))
    hand.wait(IS_SHOWN)
    assert not drafted.state()["isSettled"]
    assert [*shown_at(hand, drafted, places)] == ["New", "New", "Hr", "New", "Nc"]
    hand.press(*["Control+z"] * 3)
    hand.wait()
    assert [*shown_at(hand, drafted, places)] == ["Ap", "Ap", "Hr", "Nc", "Nc"]


def test_keys_hide_the_draft_and_hatch_doubt_and_export_writes_it(drafted, tab):
    hand = tab(drafted.address)
    hand.wait()
    view, (plain, corner) = hand.pixels([(12, 45)]), canvas_of(hand)
    hand.press("u")
    hand.wait()
    is_hatched = (canvas_of(hand)[0] != plain).any(axis=2)
    x, y = (hand.pixels([(13.4, 44.5)])[0] - corner).astype(int)
    assert is_hatched.any() and not is_hatched[y - 3 : y + 3, x - 3 : x + 3].any()
    hand.press("d")
    assert not hand.page.locator("#draft").is_visible()
    hand.press("d", "u")
    assert (hand.pixels([(12, 45)]) == view).all()
    found = Axe().run(hand.page, options={"preload": False}).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []

    hand.click("#export")
    hand.wait("document.querySelector('#exporting progress')")
    hand.wait("document.querySelector('#exporting dl')")
    for name in hand.page.locator("#exporting dt").all_inner_texts():
        assert (drafted.out / name).is_file()
    hand.wait()
    places = np.random.default_rng(0).uniform((10, 43), (14, 47), (4000, 2))
    check_shows(hand, drafted, drafted.out / "draft.gpkg", places)


def test_each_backdrop_shows_its_own_ground(serve, belts_study, tmp_path, tab):
    colours = np.zeros((3, 2, 2), np.uint8)
    colours[0, 0], colours[2, 1] = 250, 250
    image = write_raster(
        tmp_path / "photo.tif",
        colours.repeat(20, 1).repeat(20, 2),
        Affine(0.05, 0, 10, 0, -0.1, 47),
    )
    hand, seen = tab(serve(belts_study, images=[image]).address), {}
    places = [(10.6, 46), (10.6, 44), (13.3, 44), (13.55, 46.2)]
    for name in ("relief", "height", "slope", "image-0"):
        hand.wait(f"document.querySelector('#map').dataset.ground === '{name}'")
        hand.wait(HAS_GROUND)
        screen = np.array(Image.open(io.BytesIO(hand.page.screenshot())))[..., :3]
        at = hand.pixels(places).astype(int)
        seen[name] = [screen[y - 8 : y + 8, x - 8 : x + 8].reshape(-1, 3) for x, y in at]
        hand.press("g")
    _, smooth, rough, gap = seen["relief"]
    assert rough.std() > 3 * smooth.std() and gap.max() < 60
    assert np.abs(seen["height"][1].mean(axis=0) - seen["height"][2].mean(axis=0)).max() > 30
    assert seen["slope"][1].mean() > seen["slope"][2].mean() + 50
    north, south, beyond, _ = (each.mean(axis=0) for each in seen["image-0"])
    assert (*north, *south) == pytest.approx((250, 0, 0, 0, 0, 250), abs=5)
    assert np.ptp(beyond) < 2 and seen["image-0"][2].std() > 3 * smooth.std()


def test_the_seam_and_a_pole(serve, demo_run, tab, tmp_path):
    site = serve(SavedStudy(demo_run), scale="1:400M")
    hand = tab(site.address)
    seam = site.study.features.dem.west
    hand.add_unit("Plain")
    hand.draw((seam + 150, 0), (seam + 210, 0))
    hand.add_unit("Seam")
    middle = hand.pixels([(seam + 180, 0)])
    hand.trace(np.add(middle, [(0, 0), (150, 0), (300, 0)]), "right")
    hand.draw((seam - 20, 10), (seam + 20, -10))
    hand.add_unit("Cap")
    hand.click("#planes [value=north]")
    hand.press("p")
    hand.draw(*((lon, 75) for lon in range(0, 360, 15)))
    hand.wait()
    assert site.rows("strokes").geometry.iloc[-1].length == pytest.approx(np.hypot(40, 20), abs=1)
    assert site.rows("polygons").geometry.iloc[0].area == pytest.approx(360 * 15, rel=0.03)
    assert {*shown_at(hand, site, [(0, 90), (seam, 80), (seam + 180, 80), (77, 77)])} == {"Cap"}
    hand.click("#planes [value=global]")
    hand.wait()
    places = [(seam - 10, 5), (seam, 0), (seam + 10, -5), (seam + 180, 0), (seam + 30, 85)]
    assert [*shown_at(hand, site, places)] == ["Seam", "Seam", "Seam", "Plain", "Cap"]


def units_in(site, window):
    site.state(lambda state: state["isSettled"])
    body = site.get("picture", **asdict(window) | {"plane": window.plane.name})
    symbols = np.array(["", "", *(unit["symbol"] for unit in site.state()["units"])])
    return symbols[np.frombuffer(zlib.decompress(body), np.uint8)]


def test_from_the_published_map_only_what_is_touched_changes(serve, demo_run):
    site = serve(SavedStudy(demo_run), scale="1:400M")
    window = Window.whole(site.session.planes["global"], 360)
    lon, lat = (axis.ravel() for axis in window.points())
    published = open_map(site.session.actions.published_map)
    symbols = np.array([unit.symbol for unit in published.units])[published.units_at(lon, lat)]
    site.act("start-from-map")
    before = units_in(site, window)
    assert (before == symbols).mean() > 0.999

    is_near = np.hypot(lon - 40.5, lat - 20.5) < 0.5
    other = next(symbol for symbol in symbols if symbol != before[is_near][0])
    site.act("point", unit=other, places=[(40.5, 20.5)])
    after = units_in(site, window)
    assert after[is_near] == other
    assert np.hypot(lon - 40.5, lat - 20.5)[after != before].max() < 6
    assert "only be a start" in site.act("start-from-map")


def test_findings_become_units(serve, demo_run, tab):
    site = serve(SavedStudy(demo_run), scale="1:400M")
    hand = tab(site.address)
    hand.click("[data-action=start-from-clusters]")
    hand.wait()
    sites = site.study.table("sites").query("cluster > 0 and abs(lat) < 60 and 5 < lon % 180 < 175")
    shown = shown_at(hand, site, sites[["lon", "lat"]].to_numpy())
    assert (shown == "Cluster " + sites.cluster.astype(int).astype(str))[shown != ""].mean() > 0.8

    hand.click("#findings summary")
    hand.click("#findings li:has-text('Anomaly 1 ') button:text('Take as a unit')")
    hand.wait(IS_SAVED)
    taken, found = site.rows("polygons").iloc[0], layer_of(demo_run / "clusters.gpkg", "anomalies")
    assert taken.Unit == "Anomaly 1" and taken.geometry.equals(found.geometry.iloc[0])
