"""One map in the formats and projections that it is published in."""

import shutil
import zipfile

import geopandas as gpd
import numpy as np
import pytest
import shapely
from pyproj import CRS
from rasterio import Affine
from shapely import GeometryCollection, LineString, MultiPolygon, Polygon, box
from support import MARS, RADIUS_M, symbols_at, write_map, write_raster

from terrasift import InputError
from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.units.site_units import units_of_sites
from terrasift.inputs.body import Body
from terrasift.inputs.maps.geology import open_map

pytestmark = pytest.mark.filterwarnings("ignore:'crs' was not provided")

SQUARES = [(name, box(10 * i, 0, 10 * i + 9, 9)) for i, name in enumerate("ABC")]
ROBINSON = f"+proj=robin +R={RADIUS_M}"


def site_units(path, **options):
    geology, grid = open_map(path, **options), SiteGrid(RADIUS_M, 700)
    geology.check_body(Body("Mars", RADIUS_M))
    codes, *_ = units_of_sites(geology, grid, np.arange(grid.starts[-1]), 0.5)
    return np.array([*(unit.symbol for unit in geology.units), ""], dtype=object)[codes]


def zip_of(folder, inside):
    with zipfile.ZipFile(folder / "map.zip", "w") as archive:
        for path in folder.glob("*.*"):
            if path.suffix != ".zip":
                archive.write(path, f"{inside}{path.name}")
                archive.writestr(f"__MACOSX/{inside}._{path.name}", "resource fork")
    return folder / "map.zip"


@pytest.fixture(scope="module")
def sim3292(data):
    path = data / "mars/sim3292_rebuilt.gpkg"
    return gpd.read_file(path), site_units(path)


@pytest.mark.parametrize("form", ["shp", "zip", "nested zip", "gpkg", "gdb", "geojson"])
def test_sim3292_gives_the_same_units_in_every_format(data, tmp_path, sim3292, form):
    frame, expected = sim3292
    frame = frame.set_crs(
        (data / "formats/GCS_Mars_2000_Sphere.prj").read_text(), allow_override=True
    )
    suffix = "shp" if "zip" in form else form
    path = tmp_path / f"map.{suffix}"
    driver = "OpenFileGDB" if form == "gdb" else None
    if form == "geojson":
        frame = frame.rename(columns=str.lower).set_crs(None, allow_override=True)
    else:
        others = {
            "contacts": ("Unit", LineString([(0, 0), (9, 9)])),
            "quads": ("Id", SQUARES[0][1]),
        }
        for name, (field, shape) in others.items():
            beside = tmp_path / f"{name}.shp" if suffix == "shp" else path
            write_map(beside, [("x", shape)], frame.crs, field, layer=name, driver=driver)
    frame.to_file(path, layer="map", driver=driver)
    if "zip" in form:
        path = zip_of(tmp_path, "GIS/Shapefiles/" if "nested" in form else "")
    np.testing.assert_array_equal(site_units(path), expected)


def test_sim3292_in_robinson_and_as_a_raster(data, tmp_path, sim3292):
    frame, expected = sim3292
    robinson = CRS((data / "formats/Robinson_clon0_Mars_2000_Sphere.prj").read_text())
    frame.assign(geometry=frame.segmentize(0.5)).to_crs(robinson).to_file(tmp_path / "map.gdb")
    raster = site_units(data / "mars/sim3292_rebuilt.tif", legend=data / "mars/sim3292_units.csv")
    assert (site_units(tmp_path / "map.gdb") == expected).mean() > 0.995
    assert (raster == expected).mean() > 0.98


@pytest.mark.parametrize(
    "crs", [ROBINSON, f"+proj=eqc +R={RADIUS_M}", f"+proj=sinu +lon_0=180 +R={RADIUS_M}"]
)
def test_projected_rings_across_the_edge_go_the_short_way(tmp_path, crs):
    shapes = [
        ("seam", Polygon([(170, 0), (-170, 0), (-170, 9), (170, 9)])),
        ("meridian", box(-10, 20, 10, 30)),
        ("cap", Polygon([(lon, -70) for lon in range(-175, 180, 10)])),
        ("small", box(172, 2, 174, 4)),
    ]
    frame = gpd.read_file(write_map(tmp_path / "degrees.gpkg", shapes))
    frame.to_crs(crs).to_file(tmp_path / "map.gpkg")
    places = (176, 5), (185, 5), (0, 5), (355, 25), (90, 25), (40, -80), (40, -60), (173, 3)
    expected = ["seam", "seam", None, "meridian", None, "cap", None, "small"]
    assert symbols_at(open_map(tmp_path / "map.gpkg"), *places) == expected


def test_a_cylindrical_map_may_run_from_0_to_360(tmp_path):
    shape = shapely.transform(box(200, 0, 220, 9), lambda points: np.radians(points) * RADIUS_M)
    path = write_map(tmp_path / "map.gpkg", [("A", shape)], f"+proj=eqc +R={RADIUS_M}")
    assert symbols_at(open_map(path), (210, 5), (-150, 5), (150, 5)) == ["A", "A", None]


def test_a_polar_map_covers_the_pole_and_the_seam(tmp_path):
    shapes = [("cap", box(-3e5, -3e5, 3e5, 3e5)), ("beyond", box(-3e5, 4e5, 3e5, 9e5))]
    path = write_map(tmp_path / "map.gpkg", shapes, f"+proj=stere +lat_0=90 +R={RADIUS_M}")
    places = (0, 90), (200, 87), (179, 80), (181, 80), (0, 80), (0, -90)
    assert symbols_at(open_map(path), *places) == ["cap", "cap", "beyond", "beyond", None, None]


def test_unnamed_empty_and_nested_shapes(tmp_path):
    nested = GeometryCollection([MultiPolygon([box(40, 0, 49, 9)]), LineString([(0, 0), (1, 1)])])
    shapes = [(" A  1", SQUARES[0][1]), ("", SQUARES[1][1]), (None, SQUARES[2][1])]
    geology = open_map(write_map(tmp_path / "map.gpkg", [*shapes, ("B", nested), ("C", None)]))
    assert symbols_at(geology, (5, 5), (15, 5), (25, 5), (45, 5)) == ["A 1", None, None, "B"]
    assert "2 polygons have no unit" in geology.source.note


def test_several_layers_of_units_need_a_choice(tmp_path):
    for layer, square in zip(["old", "new"], SQUARES, strict=False):
        path = write_map(tmp_path / "map.gpkg", [square], layer=layer)
    with pytest.raises(InputError, match=r"geology.layer to one of: 'old', 'new'"):
        open_map(path)
    assert [unit.symbol for unit in open_map(path, layer="new").units] == ["B"]


@pytest.mark.parametrize("part", ["shp", "dbf", "shx", "gpkg", "geojson", "zip"])
@pytest.mark.parametrize("damage", ["cut", "lost"])
def test_a_damaged_map_is_refused(tmp_path, part, damage):
    path = write_map(tmp_path / f"map.{part if part[0] == 'g' else 'shp'}", SQUARES)
    path = zip_of(tmp_path, "") if part == "zip" else path
    broken = tmp_path / f"map.{part}"
    broken.write_bytes(broken.read_bytes()[: broken.stat().st_size * 3 // 4])
    if damage == "lost":
        broken.unlink()
    with pytest.raises(InputError, match=r"map\.\w+: .*(again|no such file|\.dbf)"):
        open_map(path)


def test_one_page_of_a_web_service_is_not_the_map(tmp_path):
    path = write_map(tmp_path / "map.geojson", SQUARES, crs=None)
    path.write_text(path.read_text().replace("{", '{"numberMatched": 1311,', 1))
    with pytest.raises(InputError, match="3 of 1,311"):
        open_map(path)


def test_metres_without_a_projection_are_refused(tmp_path):
    with pytest.raises(InputError, match="not degrees"):
        open_map(write_map(tmp_path / "map.shp", [("A", box(0, 0, 5e5, 5e5))], crs=None))


def test_a_raster_map_in_either_convention_with_gaps(tmp_path):
    ids = np.array([[1, np.nan, -3.4e38, 2]], np.float32)
    path = write_raster(tmp_path / "map.tif", ids, Affine(90, 0, -180, 0, -180, 90), MARS)
    assert symbols_at(open_map(path), (225, 0), (315, 0), (45, 0), (135, 0)) == [
        *("1", None, None, "2")
    ]


def test_units_are_grouped_before_a_site_is_given_one(data, tmp_path, sim3292):
    legend = shutil.copyfile(data / "mars/sim3292_units.csv", tmp_path / "legend.csv")
    group = dict(gpd.pd.read_csv(legend)[["Unit", "group"]].to_numpy())
    units = sim3292[1]
    groups = site_units(data / "mars/sim3292_rebuilt.gpkg", legend=legend, group_by="Group")
    assert list(groups[units != ""]) == [group[unit] for unit in units[units != ""]]
    assert (groups == "").sum() < (units == "").sum()


@pytest.mark.parametrize(
    ("legend", "message"),
    [
        (None, "Set geology.legend"),
        ("Unit,era\nA,old\n", "no column 'age'.*Unit, era"),
        ("Unit,age\nA,old\nB,\n", "no 'age' for B, C"),
        ("Unit,age\nA,old\nB,old\nC,new\nA,new\n", "line 5 .*'A'"),
        ("Unit,age\na,old\n", "letter case matters"),
    ],
)
def test_a_grouping_that_is_incomplete_or_contradictory_is_refused(tmp_path, legend, message):
    (tmp_path / "legend.csv").write_text(legend or "")
    path = write_map(tmp_path / "map.gpkg", SQUARES)
    with pytest.raises(InputError, match=message):
        open_map(path, legend=legend and tmp_path / "legend.csv", group_by="age")


def test_kml_is_in_degrees_on_the_dems_body(tmp_path):
    path = write_map(tmp_path / "map.kml", SQUARES, "EPSG:4326", field="Name", driver="KML")
    geology = open_map(path, unit_field="Name")
    geology.check_body(Body("Mars", RADIUS_M))
    assert symbols_at(geology, (5, 5), (15, 5)) == ["A", "B"]


@pytest.mark.parametrize("suffix", ["shp", "gpkg"])
def test_planetographic_latitudes_are_refused_in_every_format(tmp_path, suffix):
    with pytest.raises(InputError, match="planetographic"):
        open_map(write_map(tmp_path / f"map.{suffix}", SQUARES, "IAU_2015:49901"))


def test_an_archive_that_holds_one_layer_in_two_formats_opens(tmp_path):
    write_map(tmp_path / "Geology.shp", SQUARES)
    write_map(tmp_path / "maps.gdb", SQUARES, driver="OpenFileGDB", layer="Geology")
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    with zipfile.ZipFile(tmp_path / "map.zip", "w") as archive:
        for path in files:
            archive.write(path, f"GIS/{path.relative_to(tmp_path)}")
    assert symbols_at(open_map(tmp_path / "map.zip"), (5, 5), (25, 5)) == ["A", "C"]
