"""Names of points and regions, set against the map, the relief and geodesics."""

import re

import geopandas as gpd
import numpy as np
import pytest
import shapely
from pyproj import Geod

from benchmarks.place_names import RADIUS_KM, checked_places, random_places
from terrasift.ground.sites.place_names import COMPASS, place_name
from terrasift.ground.sites.region_names import RegionGround, place_of_region
from terrasift.inputs.tables.names import read_names

SPHERE = Geod(a=RADIUS_KM, f=0)
MARS = "IAU_2015:49900"


@pytest.fixture(scope="module")
def names(data):
    return read_names(data / "mars/iau_names.csv", "Mars")


@pytest.mark.parametrize(
    ("lon", "lat", "name"),
    [
        (137.44, -4.59, "in Gale crater"),
        (77.45, 18.44, "in Jezero crater"),
        (175.47, -14.57, "in Gusev crater"),
        (225.5, 17.5, "on Olympus Mons"),
        (134.29, 47.64, "in Utopia Planitia, "),
        (69.5, 8.4, "in Syrtis Major Planum, "),
        (178.35, 14.13, "in Orcus Patera"),
    ],
)
def test_a_well_known_place_has_the_name_that_it_is_known_by(names, lon, lat, name):
    assert place_name(names, lon, lat, RADIUS_KM, 100).startswith(name)


@pytest.mark.parametrize(("lon", "lat"), [(351.3, 28.9), (136.9, 10.7), (74, 10), (178.5, 16)])
def test_ground_at_the_edge_of_a_box_is_put_in_nothing(names, lon, lat):
    said = place_name(names, lon, lat, RADIUS_KM, 180)
    assert re.match(r"\d+ km", said) and not re.search("Planitia|Terra|Tartarus", said)


def test_a_caption_gives_no_distance_that_could_be_taken_as_from_a_rim(names):
    """Korolev's centre is at 72.77 N, and its rim 41 km from there."""
    captions = [place_name(names, 164.58, lat, RADIUS_KM, 12, brief=True) for lat in (71.9, 70.9)]
    assert captions == ["S of Korolev", "110 km S of Korolev"]


def test_no_random_place_is_put_in_a_province_that_its_unit_or_height_belies(data):
    """What each province is made of is model-labelled."""
    table = checked_places(data, *random_places(50, 0))
    assert table["fits"].all() and (table["place"] != "").all()
    assert (table["province"] != "").sum() >= 5


def test_distances_and_directions_are_those_of_the_geodesic(names):
    checked = 0
    for lon, lat in zip(*random_places(200, 3), strict=True):
        said = place_name(names, lon, lat, RADIUS_KM, 180)
        if told := re.search(r"([\d,.]+) km (\S+) of (?:the middle of )?(.+?)( crater)?$", said):
            (i,) = np.flatnonzero((names.name == told[3]) & (names.kind != "albedo"))
            azimuth, _, km = SPHERE.inv(names.lon[i], names.lat[i], lon, lat)
            assert float(told[1].replace(",", "")) == pytest.approx(km, rel=0.05)
            off_deg = (45 * COMPASS.index(told[2]) - azimuth + 180) % 360 - 180
            assert abs(off_deg) < 30 or abs(lat) > 55
            checked += 1
    assert checked > 150


def test_the_index_misses_no_feature(names):
    for lon, lat in zip(*random_places(100, 4), strict=True):
        km = SPHERE.inv(names.lon, names.lat, *np.broadcast_arrays(lon, lat, names.lon)[:2])[2]
        wanted = np.flatnonzero(km <= np.maximum(50, names.diameter_km / 2))
        assert np.isin(wanted, names.near(lon, lat, 50, RADIUS_KM)).all()


@pytest.mark.parametrize("with_centres", [False, True])
def test_an_outline_says_what_is_in_a_feature_and_a_box_does_not(tmp_path, with_centres):
    bend = shapely.Polygon([(170, 0), (190, 0), (190, 2), (172, 2), (172, 20), (170, 20)])
    box = shapely.box(10, 0, 30, 20)
    fields = {"name": ["Bent Vallis", "Boxed Colles"], "min_lon": [170, 10], "max_lon": [190, 30]}
    fields |= {"min_lat": 0, "max_lat": 20}
    path = tmp_path / "names.gpkg"
    gpd.GeoDataFrame(fields, geometry=[bend, box], crs=MARS).to_file(path, layer="outlines")
    if with_centres:
        centres = gpd.points_from_xy([171, 20], [1, 10])
        gpd.GeoDataFrame(fields, geometry=centres, crs=MARS).to_file(path, layer="centres")
    names = read_names(path, "Mars", RADIUS_KM)
    for lon, lat in [(189, 1), (-171, 1), (171, 19)]:
        assert place_name(names, lon, lat, RADIUS_KM, 100) == "in Bent Vallis"
    for lon, lat in [(178, 8), (11, 1)]:
        assert not place_name(names, lon, lat, RADIUS_KM, 100).startswith("in ")


def disc(names, lon, lat, radius_km, size_km=180):
    def holds(x, y):
        return SPHERE.inv(*np.broadcast_arrays(lon, lat, x, y))[2] < radius_km

    spread = np.c_[np.array(random_places(40_000, 0)), [lon, lat]]
    region = RegionGround(holds, np.pi * radius_km**2, RADIUS_KM, size_km)
    return place_of_region(names, region, (lon, lat), *spread[:, holds(*spread)])


def test_a_region_is_named_by_what_lies_in_it_and_by_what_all_of_it_lies_in(names):
    assert disc(names, 178.3, 14.1, 300).name == "around Orcus Patera"
    assert disc(names, 137.8, -5.4, 150).crater == "Gale"
    assert disc(names, 117, 46, 250).name.startswith("in Utopia Planitia, ")
    assert disc(names, 164.5, 72.8, 20, size_km=2).name == "in Korolev crater"
    # It holds the centre of the Tartarus Colles, but little of them.
    assert "Tartarus Colles" not in disc(names, 175.2, 21.2, 400).takes_in
    # Its heart is surely in Arcadia Planitia, but its edge may not be.
    assert disc(names, 186, 48, 700).name.startswith("centred in Arcadia Planitia")
