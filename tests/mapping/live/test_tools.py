"""Each tool, in Chromium and Firefox. What it draws is read back from the file by GDAL."""

import numpy as np
import pytest
import shapely
from pyproj import Geod
from support import RADIUS_M

from benchmarks.live_page import IS_SAVED

# Two pixels of the screen.
CLOSE_DEG = 0.025
CRATERS = "lon,lat,diameter_km\n11,44,60\n11.1,44.1,12\n13,46,30\n12,45,1\n100,0,500\n"


def last(hand, site, layer):
    hand.wait(IS_SAVED)
    return site.rows(layer).iloc[-1]


def is_at(row, shape):
    return shapely.hausdorff_distance(row.geometry, shape) < CLOSE_DEG


def test_each_tool_draws_moves_and_erases(site, either):
    hand = either(site.address)
    hand.draw((10.5, 43.5))
    point = last(hand, site, "points")
    assert point.Unit == "Ap" and is_at(point, shapely.Point(10.5, 43.5))

    course = [(11, 43.3), (11.5, 43.6), (12, 43.3)]
    hand.draw(*course)
    assert is_at(last(hand, site, "strokes"), shapely.LineString(course))

    corners = [(10.5, 46), (11.5, 46), (11.5, 46.7)]
    hand.press("p")
    for corner in [*corners, (10.2, 46.5)]:
        hand.draw(corner)
    hand.press("Backspace")
    hand.draw(corners[0])
    assert is_at(last(hand, site, "polygons"), shapely.Polygon(corners))

    for key, kind, lat in (("c", "contact", 44), ("f", "fault", 44.4), ("l", "ridge crest", 44.8)):
        hand.press(key)
        hand.draw((10.3, lat), (11, lat + 0.1), (11.7, lat))
        line = last(hand, site, "lines")
        assert line.Type == kind
        assert is_at(line, shapely.LineString([(10.3, lat), (11, lat + 0.1), (11.7, lat)]))
    hand.draw((12, 45))
    hand.draw((12.5, 45))
    hand.press("Escape", "Enter")

    hand.click("button[data-tool=crater]")
    hand.click("#apron")
    hand.draw((12.5, 44.5), (12.5, 44.9))
    crater = last(hand, site, "craters")
    diameter_km = Geod(a=RADIUS_M, b=RADIUS_M).inv(12.5, 44.5, 12.5, 44.9)[2] / 500
    assert is_at(crater, shapely.Point(12.5, 44.5))
    assert crater.diameter_km == pytest.approx(diameter_km, rel=0.05)
    assert crater.apron_km == pytest.approx(crater.diameter_km / 2)
    assert len(site.rows("lines")) == 3

    hand.press("v")
    handles = {
        "points": (10.5, 43.5),
        "strokes": (11.5, 43.6),
        "polygons": (11.2, 46.2),
        "lines": (11, 44.9),
        "craters": (12.5, 44.5),
    }
    for layer, (lon, lat) in handles.items():
        before = last(hand, site, layer).geometry
        hand.draw((lon, lat), (lon + 0.2, lat))
        assert is_at(
            last(hand, site, layer), shapely.transform(before, lambda xy: np.add(xy, (0.2, 0)))
        )
    hand.press("e")
    for lon, lat in handles.values():
        hand.draw((lon + 0.2, lat))

    def counts():
        hand.wait(IS_SAVED)
        return [len(site.rows(layer)) for layer in handles]

    assert counts() == [0, 0, 0, 2, 0]
    hand.press(*["Control+z"] * 5)
    assert counts() == [1, 1, 1, 3, 1]
    hand.press("Control+y")
    hand.click("#redo")
    assert counts() == [0, 0, 1, 3, 1]

    start = hand.pixels([(12, 45)])
    hand.trace(np.add(start, [(0, 0), (30, 0), (60, 20)]), "right")
    hand.press("h")
    hand.trace(np.add(start, [(0, 0), (-10, 0), (-20, 10)]))
    assert hand.pixels([(12, 45)]) - start == pytest.approx(np.array([[40, 30]]), abs=1.5)
    assert counts() == [0, 0, 1, 3, 1]


def test_the_crater_tool_takes_the_catalogue(serve, belts_study, tmp_path, either):
    (path := tmp_path / "craters.csv").write_text(CRATERS)
    belts_study.record["settings"]["craters"]["path"] = str(path)
    site = serve(belts_study)
    hand = either(site.address)
    hand.add_unit("c")
    hand.press("o")
    hand.draw((11.12, 44.12))
    crater = last(hand, site, "craters")
    assert (*crater.geometry.coords[0], crater.diameter_km) == pytest.approx((11.1, 44.1, 12))
    hand.draw((12, 46))
    hand.wait("document.querySelector('#toast').innerText.includes('no crater there')")
    hand.fill("#all-craters input", "10")
    hand.press("Enter")
    hand.wait(IS_SAVED)
    assert sorted(site.rows("craters").diameter_km) == pytest.approx([12, 30, 60])
    hand.click("#undo")
    hand.wait(IS_SAVED)
    assert len(site.rows("craters")) == 1


def test_units_are_named_described_ordered_and_merged(site, either):
    hand = either(site.address)
    hand.add_unit("Hr")
    hand.add_unit("Nc")
    hand.press("2")
    assert hand.text("#units [aria-pressed=true] b") == "Hr"

    hand.click("#units li:nth-child(3) .edit")
    for name, text in (("symbol", "Nh"), ("name", "Hills"), ("description", "Rough")):
        hand.fill(f"#unit-editor [name={name}]", text)
    hand.value("document.querySelector('#unit-editor [name=colour]').value = '#102030'")
    hand.select("#unit-editor [name=place]", "0")
    hand.click("#unit-editor .primary")
    hand.wait("document.querySelector('#units b').innerText === 'Nh'")
    first, *others = site.state()["units"]
    assert [unit["symbol"] for unit in others] == ["Ap", "Hr"]
    assert (first["name"], first["description"], first["colour"]) == ("Hills", "Rough", "#102030")

    hand.draw((12, 45))
    hand.click("#units li:nth-child(3) .edit")
    hand.select("#unit-editor [name=into]", "Nh")
    hand.click("#unit-editor .primary")
    hand.wait("document.querySelectorAll('#units li').length === 2")
    assert [mark["unit"] for mark in site.state()["marks"].values()] == ["Nh"]


def test_every_digit_chooses_a_unit_and_leaves_the_view(site, tab):
    for number in range(2, 11):
        site.act("add-unit", symbol=f"u{number}")
    hand = tab(site.address)
    view = hand.pixels([(11, 44)])
    for number in range(2, 11):
        hand.press(str(number % 10))
        assert hand.text("#units [aria-pressed=true] b") == f"u{number}"
    assert (hand.pixels([(11, 44)]) == view).all()


def test_questions_are_answered_or_skipped_by_key(drafted, either):
    hand = either(drafted.address)
    hand.wait()
    question = drafted.state()["draft"]["questions"][0]
    hand.press("q")
    rings = [shapely.Polygon(np.reshape(path, (-1, 2))) for path in question["paths"]]
    assert shapely.intersects_xy(rings, *question["place"]).any()
    hand.wait("document.querySelector('#gesture path')")
    middle = hand.value("document.querySelector('#map').getBoundingClientRect().toJSON()")
    middle = middle["x"] + middle["width"] / 2, middle["y"] + middle["height"] / 2
    assert hand.pixels([question["place"]])[0] == pytest.approx(middle, abs=2)

    hand.press("3", "q", "s")
    hand.wait(IS_SAVED)
    answer, skipped = (row for _, row in drafted.rows("points").iloc[-2:].iterrows())
    assert (answer.Unit, skipped.Unit) == (drafted.state()["units"][2]["symbol"], "?")
    assert answer.geometry.coords[0] == pytest.approx(question["place"])
    assert not skipped.geometry.equals(answer.geometry)


def test_a_pen_draws_and_a_finger_pans(site, tab):
    hand = tab(site.address, has_touch=True)
    send = hand.page.context.new_cdp_session(hand.page).send
    (start, end) = hand.pixels([(11, 44), (12, 45)]).tolist()
    for kind, (x, y) in (("Pressed", start), ("Moved", end), ("Released", end)):
        pen = {"pointerType": "pen", "button": "left", "x": x, "y": y}
        send("Input.dispatchMouseEvent", {"type": f"mouse{kind}", **pen})
    assert is_at(last(hand, site, "strokes"), shapely.LineString([(11, 44), (12, 45)]))
    for kind, points in (("Start", [start]), ("Move", [end]), ("End", [])):
        touches = [{"x": x, "y": y} for x, y in points]
        send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    assert hand.pixels([(11, 44)])[0] == pytest.approx(end, abs=2)
    assert len(site.rows("strokes")) == 1
