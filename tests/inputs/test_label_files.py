"""Labels as other programs save them, which must mean what those programs show."""

import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import geopandas as gpd
import numpy as np
import pytest
import shapely
from pyproj import Transformer
from rasterio import Affine
from shapely import LineString, Point, box
from support import MARS, write_raster

from terrasift import InputError
from terrasift.inputs.files import parts_of
from terrasift.inputs.kinds import is_raster
from terrasift.inputs.maps.geology import open_map
from terrasift.inputs.shapes.reading import read_shapes
from terrasift.inputs.tables.names import read_names

BELTS = [box(11, 43.3, 13, 44), box(11, 44.65, 13, 45.35), box(11, 46, 13, 46.7)]
UNITS = ["Ap", "Hr", "Nc"]
DOMAIN = """
CREATE TABLE gpkg_data_columns (
    table_name TEXT, column_name TEXT, name TEXT, title TEXT, description TEXT, mime_type TEXT,
    constraint_name TEXT);
CREATE TABLE gpkg_data_column_constraints (
    constraint_name TEXT, constraint_type TEXT, value TEXT, min NUMERIC, min_is_inclusive BOOLEAN,
    max NUMERIC, max_is_inclusive BOOLEAN, description TEXT);
INSERT INTO gpkg_data_columns (table_name, column_name, constraint_name)
    VALUES ('labels', 'Unit', 'units');
INSERT INTO gpkg_data_column_constraints (constraint_name, constraint_type, value, description)
    VALUES ('units', 'enum', '1', 'Ap'), ('units', 'enum', '2', 'Hr'), ('units', 'enum', '3', 'Nc'),
    ('units', 'enum', 'Nc', 'Cratered highlands');
"""
GIS = """
import sqlite3, sys
file = sqlite3.connect(sys.argv[1], isolation_level=None)
for name in ("ST_IsEmpty", "ST_MinX", "ST_MaxX", "ST_MinY", "ST_MaxY"):
    file.create_function(name, 1, lambda _: 0)
file.execute("PRAGMA journal_mode = WAL")
file.execute("UPDATE labels SET Unit = substr('ApHrNc', 2 * fid - 1, 2)")
print("saved", flush=True)
sys.stdin.read()
"""


def write(path, shapes=BELTS, units=UNITS, layer="labels", crs=MARS):
    gpd.GeoDataFrame({"Unit": units}, geometry=shapes, crs=crs).to_file(path, layer=layer)
    return path


def with_domain(path):
    with closing(sqlite3.connect(path)) as file:
        file.executescript(DOMAIN)
    return path


def labels(path):
    return list(read_shapes(path, field="Unit", every_layer=True).labels)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("suffix", ["gpkg", "shp"])
@pytest.mark.parametrize("code", [49912, 49922, 49932])
def test_the_iaus_projections_of_the_ellipsoid_give_planetocentric_latitudes(
    tmp_path, code, suffix
):
    crs = f"IAU_2015:{code}"
    project = Transformer.from_crs("IAU_2015:49902", crs)
    shapes = [Point(12, 45), LineString([(11, 43), (11, 44)]), BELTS[0].segmentize(0.1)]
    drawn = shapely.transform(shapes, lambda xy: np.transpose(project.transform(*xy.T[::-1])))
    point, line, belt = (
        read_shapes(write(tmp_path / f"{n}.{suffix}", [shape], ["Ap"], crs=crs))
        for n, shape in enumerate(drawn)
    )
    np.testing.assert_allclose([*point.points.lon, *point.points.lat], [12, 45])
    np.testing.assert_allclose(line.lines.parts[0].bounds[1::2], [43, 44])
    np.testing.assert_allclose(belt.polygons.in_degrees()[0].bounds, BELTS[0].bounds, atol=1e-3)
    assert list(belt.polygons.rows_at(np.full(2, 12), np.array([43.29, 43.31]))) == [-1, 0]


def test_so_does_a_raster_in_one(tmp_path):
    x, y = Transformer.from_crs("IAU_2015:49902", "IAU_2015:49912").transform(45, 12)
    grid = Affine(30e3, 0, x - 30e3, 0, -30e3, y + 30e3)
    ids = np.array([[1, 1], [2, 2]], dtype=np.int16)
    geology = open_map(write_raster(tmp_path / "map.tif", ids, grid, crs="IAU_2015:49912"))
    assert list(geology.units_at(np.full(2, 12), np.array([45.01, 44.99]))) == [0, 1]


@pytest.mark.parametrize(
    "layer",
    ["CSAMapUnitPolys", "CSB_MapUnitPolys", "CMUMapUnitPolys", "CMUPoints", "MapUnitOverlayPolys"],
)
def test_of_a_gems_database_only_the_map_is_ground(tmp_path, layer):
    path = write(tmp_path / "gems.gpkg", layer="MapUnitPolys")
    write(path, [box(12, 45, 12.1, 45.1)], ["Nb"], layer)
    assert labels(path) == [unit.symbol for unit in open_map(path).units] == UNITS
    assert labels(f"{path}|layername={layer}") == ["Nb"]


@pytest.mark.parametrize("stored", [[1, 2, 3], [1.0, 2.0, 3.0], ["1", "2", "Nc"]])
def test_codes_are_read_by_their_names_in_the_fields_domain(tmp_path, stored):
    path = with_domain(write(tmp_path / "coded.gpkg", units=stored))
    assert labels(path) == [unit.symbol for unit in open_map(path).units] == UNITS
    write(path, [Point(12, 45)], [1], "uncoded")
    assert labels(path) == [*UNITS, "1"]


@pytest.mark.skipif(not shutil.which("ogr2ogr"), reason="only GDAL's programs copy a domain")
def test_so_are_those_of_a_file_geodatabase(tmp_path):
    path = with_domain(write(tmp_path / "coded.gpkg", units=np.int32([1, 2, 3])))
    with closing(sqlite3.connect(path)) as file, file:
        file.execute("DELETE FROM gpkg_data_column_constraints WHERE value = 'Nc'")
    subprocess.run(["ogr2ogr", "-f", "OpenFileGDB", tmp_path / "coded.gdb", path], check=True)
    assert labels(tmp_path / "coded.gdb") == UNITS


def test_so_are_the_named_values_of_a_raster(tmp_path):
    path = write_raster(tmp_path / "map.tif", np.array([[0, 1], [2, 3]], dtype=np.int16))
    names = "".join(f"<Category>{name}</Category>" for name in ("Background", "Ap", "Hr "))
    band = f'<PAMRasterBand band="1"><CategoryNames>{names}</CategoryNames></PAMRasterBand>'
    (tmp_path / "map.tif.aux.xml").write_text(f"<PAMDataset>{band}</PAMDataset>")
    assert [unit.symbol for unit in open_map(path).units] == ["3", "Ap", "Hr"]


def test_shapes_as_text_follow_the_stated_direction_of_longitude(tmp_path):
    rows = 'geometry,Unit:string\n"POLYGON ((349 43.3, 349 44, 347 44, 347 43.3, 349 43.3))",Ap\n'
    path = tmp_path / "jmars.csv"
    path.write_text(f"# longitude_direction = west\n{rows}POINT (348 45),Hr\n")
    shapes = read_shapes(path, field="Unit")
    assert shapes.polygons.in_degrees()[0].equals(BELTS[0]) and list(shapes.points.lon) == [12]
    path.write_text(f"# longitude_direction = east\n{rows}")
    assert read_shapes(path).polygons.parts[0].bounds[::2] == (347, 349)
    path.write_text(f"# latitude_type = ographic\n{rows}")
    with pytest.raises(InputError, match="planetographic"):
        read_shapes(path)


@pytest.mark.parametrize("edges", ["349,347", "347,349"])
def test_so_does_the_box_of_a_name(tmp_path, edges):
    header = "name,lon_w,lat,western_longitude,eastern_longitude,min_lat,max_lat"
    (tmp_path / "names.csv").write_text(f"{header}\nBelt,348,45,{edges},44,46\n")
    assert read_names(tmp_path / "names.csv").bounds.tolist() == [[11, 44, 13, 46]]


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (b"PAR1", "GeoParquet.*ogr2ogr"),
        (b"ARROW1", "Feather.*ogr2ogr"),
        (b"7z\xbc\xaf\x27\x1c", "7-Zip.*Unpack"),
    ],
)
def test_a_format_that_is_not_read_is_named_with_the_way_to_convert_it(tmp_path, start, message):
    (tmp_path / "labels").write_bytes(start + bytes(range(256)))
    assert not is_raster(tmp_path / "labels")
    with pytest.raises(InputError, match=message):
        labels(tmp_path / "labels")


@pytest.fixture
def open_in_a_gis(tmp_path):
    """A GeoPackage with a saved edit that is only in its log."""
    path = write(tmp_path / "labels.gpkg", units=["old"] * 3)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    # SQLite's locks hold only against another process.
    with subprocess.Popen([sys.executable, "-c", GIS, path], **pipes) as gis:
        assert gis.stdout.readline() == b"saved\n"
        yield path


def test_edits_in_the_log_of_an_open_file_are_read(open_in_a_gis, tmp_path):
    (link := tmp_path / "link.gpkg").symlink_to(open_in_a_gis)
    for path in (open_in_a_gis, link):
        assert tmp_path / "labels.gpkg-wal" in parts_of(path)
        assert not is_raster(path) and labels(path) == UNITS


@pytest.mark.parametrize("name", ["copy.gpkg", "final!.gpkg", "copy.csv", "copy.zip"])
def test_so_are_those_in_the_log_of_a_copy(open_in_a_gis, tmp_path, name):
    if name.endswith(".zip"):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for ending in ("", "-wal"):
                archive.write(f"{open_in_a_gis}{ending}", f"map/labels.gpkg{ending}")
    else:
        for ending in ("", "-wal"):
            shutil.copy(f"{open_in_a_gis}{ending}", tmp_path / f"{name}{ending}")
    assert not is_raster(tmp_path / name) and labels(tmp_path / name) == UNITS
