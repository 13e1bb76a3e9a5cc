"""Presets, against a local server that stands in for the archives."""

import hashlib
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from urllib.parse import parse_qs, urlsplit

import geopandas as gpd
import pandas as pd
import pytest
from support import terrasift

from terrasift import InputError
from terrasift.inputs.presets import cache, mars
from terrasift.inputs.sources import with_preset
from terrasift.settings import load


class Archive(BaseHTTPRequestHandler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        name = url.path.rpartition("/")[2]
        server.asked.append(name)
        if name == "items":
            first, most = (int(parse_qs(url.query)[key][0]) for key in ("offset", "limit"))
            page = {"features": server.polygons[first : first + min(most, 40)]}
            body = json.dumps(page | {"numberMatched": len(server.polygons)}).encode()
        else:
            body = server.files.get(name)
        fault = server.faults.pop(0) if server.faults and name == server.faulty else None
        if body is None or fault == "error" or "terrasift" not in self.headers["User-Agent"]:
            return self.send_error(404 if body is None else 503)
        body = b"<html>Please sign in</html>" if fault == "other" else body
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if fault == "cut" else body)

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
    return polygons, files | {"MARS_nomenclature_center_pts.zip": packed.getvalue()}


@pytest.fixture
def server(served, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "PAUSES_S", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Archive) as server:
        server.polygons, server.files = served[0], dict(served[1])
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
def test_a_preset_study_runs_to_its_report_and_downloads_nothing_twice(server, tmp_path):
    terrasift(tmp_path, "init", "--preset", "mars-4")
    quick = ["clustering.k=[4]", "novelty.replicates=1", "novelty.power=false"]
    settings = [*quick, f"downloads={json.dumps(server.downloads)}"]
    terrasift(tmp_path, "run", "study.yaml", *(f"--set={each}" for each in settings))
    sites = pd.read_csv(tmp_path / "results/sites.csv")
    assert 1100 < len(sites) < 1300 and {"mNh", "lHl"} < set(sites["unit"])
    pages = "".join(page.read_text() for page in (tmp_path / "results/report").glob("*.html"))
    assert "Middle Noachian highland unit" in pages and "Hellas" in pages
    assert server.asked.count("items") == 33
    server.asked.clear()
    fetch(server)
    assert not server.asked


@pytest.mark.parametrize("name", ["megt90n000cb.img", "megt90n000cb.lbl", "items"])
def test_failures_are_retried(server, name):
    server.faulty, server.faults = name, ["error", "other"] + ["cut"] * (name != "items")
    assert fetch(server)["dem"][0].endswith("megt90n000cb.lbl")
    assert not server.faults


def test_a_wrong_file_is_never_kept_and_the_error_says_what_to_put_where(server, tmp_path):
    good, target = server.files["megt90n000cb.img"], tmp_path / "cache/megt90n000cb.img"
    server.files["megt90n000cb.img"] = good[::-1]
    with pytest.raises(InputError, match=rf"damaged.*save https://pds.*cb\.img as {target}"):
        fetch(server)
    assert sorted(path.name for path in target.parent.iterdir()) == [
        "megt90n000cb.lbl",
        "missing.txt",
    ]
    assert len((target.parent / "missing.txt").read_text().splitlines()) == 3
    target.write_bytes(good)
    assert fetch(server)["sites"]["size_km"] == 350


def test_offline_the_error_names_the_file(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match=r"megt90n000eb.lbl: .*connection failed"):
        fetch(server, "mars")


def test_a_map_that_ends_early_is_refused_then_resumes_and_can_be_shared(server, tmp_path):
    whole, server.polygons = server.polygons, server.polygons[:1000]
    with pytest.raises(InputError, match="sim3292_from_1000"):
        fetch(server)
    assert not (tmp_path / "cache/sim3292.gpkg").exists()
    server.polygons, server.asked = whole, []
    assert len(gpd.read_file(fetch(server)["geology"]["path"])) == 1311
    assert server.asked == ["items"] * 8 and not list(tmp_path.glob("cache/*.json"))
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
