"""One terrain in the formats and conventions that it is published in."""

import re
import shutil

import numpy as np
import pytest
import rasterio
import rasterio.shutil
import xarray as xr
from pyproj import CRS, Proj
from rasterio import Affine
from support import MARS, all_heights, pixel_centres, windows, write_raster

from terrasift import InputError
from terrasift.inputs.coordinates import directions
from terrasift.inputs.files import find_tiles, parts_of
from terrasift.inputs.rasters.dem import open_tile

PLACES = [0, 180, 359, 226, 40, 10], [0, 30, -45, 18, 90, -88]
COPIES = {"cub": "ISIS3", "xml": "PDS4", "nc": "netCDF", "tif": "COG", "vrt": "VRT", "img": "ENVI"}


@pytest.fixture(scope="module")
def mola(data):
    return np.fromfile(data / "mars/megt90n000cb.img", ">i2").reshape(720, 1440).astype(np.int16)


@pytest.fixture(scope="module")
def expected(data):
    return windows([data / "mars/megt90n000cb.lbl"], *PLACES)


def copy_as(folder, heights, suffix):
    source = write_raster(folder / "source.tif", heights, crs="+proj=longlat +R=3396000")
    rasterio.shutil.copy(source, folder / f"dem.{suffix}", driver=COPIES[suffix])
    return folder / f"dem.{suffix}"


def relabel(data, folder, image="megt90n000cb.img", **values):
    """MOLA's label with some values replaced, beside a copy of ``image``."""
    text = (data / "mars/megt90n000cb.lbl").read_text()
    for key, value in values.items():
        text, count = re.subn(rf"(?m)^( *{key} *=).*", rf"\1 {value}", text)
        assert count == 1
    shutil.copyfile(data / "mars" / image, folder / "megt90n000cb.img")
    (folder / "dem.lbl").write_text(text)
    return folder / "dem.lbl"


def smooth(lon, lat):
    x, y, z = np.moveaxis(directions(lon, lat), -1, 0)
    return 1000 * (np.sin(9 * x + 1) + np.cos(7 * y + 5 * z))


@pytest.mark.parametrize("suffix", COPIES)
def test_every_format_gives_molas_heights(tmp_path, mola, expected, suffix):
    found = windows([copy_as(tmp_path, mola, suffix)], *PLACES)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("suffix", COPIES)
def test_every_format_is_refused_when_truncated(tmp_path, mola, suffix):
    path = copy_as(tmp_path, mola, suffix)
    holder = {"vrt": tmp_path / "source.tif", "xml": tmp_path / "dem.img"}.get(suffix, path)
    holder.write_bytes(holder.read_bytes()[:-100_000])
    with pytest.raises(InputError, match=r"(dem|source)\.\w+: .*(truncated|whole)"):
        open_tile(path)


@pytest.mark.parametrize(
    ("store", "scale", "offset", "unit"),
    [
        (lambda z: z.astype(np.float32), 1, 0, "m"),
        (lambda z: (2 * (z + 9000.0)).astype(np.uint16), 0.5, -9000, None),
        (lambda z: z / 1000, 1, 0, "Kilometers"),
        (lambda z: z / 0.3048, 1, 0, "feet"),
        (lambda z: z.astype(np.int32) * 100, 1, 0, "cm"),
    ],
    ids=["float", "scaled", "km", "feet", "cm"],
)
def test_stored_values_become_metres(tmp_path, mola, store, scale, offset, unit):
    with rasterio.open(write_raster(tmp_path / "dem.tif", store(mola)), "r+") as raster:
        raster.scales, raster.offsets, raster.units = [scale], [offset], [unit]
    tile = open_tile(tmp_path / "dem.tif")
    np.testing.assert_allclose(all_heights(tile), mola, atol=1e-6)
    assert not tile.notes


@pytest.mark.parametrize(
    "proj",
    [
        "+proj=eqc +lon_0=137.4 +lat_ts=60",
        "+proj=eqc +lon_0=-90 +x_0=500000 +units=km",
        "+proj=stere +lat_0=90 +lon_0=45",
        "+proj=stere +lat_0=90 +lat_ts=70",
        "+proj=sinu +lon_0=20",
    ],
)
def test_projections_do_not_move_the_terrain(tmp_path, proj):
    crs, places = CRS(f"{proj} +R=3396000"), ([355, 0, 8], [66, 70, 72])
    step = 10_000 / crs.axis_info[0].unit_conversion_factor
    x, y = Proj(crs)(0, 70)
    grid = Affine(step, 0, x - 150 * step, 0, -step, y + 100 * step)
    centres = grid @ np.meshgrid(np.arange(300) + 0.5, np.arange(200) + 0.5)
    path = write_raster(tmp_path / "a.tif", smooth(*Proj(crs)(*centres, inverse=True)), grid, crs)
    plain = write_raster(tmp_path / "plain.tif", smooth(*pixel_centres(720)))
    found, wanted = (windows([each], *places, size_km=200) for each in (path, plain))
    np.testing.assert_allclose(found, wanted, atol=0.5)  # A shift of a pixel gives 25 m.


def test_a_vertical_datum_does_not_hide_the_projection(tmp_path):
    flat = CRS("+proj=eqc +R=3396000").to_wkt("WKT1_GDAL")
    crs = f'COMPD_CS["Mars",{flat},VERT_CS["areoid",VERT_DATUM["areoid",2005],UNIT["metre",1]]]'
    path = write_raster(tmp_path / "a.tif", np.ones((20, 20)), Affine(2, 0, 0, 0, -2, 40), crs)
    assert open_tile(path).pixel_m == pytest.approx(2, rel=1e-3)


@pytest.mark.parametrize("west", [0, -180])
def test_grid_registered_netcdf_with_both_edges_and_poles(tmp_path, west):
    lon, lat = west + np.arange(721) / 2, np.arange(361) / 2 - 90
    coordinates = {
        "lon": ("lon", lon, {"units": "degrees_east"}),
        "lat": ("lat", lat, {"units": "degrees_north"}),
    }
    grid = xr.Dataset({"z": (("lat", "lon"), smooth(*np.meshgrid(lon, lat)))}, coordinates)
    grid.to_netcdf(tmp_path / "dem.nc", engine="scipy")
    plain = write_raster(tmp_path / "plain.tif", smooth(*pixel_centres(360)))
    found = windows([tmp_path / "dem.nc"], *PLACES, crs=MARS)
    np.testing.assert_allclose(found, windows([plain], *PLACES), atol=0.01)

    grid.assign(error=grid["z"]).to_netcdf(tmp_path / "two.nc", engine="scipy")
    with pytest.raises(InputError, match=r"two.nc: holds several grids \(.*error"):
        open_tile(tmp_path / "two.nc", MARS)


def test_a_geotiff_of_points_is_not_shifted(tmp_path, mola, expected):
    with rasterio.open(write_raster(tmp_path / "dem.tif", mola), "r+") as raster:
        raster.update_tags(AREA_OR_POINT="Point")
    np.testing.assert_allclose(windows([tmp_path / "dem.tif"], *PLACES), expected, atol=1e-6)


@pytest.mark.parametrize("crs", ["IAU_2015:49902", "+proj=longlat +a=3396190 +b=3376200"])
def test_the_ellipsoid_moves_nothing(tmp_path, mola, expected, crs):
    path = write_raster(tmp_path / "dem.tif", mola, crs=crs)
    np.testing.assert_allclose(windows([path], *PLACES), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("crs", "grid", "message"),
    [
        ("+proj=longlat +R=3396000 +pm=90", None, "prime meridian"),
        ("+proj=eqc +R=3396000", None, "corners are in degrees"),
        (MARS, Affine(463, 0, 0, 0, -463, 5e5), "past the pole"),
        (MARS, Affine.rotation(30), "rotated"),
    ],
)
def test_a_grid_that_would_be_misplaced_is_refused(tmp_path, crs, grid, message):
    with pytest.raises(InputError, match=message):
        open_tile(write_raster(tmp_path / "a.tif", np.ones((9, 18)), grid, crs))


def test_west_positive_longitudes_are_refused_by_name(data, tmp_path):
    cube = copy_as(tmp_path, np.ones((9, 18), np.float32), "cub")
    cube.write_bytes(cube.read_bytes().replace(b"PositiveEast", b"PositiveWest"))
    coded = write_raster(tmp_path / "a.tif", np.ones((9, 18)), crs="IAU_2015:49901")
    for path in (cube, coded, relabel(data, tmp_path, POSITIVE_LONGITUDE_DIRECTION="WEST")):
        with pytest.raises(InputError, match="west-positive"):
            open_tile(path)


def test_planetographic_latitudes_are_refused_unless_on_a_sphere(data, tmp_path):
    graphic = {"COORDINATE_SYSTEM_NAME": "PLANETOGRAPHIC"}
    assert open_tile(relabel(data, tmp_path, **graphic)).placement.top == 90
    with pytest.raises(InputError, match="planetographic"):
        open_tile(relabel(data, tmp_path, **graphic, C_AXIS_RADIUS="3376.2 <KM>"))


def test_a_polar_megdr_is_centred_on_the_pole(data, tmp_path):
    label = relabel(
        data,
        tmp_path,
        MAP_PROJECTION_TYPE='"POLAR STEREOGRAPHIC"',
        CENTER_LATITUDE=90.0,
        CENTER_LONGITUDE=0.0,
        MAP_SCALE="0.46 <KM/PIXEL>",
        LINE_PROJECTION_OFFSET='"N/A"',
        SAMPLE_PROJECTION_OFFSET='"N/A"',
        SAMPLE_TYPE="MSB_UNSIGNED_INTEGER",
        UNIT="METER\n SCALING_FACTOR = 0.25\n OFFSET = -8000",
    )
    np.full((720, 1440), 40_000, ">u2").tofile(tmp_path / "megt90n000cb.img")
    tile = open_tile(label)
    np.testing.assert_allclose(tile.placement.pixels(0, 90), [359.5, 719.5], atol=1e-6)
    assert (all_heights(tile) == 2000).all()


def test_every_special_pixel_of_a_cube_is_a_gap(tmp_path):
    heights = np.ones((9, 18), np.float32)
    heights[4, :5] = np.arange(0xFF7FFFFB, 0xFF800000, dtype=np.uint32).view(np.float32)
    assert np.isnan(all_heights(open_tile(copy_as(tmp_path, heights, "cub")))).sum() == 5


def test_radius_is_told_from_topography(data, tmp_path):
    label = relabel(data, tmp_path, "megr90n000cb.img", NAME="MEAN_RADIUS")
    for path in (label, data / "mars/regional/korolev_128ppd_radius.tif"):
        assert "planetary radius" in " ".join(open_tile(path).notes)
    for path in (data / "mars").glob("**/*.tif"):
        if "radius" not in path.name and "sim3292" not in path.name:
            assert not re.search("planetary radius|kilometres", " ".join(open_tile(path).notes))


def test_values_that_cannot_be_metres_get_a_note(tmp_path, mola):
    for name, values in {"km": mola / 1000, "shade": (mola % 256).astype(np.float32)}.items():
        (note,) = open_tile(write_raster(tmp_path / f"{name}.tif", values)).notes
        assert "kilometres, or a shaded picture" in note


def test_earths_default_system_is_doubted_and_can_be_corrected(tmp_path, mola):
    path = write_raster(tmp_path / "dem.tif", mola, crs="EPSG:4326")
    assert "dem_crs" in open_tile(path).notes[0]
    assert (open_tile(path, MARS).body.name, open_tile(path, MARS).notes) == ("Mars", ())
    with pytest.raises(InputError, match=r"is on Mars.*dem_crs is on Moon"):
        open_tile(write_raster(tmp_path / "mars.tif", mola), "IAU_2015:30100")


def test_a_glob_skips_sidecars_in_a_folder_with_brackets(data, tmp_path):
    folder = tmp_path / "tiles [v2]"
    folder.mkdir()
    for name in ("a.tif", "a.tfw", "a.tif.aux.xml", "a.tif.ovr", "b.IMG", "b.lbl", "b.xml"):
        (folder / name).touch()
    assert [path.name for path in find_tiles([f"{folder}/*"])] == ["a.tif", "b.lbl"]


def test_an_image_is_part_of_its_label_under_any_name(data, tmp_path):
    assert tmp_path / "megt90n000cb.img" in parts_of(relabel(data, tmp_path))
