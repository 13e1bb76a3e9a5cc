"""Whom the server answers, what it serves, and what it refuses."""

import json
import re
from contextlib import closing
from http.client import HTTPConnection

import pytest
from gis import dump_of
from support import terrasift

from terrasift.cli.map import measured
from terrasift.errors import InputError
from terrasift.mapping.live.requests import MOST_BYTES, MOST_CORNERS
from terrasift.mapping.live.server import MOST_READ_BYTES, listening

POINT = json.dumps({"action": "point", "unit": "Ap", "places": [(11, 44)]})
JSON = {"Content-Type": "application/json"}


def reply(site, path, body=None, **headers):
    with closing(HTTPConnection("127.0.0.1", site.server.effective_port)) as connection:
        connection.request("GET" if body is None else "POST", path, body, JSON | headers)
        response = connection.getresponse()
        return response.status, response.read().decode(errors="replace")


def test_it_listens_only_on_the_loopback_and_names_a_port_that_is_taken(site):
    assert site.server.socket.getsockname()[0] == "127.0.0.1"
    with pytest.raises(InputError, match=r"--port \d+: cannot be used.*0 for any"):
        listening(site.server.application, int(site.server.effective_port))


def test_every_route_needs_the_token_and_the_loopback(site):
    before = dump_of(site.file)
    routes = "", "state?since=0", "picture", "tile", "range", "findings", "names", "static/live.js"
    for route, body in [*((route, None) for route in routes), ("action", POINT)]:
        for token in ("", "/", f"/{site.token[:-1]}", f"/{site.token}0", "/%C3%A9"):
            status, words = reply(site, f"{token}/{route}".replace("//", "/./"), body)
            assert status == 403 and site.token not in words
        for name in ("example.invalid", "localhost.example.invalid", "127.0.0.1.invalid:80"):
            assert reply(site, f"/{site.token}/{route}", body, Host=name)[0] == 403
            assert reply(site, f"/{site.token}/{route}", body, Origin=f"http://{name}")[0] == 403
        assert reply(site, f"/{site.token}/{route}", body, Origin="null")[0] == 403
    assert reply(site, f"/{site.token}/action", POINT, **{"Content-Type": "text/plain"})[0] == 415
    assert dump_of(site.file) == before
    for tunnel in ("localhost:9000", "[::1]:1", "127.0.0.1"):
        headers = {"Host": tunnel, "Origin": f"http://{tunnel}"}
        assert reply(site, f"/{site.token}/action", POINT, **headers)[0] == 200


def test_it_serves_only_its_own_files(site):
    page = site.get("").decode()
    for name in re.findall(r'(?:src|href)="(?!data:)([^"]+)"', page):
        assert site.get(name)
    for name in ("../server.py", "..%2Fserver.py", "server.py", "mapping.gpkg", "../mapping.gpkg"):
        assert reply(site, f"/{site.token}/static/{name}")[0] == 404
    window = "plane=region&left=0&top=0&pixel=0.001"
    assert reply(site, f"/{site.token}/tile?{window}&backdrop={site.file}")[0] == 400
    assert reply(site, f"/{site.token}/picture?{window}&width=9999&height=9")[0] == 400


def test_bad_requests_are_refused_in_words_and_change_nothing(site):
    before, path = dump_of(site.file), f"/{site.token}/action"
    status, words = reply(site, path, " " * (MOST_BYTES + 1))
    assert status == 413 and "1,048,576 bytes" in words
    assert reply(site, path, "", **{"Content-Length": str(MOST_READ_BYTES + 1)})[0] == 413
    for body in ("{", "[]", "[" * 100_000):
        assert reply(site, path, body)[0] == 400
    for action, values, words in [
        ("fly", {}, "no action 'fly'"),
        ("point", {"places": [(11, 91)]}, "longitude and latitude"),
        ("point", {"places": [(11, float("nan"))]}, "longitude and latitude"),
        ("point", {"places": "here"}, "longitude and latitude"),
        ("point", {"places": [(11, 44)], "unit": "Hr"}, "no unit 'Hr'"),
        ("stroke", {"places": [(11, 44)] * (MOST_CORNERS + 1)}, "20,000 corners"),
        ("stroke", {"places": [(11, 44)] * 2}, "no length"),
        ("polygon", {"places": [(11, 44), (12, 44), (13, 44)]}, "encloses nothing"),
        ("crater", {"places": [(11, 44)], "diameter": -1}, "must be a number"),
        ("crater", {"places": [(11, 44)], "least": 1}, "no crater catalogue"),
        ("add-unit", {"symbol": "x" * 61}, "at most 60"),
        ("add-unit", {"symbol": "a\0"}, "cannot be stored"),
        ("add-unit", {"symbol": " "}, "needs a name"),
        ("add-unit", {"symbol": "Ap"}, "already"),
        ("add-unit", {"symbol": "unassigned"}, "meaning of its own"),
        ("edit-unit", {"colour": "red"}, "#rrggbb"),
        ("start-from-map", {}, "no geologic map"),
        ("start-from-clusters", {}, "no clusters"),
    ]:
        assert words in site.act(action, **{"unit": "Ap"} | values)
    assert dump_of(site.file) == before


def test_names_stay_text(drafted, tab):
    name = "<img src=x onerror=alert(1)></script>'\"$&"
    drafted.act("edit-unit", unit="Ap", symbol=name, name=name)
    drafted.act("edit-unit", unit="Hr", symbol="__proto__")
    hand = tab(drafted.address)
    hand.wait()
    hand.click("#units li:has-text('onerror') .unit")
    assert name in hand.text("#hint") and name in hand.text("#units")
    hand.press("q")
    assert hand.value("document.querySelectorAll('img:not(.leaflet-tile)').length") == 0
    assert name in drafted.rows("units").Unit.tolist()


def test_a_study_of_other_ground_is_not_replaced(belts_run, tmp_path):
    study = belts_run / "measured"
    assert measured([str(belts_run / "dem.tif")], study) == study
    with pytest.raises(InputError, match="holds a study of other ground"):
        measured([], study)
    said = terrasift(tmp_path, "map", study, "--image", "gone.tif", "--out", ".", ok=False).stderr
    assert "gone.tif: no such file" in said
