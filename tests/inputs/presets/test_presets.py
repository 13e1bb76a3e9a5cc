"""Presets, against a local server that stands in for the archives."""

import hashlib
import json
import threading
import time
import zipfile
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit
from urllib.request import Request, urlopen

import geopandas as gpd
import pandas as pd
import pytest
from shapely.geometry import box, mapping
from support import symbols_at, terrasift, write_map

from terrasift import InputError
from terrasift.inputs.maps.geology import open_map
from terrasift.inputs.presets import cache, mars
from terrasift.inputs.sources import with_preset
from terrasift.settings import load

NAMES, ARCHIVE = "MARS_nomenclature_center_pts.zip", "sim3292_database.zip"


class Archive(BaseHTTPRequestHandler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        name = url.path.rpartition("/")[2]
        server.asked.append(name)
        body = self.page(parse_qs(url.query)) if name == "items" else server.files.get(name)
        fault = server.faults.pop(0) if server.faults and name == server.faulty else None
        if body is None or "terrasift" not in self.headers["User-Agent"]:
            return self.send_error(404)
        if fault == "dropped":
            return None
        body = b"<html>Please sign in</html>" if fault == "other" else body
        self.send_response(503 if fault == "error" else 429 if isinstance(fault, tuple) else 200)
        if isinstance(fault, tuple):
            self.send_header(*fault)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if fault == "cut" else body)

    def page(self, query):
        """As pygeoapi: it caps the limit, gives no total, and links on from every full page."""
        if self.server.polygons is None:
            return None
        offset, limit = int(query["offset"][0]), min(int(query["limit"][0]), self.server.limit)
        features = self.server.polygons[offset : offset + limit]
        links = ["self", *["prev"] * (offset > 0), *["next"] * (len(features) == limit)]
        page = {"type": "FeatureCollection", "features": features, "numberReturned": len(features)}
        links = [
            {"rel": rel, "href": f"http://127.0.0.1:{self.server.server_port}"} for rel in links
        ]
        return json.dumps(page | {"links": links}).encode()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def served(data, tmp_path_factory):
    """MOLA's real files, the rebuilt map cut into as many features as the real one, and names."""
    folder = tmp_path_factory.mktemp("names")
    units = gpd.read_file(data / "mars/sim3292_rebuilt.gpkg").explode().rename(columns=str.lower)
    units = units.iloc[units.geometry.set_crs(None, allow_override=True).area.argsort()[::-1]]
    polygons = list(units.reset_index(drop=True).iterfeatures())[:1311]
    polygons += [polygons[-1] | {"id": f"copy {i}"} for i in range(1311 - len(polygons))]
    names = {"name": ["Hellas"], "diameter": [2300.0], "center_lon": [70.5], "center_lat": [-42.4]}
    points = gpd.points_from_xy([70.5], [-42.4], crs="IAU_2015:49900")
    gpd.GeoDataFrame(names, geometry=points).to_file(folder / "names.shp")
    with zipfile.ZipFile(packed := BytesIO(), "w") as archive:
        for part in folder.iterdir():
            archive.write(part, part.name)
    files = {path.name: path.read_bytes() for path in (data / "mars").glob("megt*")}
    return polygons, files | {NAMES: packed.getvalue()}


def squares(count):
    shapes = (box(n % 100, n // 100, n % 100 + 1, n // 100 + 1) for n in range(count))
    return [
        {"type": "Feature", "id": n, "properties": {"unit": "lHl"}, "geometry": mapping(shape)}
        for n, shape in enumerate(shapes)
    ]


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A synthetic DEM, and a map of 230 squares in place of the real one."""
    heights, names = b"heights" * 50, BytesIO()
    zipfile.ZipFile(names, "w").close()
    files = {"megt90n000cb.img": heights, "megt90n000cb.lbl": b"PDS3 " * 50 + b"END"}
    tile = mars.catalogue()["grids"]["mars-4"]["tiles"]["megt90n000cb"]
    monkeypatch.setitem(tile, "md5", hashlib.md5(heights).hexdigest())
    monkeypatch.setitem(mars.catalogue()["geology"], "polygons", 230)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Archive) as server:
        server.polygons, server.files = squares(230), files | {NAMES: names.getvalue()}
        server.limit, server.waits = 50, []
        monkeypatch.setattr(cache, "time", SimpleNamespace(sleep=server.waits.append))
        server.asked, server.faults, server.faulty = [], [], None
        server.downloads = {
            "cache": str(tmp_path / "cache"),
            "mirror": f"http://127.0.0.1:{server.server_port}",
        }
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def fetch(server, preset="mars-4", **given):
    return with_preset(
        load(None, {"preset": preset, "downloads": server.downloads, **given}.items())
    )


@pytest.mark.slow
def test_a_preset_study_runs_to_its_report_and_downloads_nothing_twice(server, served, tmp_path):
    (server.polygons, server.files), server.limit = served, 40
    terrasift(tmp_path, "init", "--preset", "mars-4")
    quick = ["clustering.k=[4]", "novelty.replicates=1", "novelty.power=false"]
    settings = [f"--set={each}" for each in (*quick, f"downloads={json.dumps(server.downloads)}")]
    terrasift(tmp_path, "run", "study.yaml", *settings)
    sites = pd.read_csv(tmp_path / "results/sites.csv")
    assert 1100 < len(sites) < 1300 and {"mNh", "lHl"} < set(sites["unit"])
    pages = "".join(page.read_text() for page in (tmp_path / "results/report").glob("*.html"))
    assert "Middle Noachian highland unit" in pages and "Hellas" in pages
    assert server.asked.count("items") == 33
    server.asked.clear()
    assert "Nothing to do" in terrasift(tmp_path, "run", "study.yaml", *settings).stdout
    assert not server.asked


@pytest.mark.parametrize("name", ["megt90n000cb.img", "megt90n000cb.lbl", "items"])
def test_failures_are_retried(server, name):
    server.faulty, server.faults = name, ["other", "cut", "dropped", *["error"] * 7]
    assert fetch(server)["dem"][0].endswith("megt90n000cb.lbl")
    assert not server.faults and (name != "items" or sum(server.waits) >= 240)


@pytest.mark.parametrize("as_date", [False, True])
def test_a_server_is_left_alone_for_as_long_as_it_asks(server, as_date):
    when = formatdate(time.time() + 120, usegmt=True) if as_date else "120"
    server.faulty, server.faults = "items", [("Retry-After", when)]
    fetch(server)
    assert server.waits == [pytest.approx(120, abs=30 * as_date)]


def test_a_wait_of_hours_is_told_and_not_sat_out(server):
    server.faulty, server.faults = "megt90n000cb.lbl", [("Retry-After", "7200")] * 2
    with pytest.raises(InputError, match="429 and asked for a wait of 7,200 s"):
        fetch(server)
    assert not server.waits


def test_a_run_goes_on_without_the_names_and_asks_once(server, capsys):
    server.faulty, server.faults = NAMES, ["error"] * 3
    settings = fetch(server)
    assert settings["names"] is None and "given by their coordinates" in capsys.readouterr().err
    server.asked.clear()
    assert with_preset(settings) == settings and not server.asked and sum(server.waits) < 10
    assert fetch(server)["names"].endswith(NAMES)


def test_a_wrong_file_is_never_kept_and_the_error_says_what_to_put_where(server, tmp_path):
    good, target = server.files["megt90n000cb.img"], tmp_path / "cache/megt90n000cb.img"
    server.files["megt90n000cb.img"] = good[::-1]
    with pytest.raises(InputError, match=rf"damaged.*save https://pds.*cb\.img as {target}"):
        fetch(server)
    assert sorted(path.name for path in target.parent.iterdir()) == [
        "megt90n000cb.lbl",
        "missing.txt",
    ]
    assert len((target.parent / "missing.txt").read_text().splitlines()) == 1 + 5 + 1
    target.write_bytes(good)
    assert fetch(server)["sites"]["size_km"] == 350


def test_offline_the_error_names_the_file(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match=r"megt90n000eb.lbl: .*connection failed"):
        fetch(server, "mars")
    assert sum(server.waits) < 10


def test_saving_all_that_is_listed_as_missing_is_enough(server, tmp_path):
    server.downloads["offline"] = True
    with pytest.raises(InputError, match=r"all that is missing \(8\)"):
        fetch(server)
    assert not server.asked
    for line in (tmp_path / "cache/missing.txt").read_text().splitlines():
        url, path = line.split("\t")
        local = server.downloads["mirror"] + "/" + url.split("/", 3)[3]
        with urlopen(Request(local, headers={"User-Agent": "terrasift"})) as answer:
            Path(path).write_bytes(answer.read())
    with pytest.raises(InputError, match="only 50 features, one page"):
        open_map(tmp_path / "cache/sim3292_from_0.json")
    settings = fetch(server)
    assert len(gpd.read_file(settings["geology"]["path"])) == 230 and settings["names"]
    assert not (tmp_path / "cache/missing.txt").exists()


@pytest.mark.parametrize(
    ("count", "limit"), [(229, 50), (231, 50), (231, 46), (230, 46), (229, 46)]
)
def test_the_map_ends_where_the_service_says(server, capsys, count, limit):
    server.polygons, server.limit = squares(count), limit
    assert len(gpd.read_file(fetch(server)["geology"]["path"])) == count
    assert ("All that it has were taken" in capsys.readouterr().err) == (count != 230)
    assert not server.waits


def test_pages_may_differ_in_their_properties(server):
    server.polygons[120]["properties"] = {"note": "checked", "fid": 3, "Unit": "mNh"}
    frame = gpd.read_file(fetch(server)["geology"]["path"])
    assert frame.dropna()[["unit", "note"]].to_numpy().tolist() == [["mNh", "checked"]]


@pytest.mark.parametrize("fault", ["gone", "busy", "short", "repeats"])
def test_the_official_archive_stands_in_for_the_service(server, tmp_path, monkeypatch, fault):
    about = mars.catalogue()["geology"]["archive"]
    write_map(tmp_path / "map.shp", [("Ave", box(0, 0, 9, 9))])
    with zipfile.ZipFile(packed := BytesIO(), "w") as archive:
        for part in tmp_path.glob("map.*"):
            archive.write(part, about["member"].replace(".shp", part.suffix))
    server.files[ARCHIVE] = packed.getvalue()
    monkeypatch.setitem(about, "sha256", hashlib.sha256(packed.getvalue()).hexdigest())
    served = {"gone": None, "short": squares(100), "repeats": 2 * squares(115)}
    server.polygons = served.get(fault, server.polygons)
    server.faulty, server.faults = "items", ["error"] * 99 * (fault == "busy")
    assert symbols_at(open_map(fetch(server)["geology"]["path"]), (5, 5)) == ["Ave"]
    assert not [*tmp_path.glob("cache/*.json"), *tmp_path.glob(f"cache/{ARCHIVE}")]


def test_a_map_that_ends_early_is_refused_then_resumes_and_can_be_shared(server, tmp_path):
    whole, server.polygons = server.polygons, server.polygons[:100]
    with pytest.raises(InputError, match=r"sim3292_from_100.*ends at 100 of 230.*archive.*404"):
        fetch(server)
    assert not (tmp_path / "cache/sim3292.gpkg").exists()
    server.polygons, server.asked = whole, []
    assert len(gpd.read_file(fetch(server)["geology"]["path"])) == 230
    assert server.asked == ["items"] * 3 + [NAMES] and not list(tmp_path.glob("cache/*.json"))
    (tmp_path / "usual").touch()
    modes = {path.stat().st_mode for path in (tmp_path / "cache").iterdir()}
    assert modes == {(tmp_path / "usual").stat().st_mode}


def test_a_region_fetches_only_the_tiles_that_it_touches(server, monkeypatch):
    touched = ["megt44n000hb", "megt44n270hb"]
    for name in touched:
        server.files |= {f"{name}.img": b"heights", f"{name}.lbl": server.files["megt90n000cb.lbl"]}
        tile = mars.catalogue()["grids"]["mars-128"]["tiles"][name]
        monkeypatch.setitem(tile, "md5", hashlib.md5(b"heights").hexdigest())
    fetch(server, "mars-128", region=[-10, 0, 10, 44])
    assert [name[:-4] for name in server.asked if name.endswith(".img")] == touched


def test_the_catalogue_has_the_archives_checksums_and_covers_the_planet(data):
    lines = (data / "formats/megdr_megt_img.md5").read_text().splitlines()
    manifest = {name: md5 for md5, name in map(str.split, lines)}
    for preset, grid in mars.catalogue()["grids"].items():
        assert load(None, [("preset", preset)])["preset"] == preset
        boxes = {tuple(tile["box"]) for tile in grid["tiles"].values()}
        assert sum((e - w) * (n - s) for w, s, e, n in boxes) in (360 * 180, 360 * 176)
        for name, tile in grid["tiles"].items():
            assert manifest[f"{grid['folder']}/{name}.img"] == tile["md5"]
