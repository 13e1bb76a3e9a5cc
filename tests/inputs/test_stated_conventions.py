"""Scales, units, conventions and gaps, wherever a raster's format states them."""

import zipfile

import numpy as np
import pytest
import rasterio
import rasterio.shutil
import xarray as xr
from pyproj import CRS, Proj
from rasterio import Affine
from rasterio.enums import ColorInterp
from support import MARS, RADIUS_M, all_heights, features_of_study, write_raster

from terrasift import InputError
from terrasift.inputs.files import find_tiles, parts_of
from terrasift.inputs.layers.raster import read_raster_field
from terrasift.inputs.rasters.dem import open_tile
from terrasift.inputs.rasters.mosaic import open_mosaics

STORED = np.random.default_rng(0).integers(-3000, 1000, (60, 80)).astype("<i2")
GRID = Affine(0.125, 0, 10, 0, -0.125, 7.5)
SPHERE = "+proj=longlat +R=3396000"


def block(name, *lines):
    return "\n".join([f"OBJECT = {name}", *lines, f"END_OBJECT = {name}"])


def pds3(folder, image=(), direction="EAST", nested=False):
    """A lunar product. Nested, it is zipped, and its label describes the file inside."""
    about = "LINES = 60", "LINE_SAMPLES = 80", "SAMPLE_TYPE = LSB_INTEGER", "SAMPLE_BITS = 16"
    projection = block(
        "IMAGE_MAP_PROJECTION",
        *(f"{axis}_AXIS_RADIUS = 1737.4 <KM>" for axis in "ABC"),
        f"POSITIVE_LONGITUDE_DIRECTION = {direction}",
        "MAP_PROJECTION_TYPE = EQUIRECTANGULAR\nCENTER_LATITUDE = 0\nCENTER_LONGITUDE = 60",
        "MAP_SCALE = 1 <km/pix>\nLINE_PROJECTION_OFFSET = 59.5\nSAMPLE_PROJECTION_OFFSET = -0.5",
    )
    pointer = (
        'FILE_NAME = "A.IMG"\nRECORD_TYPE = FIXED_LENGTH\nRECORD_BYTES = 160\n^IMAGE = ("A.IMG", 1)'
    )
    body = "\n".join([pointer, block("IMAGE", *about, *image), projection])
    if nested:
        with zipfile.ZipFile(folder / "A.ZIP", "w") as archive:
            archive.writestr("A.IMG", STORED.tobytes())
        packing = 'FILE_NAME = "A.ZIP"\nENCODING_TYPE = ZIP\nUNCOMPRESSED_FILE_NAME = "A.IMG"'
        body = block("COMPRESSED_FILE", packing) + "\n" + block("UNCOMPRESSED_FILE", body)
    else:
        STORED.tofile(folder / "A.IMG")
    (folder / "A.LBL").write_text(f"PDS_VERSION_ID = PDS3\nTARGET_NAME = MOON\n{body}\nEND\n")
    return folder / "A.LBL"


def copied(folder, name, driver, crs=SPHERE):
    source = write_raster(folder / "source.tif", STORED, GRID, crs)
    rasterio.shutil.copy(source, folder / name, driver=driver)
    return folder / name


def replace_in(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize(
    "image",
    [
        ["UNIT = METER", "SCALING_FACTOR = 0.5", "OFFSET = 1737400."],
        ["UNIT = METER", "SCALING_FACTOR = 0.5", "OFFSET = 1737.4"],
        ["UNIT = METER", "SCALING_FACTOR = 0.5", "OFFSET = 1737.4 <KM>"],
        ["UNIT = KILOMETER", "SCALING_FACTOR = 0.0005", "OFFSET = 1737.4"],
        ["UNIT = KILOMETER", "SCALING_FACTOR = 0.0005", "OFFSET = 1737400"],
    ],
)
def test_a_labels_scale_and_offset_hold_wherever_they_are(tmp_path, image, nested):
    tile = open_tile(pds3(tmp_path, image, nested=nested))
    np.testing.assert_allclose(all_heights(tile), STORED / 2, atol=1e-6)


def test_lolas_jpeg_2000_is_scaled_as_a_dem_and_as_a_layer(tmp_path):
    label = pds3(
        tmp_path, ["UNIT = METER", "SCALING_FACTOR = 0.5", "OFFSET = 1737400."], nested=True
    )
    replace_in(label, b'A.ZIP"\nENCODING_TYPE = ZIP', b'A.JP2"\nENCODING_TYPE = "JP2"')
    (tmp_path / "A.ZIP").unlink()
    shape = {"height": 60, "width": 80, "count": 1, "dtype": "int16", "transform": GRID}
    lossless = {"reversible": True, "quality": 100, "geojp2": False, "gmljp2": False}
    with rasterio.open(tmp_path / "A.JP2", "w", "JP2OpenJPEG", **shape, **lossless) as image:
        image.write(STORED, 1)
    (tmp_path / "A.JP2.aux.xml").unlink(missing_ok=True)
    tile = open_tile(label)
    np.testing.assert_allclose(all_heights(tile), STORED / 2, atol=1e-6)
    # The middle of the cell 30 km north and 40 km east of the corner.
    lon, lat = np.degrees(np.array([[40.5], [30.5]]) / 1737.4) + np.array([[60], [0]])
    value = read_raster_field(label, tile.body).values_at(lon, lat)[0]
    assert value == pytest.approx(1_737_400 + STORED[29, 40] / 2, abs=0.2)


def test_a_unit_is_read_from_pds4_and_from_envi(tmp_path):
    label = copied(tmp_path, "a.xml", "PDS4")
    replace_in(label, b"</data_type>", b"</data_type><unit>dm</unit>")
    with copied(tmp_path, "b.img", "ENVI").with_suffix(".hdr").open("a") as header:
        header.write("data units = dm\n")
    for path in (label, tmp_path / "b.img"):
        np.testing.assert_allclose(all_heights(open_tile(path)), STORED / 10)


@pytest.mark.parametrize(
    ("unit", "said"), [("km", "implausible on Mars"), ("furlong", "was read as metres")]
)
def test_doubtful_heights_get_a_note(tmp_path, unit, said):
    with rasterio.open(write_raster(tmp_path / "a.tif", STORED, GRID), "r+") as raster:
        raster.units = [unit]
    assert said in " ".join(open_tile(tmp_path / "a.tif").notes)


def test_a_format_that_is_not_tested_gets_a_note(tmp_path):
    assert "(HFA)" in open_tile(copied(tmp_path, "a.img", "HFA")).notes[0]


def west_positive(folder, form):
    if "PDS3" in form:
        return pds3(folder, direction="WEST", nested="nested" in form)
    if form == "NetCDF":
        lon = "lon", 10.0625 + np.arange(80) / 8, {"units": "degrees_west", "axis": "X"}
        lat = "lat", 0.0625 + np.arange(60) / 8, {"units": "degrees_north", "axis": "Y"}
        grid = xr.Dataset({"z": (("lat", "lon"), STORED)}, {"lon": lon, "lat": lat})
        grid.to_netcdf(folder / "a.nc", engine="scipy")
        return folder / "a.nc"
    path = copied(folder, {"PDS4": "a.xml", "ISIS3": "a.cub"}[form], form)
    space = b" " * (form == "PDS4")
    replace_in(path, b"Positive" + space + b"East", b"Positive" + space + b"West")
    return path


@pytest.mark.parametrize("form", ["PDS3", "nested PDS3", "PDS4", "ISIS3", "NetCDF"])
def test_west_positive_longitudes_are_refused(tmp_path, form):
    with pytest.raises(InputError, match="west-positive"):
        open_tile(west_positive(tmp_path, form), MARS if form == "NetCDF" else None)


def with_gaps(folder, form):
    gaps = np.arange(STORED.size).reshape(STORED.shape) % 10 == 3
    if form == "text":
        rows = "\n".join(map(" ".join, np.where(gaps, "nan", STORED.astype(str))))
        header = "ncols 80\nnrows 60\nxllcorner 10\nyllcorner 0\ncellsize 0.125\n"
        (folder / "a.asc").write_text(header + rows)
        return folder / "a.asc", gaps
    kind, fill = {"huge": (np.float64, -1.79e308), "least": (np.int32, -(2**31))}.get(
        form, (np.float32, 0)
    )
    values = np.where(gaps, fill, STORED.astype(kind)).astype(kind)
    bands = np.stack([values, 255 * ~gaps]).astype(kind) if form == "alpha" else values
    with rasterio.open(write_raster(folder / "a.tif", bands, GRID), "r+") as raster:
        if form == "alpha":
            raster.colorinterp = [ColorInterp.gray, ColorInterp.alpha]
        if form == "mask":
            raster.write_mask(~gaps)
    return folder / "a.tif", gaps


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("form", ["text", "alpha", "mask", "huge", "least"])
def test_gaps_are_gaps(tmp_path, form):
    path, gaps = with_gaps(tmp_path, form)
    np.testing.assert_array_equal(
        all_heights(open_tile(path, MARS)), np.where(gaps, np.nan, STORED)
    )


def test_a_placeholder_is_no_coordinate_system(tmp_path):
    path = write_raster(tmp_path / "a.tif", STORED, GRID, 'LOCAL_CS["Unknown",UNIT["metre",1]]')
    assert open_tile(path, MARS).body.name == "Mars"
    with pytest.raises(InputError, match="dem_crs"):
        open_tile(path)


def test_a_pixel_is_measured_on_the_ground(tmp_path):
    crs = CRS(f"+proj=merc +R={RADIUS_M}")
    x, y = Proj(crs)(0, 60)
    path = write_raster(tmp_path / "a.tif", STORED, Affine(100, 0, x, 0, -100, y + 3000), crs)
    # Mercator magnifies by the secant of the latitude.
    assert open_tile(path).pixel_m == pytest.approx(50, rel=0.002)


def test_whole_metre_steps_are_no_basins_but_a_pit_is(tmp_path):
    y, x = np.indices((400, 400))
    plane, grid = 0.11 * x + 0.07 * y, Affine(1 / 128, 0, 10, 0, -1 / 128, 2)
    pitted = plane - 6 * np.exp(-((x % 50 - 25) ** 2 + (y % 50 - 25) ** 2) / 50)
    smooth, stepped, pits, stepped_pits = (
        features_of_study(write_raster(tmp_path / f"{n}.tif", heights, grid), sites__size_km=23)
        for n, heights in enumerate(
            [plane, np.round(plane).astype("i2"), pitted, np.round(pitted).astype("i2")]
        )
    )
    assert stepped["flooded_share"].max() < 0.005
    flooded = pits["flooded_share"].mean()
    assert flooded > 0.03 and stepped_pits["flooded_share"].mean() == pytest.approx(flooded, 0.25)
    np.testing.assert_allclose(stepped["relief_m"], smooth["relief_m"], atol=1)


def test_a_file_with_several_spellings_is_listed_once(tmp_path):
    label = pds3(tmp_path)
    # Links stand in for a disk that ignores letter case.
    for name in ("a.img", "a.IMG", "A.img"):
        if not (tmp_path / name).exists():
            (tmp_path / name).hardlink_to(tmp_path / "A.IMG")
    assert len(parts_of(label)) == 2 and len(find_tiles([str(tmp_path / "*.[iI][mM][gG]")])) == 1


@pytest.mark.parametrize(
    ("stored", "about"),
    [
        (STORED / 2000, {"offsets": [1737.4]}),
        (STORED, {"offsets": [1737.4], "scales": [0.0005]}),
        (STORED, {"offsets": [1737.4], "scales": [0.5]}),
        (STORED / 2, {"offsets": [1737.4]}),
        (STORED / 2 * 3937 / 1200, {"units": ["Foot_US"]}),
        (STORED / 2000, {"tags": {"VERTICAL_UNITS": "kilometers"}}),
        (STORED / -2, {"tags": {"positive": "down"}}),
    ],
)
def test_heights_come_in_metres_however_their_unit_is_stated(tmp_path, stored, about):
    path = write_raster(tmp_path / "a.tif", stored, GRID, "IAU_2015:30100")
    with rasterio.open(path, "r+") as raster:
        for name, value in about.items():
            raster.update_tags(**value) if name == "tags" else setattr(raster, name, value)
    np.testing.assert_allclose(all_heights(open_tile(path)), STORED / 2, atol=1e-6)


def test_a_vertical_coordinate_system_gives_the_unit(tmp_path):
    path = write_raster(tmp_path / "a.tif", STORED, GRID, "EPSG:4269+6360")
    np.testing.assert_allclose(all_heights(open_tile(path)), STORED * (1200 / 3937))


def test_limits_that_run_west_place_a_pds3_or_isis_grid(tmp_path):
    label = pds3(tmp_path, direction="WEST")
    limits = "WESTERNMOST_LONGITUDE = 60\nEASTERNMOST_LONGITUDE = 50\nMAP_RESOLUTION = 8\n"
    limits += "MINIMUM_LATITUDE = 0\nMAXIMUM_LATITUDE = 7.5\nMAP_SCALE"
    replace_in(label, b"MAP_SCALE", limits.encode())
    metres = Affine.scale(np.radians(1) * 3_396_000) @ Affine(0.125, 0, -20, 0, -0.125, 7.5)
    source = write_raster(tmp_path / "b.tif", STORED, metres, "+proj=eqc +lon_0=40 +R=3396000")
    rasterio.shutil.copy(source, tmp_path / "b.cub", driver="ISIS3", BOUNDING_DEGREES="50,0,60,7.5")
    replace_in(tmp_path / "b.cub", b"PositiveEast", b"PositiveWest")
    for tile in map(open_tile, (label, tmp_path / "b.cub")):
        box = tile.placement.extent()
        assert (box.west % 360, box.east % 360, box.north) == pytest.approx((300, 310, 7.5))
        np.testing.assert_array_equal(all_heights(tile), STORED)


def test_a_dem_and_its_sidecars_are_known_by_content(tmp_path):
    copied(tmp_path, "a.asc", "AAIGrid").rename(grid := tmp_path / "a.txt")
    disguised = write_raster(tmp_path / "b.csv", STORED, GRID)
    for path in find_tiles([str(grid), str(disguised)]):
        np.testing.assert_array_equal(all_heights(open_tile(path)), STORED)
    assert tmp_path / "a.prj" in parts_of(grid) and parts_of(disguised) == [disguised]
    rasterio.shutil.copy(disguised, tmp_path / "c.txt", driver="VRT")
    assert disguised in parts_of(tmp_path / "c.txt")
    sidecar = tmp_path / "b.csv.aux.xml"
    nodata = f'<PAMRasterBand band="1"><NoDataValue>{STORED[0, 0]}</NoDataValue></PAMRasterBand>'
    sidecar.write_text(f"<PAMDataset>{nodata}</PAMDataset>")
    assert parts_of(disguised) == [disguised, sidecar]
    with open_mosaics([open_tile(disguised)]) as (mosaic,):
        assert np.isnan(mosaic.read(range(1), range(2))).tolist() == [[True, False]]
