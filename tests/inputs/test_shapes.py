"""The one reader of points, lines and polygons, and of tables with places."""

import gzip
import json
import shutil
import zipfile

import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio
import pytest
import shapely
from shapely import LineString, MultiPoint, MultiPolygon, Point, Polygon, box
from support import MARS, RADIUS_M, symbols_at, write_map, write_raster

from terrasift import InputError
from terrasift.ground.sites.footprints import Cells
from terrasift.ground.sites.grid import SiteGrid
from terrasift.inputs.body import Body
from terrasift.inputs.kinds import is_raster
from terrasift.inputs.maps.geology import open_map
from terrasift.inputs.maps.legend import read_legend
from terrasift.inputs.maps.mask_files import read_mask
from terrasift.inputs.maps.unit import Unit
from terrasift.inputs.shapes.reading import read_shapes
from terrasift.inputs.tables.places import read_places

pytestmark = pytest.mark.filterwarnings("ignore:'crs' was not provided")

BODY = Body("Mars", RADIUS_M)
SEAM = Polygon([(340, -15), (20, -15), (20, 15), (340, 15)])
PLACES = pd.DataFrame({"name": ["a", "b"], "lon": [10.25, 350.5], "lat": [1.377, -4.0]})
GEMS = pd.DataFrame(
    {
        "MapUnit": ["Hv", None, "Nh"],
        "Name": ["Volcanic", "OLD UNITS", "Highland"],
        "Description": ["Flows, and much more.", "", "Cratered, and much more."],
        "HierarchyKey": ["1-10", "1", "1-2"],
        "AreaFillRGB": ["010,020,250", None, "200,100,050"],
    }
)
NAMED = [
    Unit("Nh", "Highland", "#c86432", text="Cratered, and much more."),
    Unit("Hv", "Volcanic", "#0a14fa", text="Flows, and much more."),
]


def bare(folder, shape):
    (folder / "shape.geojson").write_text(shapely.to_geojson(shape))
    return folder / "shape.geojson"


def touched(path):
    grid = SiteGrid(RADIUS_M, 300)
    sites = np.arange(grid.starts[-1])
    ground = Cells(*grid.centres(sites), grid, sites)
    rows = read_shapes(path, BODY).touched(ground.lon, ground.lat, ground.rows_at, 0.5)[0]
    return (ground.lon[rows] + 180) % 360 - 180, ground.lat[rows]


def test_a_box_across_the_seam_takes_only_its_own_ground_with_a_note(tmp_path):
    lon, lat = touched(path := bare(tmp_path, SEAM))
    assert np.abs(lon).max() <= 20 and np.abs(lat).max() <= 15 and len(lon) > 40
    assert "short way round" in read_mask(path, BODY).notes[0]


@pytest.mark.parametrize("crs", [None, MARS, f"+proj=robin +R={RADIUS_M}", "IAU_2015:49910"])
def test_a_wide_box_is_as_a_gis_draws_it(tmp_path, crs):
    path = bare(tmp_path, wide := box(-100, -30, 100, 30))
    if crs:
        gpd.GeoSeries([wide], crs=MARS).to_crs(crs).to_file(path := tmp_path / "wide.gpkg")
    mask = read_mask(path, BODY)
    covered = mask.covers(np.array([0, 90, 270, 180, 110]), np.zeros(5))
    assert covered.tolist() == [True, True, True, False, False] and not mask.notes
    assert np.abs(touched(path)[0]).max() < 101


def test_a_box_a_little_larger_than_the_body_covers_it(tmp_path):
    mask = read_mask(bare(tmp_path, box(-181, -10, 181, 10)), BODY)
    assert mask.covers(np.arange(0.0, 360, 10), np.zeros(36)).all()


@pytest.mark.parametrize(("ends", "span"), [((70, 130), (70, 130)), ((350, 30), (-10, 30))])
def test_a_line_takes_the_ground_along_it(tmp_path, ends, span):
    path = bare(tmp_path, LineString([(end, 8) for end in ends]))
    lon, lat = touched(path)
    assert np.abs(lat - 8).max() < 2.6 and np.diff(np.sort(lon)).max() < 5.3
    np.testing.assert_allclose([lon.min(), lon.max()], span, atol=2.6)
    length = read_shapes(path).lines.along(1)[1].sum()
    assert length == pytest.approx((span[1] - span[0]) * np.cos(np.radians(8)))


def test_a_line_over_the_pole_has_its_true_length(tmp_path):
    reach = 2 * RADIUS_M * np.tan(np.radians(5))
    line, polar = LineString([(-reach, 10), (reach, 10)]), f"+proj=stere +lat_0=90 +R={RADIUS_M}"
    lines = read_shapes(write_map(tmp_path / "a.gpkg", [("A", line)], polar)).lines
    assert lines.along(0.1)[1].sum() == pytest.approx(20, rel=0.01)


def test_a_polygon_smaller_than_a_site_takes_that_site(tmp_path):
    lon, lat = touched(bare(tmp_path, MultiPolygon([box(50, 20, 50.1, 20.1), box(-20, -9, 0, 9)])))
    assert ((np.abs(lon - 50) < 3) & (np.abs(lat - 20) < 3)).sum() == 1 and (lon < 0).sum() > 9


@pytest.mark.parametrize("seed", range(4))
def test_polygons_cut_at_the_seam_cover_the_same_ground(tmp_path, seed):
    rng = np.random.default_rng(seed)
    ring = shapely.get_coordinates(Point(rng.uniform(170, 190), 0).buffer(30).exterior)
    hole = np.array([(175, -5), (185, -5), (185, 5), (175, 5)])
    for points in (ring, hole):
        points[:, 0] = (points[:, 0] + 180) % 360 - 180
    polygons = read_shapes(bare(tmp_path, Polygon(ring, [hole]))).polygons
    lon, lat = rng.uniform(-180, 180, 2000), rng.uniform(-40, 40, 2000)
    (cut,) = polygons.in_degrees()
    assert cut.is_valid and cut.area == pytest.approx(np.pi * 900 - 100, rel=0.01)
    assert (shapely.intersects_xy(cut, lon, lat) == (polygons.rows_at(lon, lat) == 0)).all()


def test_a_projected_cap_comes_to_degrees(tmp_path):
    cap = Point(0, 0).buffer(2 * RADIUS_M * np.tan(np.radians(5)), 64)
    path = write_map(tmp_path / "a.gpkg", [("A", cap)], f"+proj=stere +lat_0=90 +R={RADIUS_M}")
    polygons = read_shapes(path).polygons
    assert polygons.in_degrees()[0].area == pytest.approx(3600, rel=0.001)
    discs = polygons.discs()
    np.testing.assert_allclose([discs.centres.lat[0], discs.diameter_deg[0]], [90, 20], atol=0.01)


def test_places_are_every_point_and_the_centres_of_other_shapes(tmp_path):
    halves = MultiPolygon([box(178, 9, 180, 11), box(-180, 9, -176, 11)])
    shapes = [("two", MultiPoint([(1, 2), (3, 4)])), ("cut", halves)]
    shapes.append(("line", LineString([(350, 5), (20, 5)])))
    places = read_places(write_map(tmp_path / "a.gpkg", shapes, field="name"), BODY)
    assert places.names == ["two", "two", "cut", "line"]
    np.testing.assert_allclose([places.lon, places.lat], [[1, 3, 181, 5], [2, 4, 10, 5]], atol=0.01)


def write_places(path):
    points = gpd.GeoDataFrame(PLACES[["name"]], geometry=gpd.points_from_xy(PLACES.lon, PLACES.lat))
    text = PLACES.to_csv(index=False)
    if path.suffix in (".xlsx", ".ods", ".gdb"):
        pyogrio.write_dataframe(
            PLACES, path, driver="OpenFileGDB" * (path.suffix == ".gdb") or None
        )
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("data/places.csv", text)
            archive.writestr("README.txt", "Two places.")
    elif path.suffix in (".csv", ".wkt"):
        path.write_text(text if path.suffix == ".csv" else points.to_csv(index=False))
    elif path.suffix == ".gz":
        path.write_bytes(gzip.compress(text.encode()))
    else:
        points.to_file(path)
    return path


@pytest.mark.parametrize(
    "form", ["csv", "wkt", "gz", "zip", "xlsx", "ods", "gdb", "gpkg", "geojson"]
)
def test_a_file_is_read_by_its_content_under_any_name(tmp_path, form):
    paths = [write_places(tmp_path / f"places.{form}")]
    if form != "gdb":
        paths += [shutil.copyfile(paths[0], tmp_path / f"x{end}") for end in (".csv", ".tif", "")]
    for path in paths:
        places = read_places(path, BODY)
        assert [places.names, places.lon, places.lat] == PLACES.T.to_numpy().tolist()
        assert not is_raster(path)


@pytest.mark.parametrize("suffix", ["gpkg", "shp"])
def test_a_folders_name_may_hold_any_character(tmp_path, suffix):
    (tmp_path / "plain").mkdir()
    write_map(tmp_path / f"plain/map.{suffix}", [("A", box(0, 0, 9, 9))])
    folder = (tmp_path / "plain").rename(tmp_path / "final! (a;b)")
    assert symbols_at(open_map(folder / f"map.{suffix}"), (5, 5)) == ["A"]


@pytest.mark.parametrize("driver", ["AAIGrid", "GTiff", "GPKG"])
@pytest.mark.filterwarnings("ignore:.*extension")
def test_a_raster_is_one_under_any_name(tmp_path, driver):
    path = write_raster(tmp_path / "grid.txt", np.ones((4, 8), np.float32), driver=driver)
    assert is_raster(path)


def test_heights_without_their_label_are_no_table(tmp_path):
    heights = np.append(np.full(2000, 0x4142), np.arange(9000)).astype(">i2")
    heights.tofile(tmp_path / "dem.img")
    assert is_raster(tmp_path / "dem.img")


@pytest.mark.parametrize("suffix", ["gpkg", "xlsx"])
def test_several_layers_or_sheets_need_a_choice_that_any_path_can_make(tmp_path, suffix):
    path = tmp_path / f"places.{suffix}"
    for name, frame in {"old": PLACES, "new": PLACES[1:], "about": GEMS}.items():
        pyogrio.write_dataframe(frame, path, layer=name, append=name != "old")
    with pytest.raises(InputError, match=r"several .* 'old', 'new', as in 'places.\w+\|layername="):
        read_places(path, BODY)
    assert read_places(tmp_path / f"{path.name}|layername=new", BODY).names == ["b"]
    assert read_legend(path, "MapUnit").units == NAMED


def test_a_sheet_may_have_a_title_and_units_and_is_refused_by_row(tmp_path):
    rows = [["Places", None], [None, None], ["lon", "lat"], ["°W", "°N"], ["70", "8"], ["1", "x"]]
    for name, kept in (("good", rows[:-1] + rows[-2:-1]), ("bad", rows + rows[-2:-1])):
        frame = pd.DataFrame(kept, columns=["Field1", "Field2"])
        pyogrio.write_dataframe(frame, tmp_path / f"{name}.xlsx")
    assert read_places(tmp_path / "good.xlsx", BODY).lon == [290, 290]
    with pytest.raises(InputError, match="row 6 has 'x' in column 'lat'"):
        read_places(tmp_path / "bad.xlsx", BODY)


def test_gems_names_colours_and_order_are_honoured(tmp_path):
    GEMS.to_csv(tmp_path / "legend.csv", index=False)
    shapes = [("Hv", box(0, 0, 9, 9)), ("Nh", box(10, 0, 19, 9))]
    plain = write_map(tmp_path / "plain.gpkg", shapes, field="MapUnit")
    whole = write_map(tmp_path / "map.gdb", shapes, field="MapUnit", driver="OpenFileGDB")
    pyogrio.write_dataframe(
        GEMS, whole, layer="DescriptionOfMapUnits", driver="OpenFileGDB", append=True
    )
    for geology in (
        open_map(plain, "MapUnit", tmp_path / "legend.csv"),
        open_map(plain, legend=whole),
        open_map(whole),
    ):
        assert [geology.units[i] for i in geology.listed] == NAMED
        assert symbols_at(geology, (5, 5), (15, 5)) == ["Hv", "Nh"]


@pytest.mark.parametrize("link", ["next", "prev"])
def test_a_page_with_a_link_and_no_total_is_not_the_map(tmp_path, link):
    path = write_map(tmp_path / "map.geojson", [("A", box(0, 0, 9, 9))], crs=None)
    page = json.loads(path.read_text()) | {"links": [{"rel": link}], "numberReturned": 1}
    path.write_text(json.dumps(page))
    with pytest.raises(InputError, match="one page of a web service"):
        open_map(path)
    path.write_text(json.dumps(page | {"features": 2 * page["features"]}))
    assert symbols_at(open_map(path), (5, 5)) == ["A"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"<!DOCTYPE html><title>403</title>", "is a web page"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old format of Excel"),
        (b'{"type": "Polygon", "coordinates": [[[3', "cannot be read"),
        (b'<?xml version="1.0"?><kml><Docu', "cannot be read"),
        (b'WKT,name\n"POLYGON ((0 0, 1",a\n', "line 2 has no whole shape"),
    ],
)
def test_a_refusal_names_the_true_cause(tmp_path, content, message):
    (tmp_path / "shapes.gpkg").write_bytes(content)
    with pytest.raises(InputError, match=rf"shapes\.gpkg: .*{message}"):
        read_shapes(tmp_path / "shapes.gpkg")
