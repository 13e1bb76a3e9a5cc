"""Images give the colour that is on the ground, in whatever form they were saved."""

import numpy as np
import pytest
import rasterio
from pyproj import Proj
from rasterio import Affine
from support import RADIUS_M, pixel_centres, write_part, write_raster

from terrasift.errors import InputError
from terrasift.inputs import images
from terrasift.inputs.body import Body
from terrasift.inputs.coordinates import directions
from terrasift.inputs.images import finest_colours, open_images

MARS = Body.of_radius("Mars", RADIUS_M)
DEGREE_M = np.radians(RADIUS_M)
RANDOM = np.random.default_rng(0)
LON = np.append(RANDOM.uniform(-180, 360, 500), [0, 180, -180, 360, 10, 10])
LAT = np.append(RANDOM.uniform(-90, 90, 500), [0, 0, 0, 0, 90, -90])


def painted(lon, lat):
    return 127.5 + 120 * directions(lon, lat)


def painted_bands(rows):
    return np.moveaxis(painted(*pixel_centres(rows)), -1, 0).round().astype("uint8")


def colours(path, lon=LON, lat=LAT, spacing_m=1000):
    (image,) = open_images([path], MARS)
    return image.colours_at(np.array(lon, float), np.array(lat, float), spacing_m).astype(float)


@pytest.mark.parametrize("spacing_m", [100, DEGREE_M])
@pytest.mark.parametrize("form", ["from 0", "from -180", "south first"])
def test_colours_are_those_on_the_ground(tmp_path, form, spacing_m):
    bands, grid = {
        "from 0": (painted_bands(720), None),
        "from -180": (np.roll(painted_bands(720), 720, 2), Affine(0.25, 0, -180, 0, -0.25, 90)),
        "south first": (painted_bands(720)[:, ::-1], Affine(0.25, 0, 0, 0, 0.25, -90)),
    }[form]
    found = colours(write_raster(tmp_path / "a.tif", bands, grid), spacing_m=spacing_m)
    assert (found[:, 3] == 255).all()
    assert found[:, :3] == pytest.approx(painted(LON, LAT), abs=2.5)


def test_a_polar_image_is_placed_and_clear_beyond_its_edge(tmp_path):
    crs = "IAU_2015:49930"
    x, y = np.meshgrid(np.arange(-99.5, 100) * 1e4, np.arange(99.5, -100, -1) * 1e4)
    bands = np.moveaxis(painted(*Proj(crs)(x, y, inverse=True)), -1, 0).round().astype("uint8")
    path = write_raster(tmp_path / "a.tif", bands, Affine(1e4, 0, -1e6, 0, -1e4, 1e6), crs)
    found = colours(path)
    assert found[LAT > 75, :3] == pytest.approx(painted(LON, LAT)[LAT > 75], abs=2)
    assert not found[LAT < 60].any()


def test_grey_tiles_share_one_stretch_and_their_gaps_are_clear(tmp_path):
    values = (1000 + 10 * pixel_centres(180)[0]).astype("int16")
    values[85:95, 40:50] = -32768
    for name, columns in ("west", slice(0, 180)), ("east", slice(180, 360)):
        write_part(tmp_path / f"ir_{name}.tif", values, slice(0, 180), columns)
    found = colours(tmp_path / "ir_*.tif", [90, 179, 181, 270, 45, np.nan], [0] * 6)
    assert found[:4, 0] == pytest.approx([64, 127, 128, 191], abs=2)
    assert (found[:, 0] == found[:, 2]).all()
    assert found[:, 3].tolist() == [255] * 4 + [0, 0]


def test_a_pure_colour_is_no_gap_and_the_finest_image_lies_on_top(tmp_path):
    red = np.zeros((3, 90, 180), "uint8")
    red[0, :45] = 200
    fine = write_raster(tmp_path / "fine.tif", red, nodata=0)
    coarse = write_raster(tmp_path / "coarse.tif", np.ones((9, 18), "uint8"))
    with rasterio.open(coarse, "r+") as raster:
        raster.write_colormap(1, {1: (0, 0, 90, 255)})
    both = open_images([coarse, fine], MARS)
    found = finest_colours(both, np.array([5.0, 5.0]), np.array([30.0, -30.0]), 1000)
    assert found.tolist() == [[200, 0, 0, 255], [0, 0, 90, 255]]


@pytest.mark.parametrize("south, north, spacing", [(-90, 90, 2), (0, 2, 0.01), (80, 90, 0.25)])
def test_no_more_is_read_than_the_view_needs(tmp_path, monkeypatch, south, north, spacing):
    path = write_raster(tmp_path / "a.tif", np.ones((1440, 2880), "uint8"))
    read, sizes = images.read_window, []
    monkeypatch.setattr(images, "read_window", lambda *a: sizes.append(np.prod(a[4])) or read(*a))
    east = 2 if north == 2 else 360
    lon, lat = np.meshgrid(np.linspace(0.1, east, 180), np.linspace(south, north, 90))
    assert colours(path, lon, lat, spacing * DEGREE_M)[..., 3].all()
    assert sum(sizes) < 4 * lon.size


def test_viking_shows_syrtis_major_dark_and_arabia_bright(data):
    path = data / "images" / "mars_viking_colour.tif"
    syrtis, arabia = colours(path, [68, 30], [10, 20], 100_000)
    assert arabia[0] > syrtis[0] + 30
    assert arabia[0] > arabia[2]


def test_a_wrong_image_is_refused_with_its_cause(tmp_path):
    moon = write_raster(tmp_path / "m.tif", painted_bands(9), crs="IAU_2015:30100")
    cube = write_raster(tmp_path / "c.tif", np.ones((5, 9, 18), "int16"))
    for path, cause in (moon, "of Moon"), (cube, "5 bands"), (tmp_path / "x", "image's path"):
        with pytest.raises(InputError, match=cause):
            open_images([path], MARS)
