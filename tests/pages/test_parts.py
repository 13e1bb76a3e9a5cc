"""Colours, shading, regions, descriptions and names."""

import pickle
import re
import zipfile
from dataclasses import replace
from types import SimpleNamespace
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import pytest
from pyproj import Proj
from skimage.color import deltaE_ciede2000, rgb2lab
from support import MARS, RADIUS_M, pixel_centres, write_raster

from terrasift import InputError
from terrasift.ground.features.record import Features
from terrasift.ground.outlines.longitudes import areas_km2
from terrasift.ground.outlines.polygons import polygons_of_parcels
from terrasift.ground.outlines.record import Outlined
from terrasift.ground.parcels.runs import Runs
from terrasift.ground.sites.footprints import Cells
from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.sites.plan import Layout
from terrasift.ground.space.neighbours import neighbour_pairs
from terrasift.ground.terrain.description import PHRASES, in_words
from terrasift.ground.terrain.feature import Feature
from terrasift.inputs.maps.geology import open_map
from terrasift.inputs.rasters.dem import open_tiles
from terrasift.inputs.tables.names import read_names
from terrasift.pages.figures import svg
from terrasift.pages.figures.palette import BARE, SAFE_COLOURS, channels, cluster_colour
from terrasift.pages.figures.shading import hillshade
from terrasift.pages.figures.site_pictures import read_ground
from terrasift.pages.gis.styles import Style, Symbol, raster_style
from terrasift.pages.maps.backdrop import read_backdrop, units_on
from terrasift.pages.maps.regions import largest_regions
from terrasift.pages.maps.views import azimuthal, views_of
from terrasift.pages.text.formats import beside, percent
from terrasift.report.draw_outlines import cluster_regions

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "normal": np.eye(3),
    "protanopia": [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.052]],
    "deuteranopia": [[0.3673, 0.8606, -0.228], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
    "tritanopia": [[1.2555, -0.0767, -0.1788], [-0.0784, 0.9308, 0.1476], [0.0047, 0.6914, 0.3039]],
}


def least_difference(colours, vision):
    rgb = np.array([channels(colour) for colour in colours]) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    seen = np.clip(linear @ np.transpose(VISION[vision]), 0, 1)
    lab = rgb2lab(np.where(seen <= 0.0031308, 12.92 * seen, 1.055 * seen ** (1 / 2.4) - 0.055))
    first, second = np.triu_indices(len(lab), 1)
    return deltaE_ciede2000(lab[first], lab[second]).min()


@pytest.mark.parametrize("vision", VISION)
def test_colours_stay_apart_for_colour_blind_readers(vision):
    colours = [BARE, *map(cluster_colour, range(51))]
    assert least_difference(colours[: SAFE_COLOURS + 2], vision) > 12
    assert least_difference(colours, vision) > 5


def test_the_simulation_confuses_red_with_green():
    pair = ["#d62728", "#2ca02c"]
    assert least_difference(pair, "deuteranopia") < 12 < least_difference(pair, "normal")


def test_a_hill_is_lit_from_the_northwest():
    south, east = np.mgrid[-10:11, -10:11]
    shade = hillshade(-np.hypot(south, east), 2, 1)
    assert (
        shade[3, 3] > shade[3, 17] == pytest.approx(shade[17, 3]) and shade[3, 17] > shade[17, 17]
    )


def test_streams_are_drawn_down_the_valley(tmp_path):
    lon, lat = pixel_centres(360)
    heights = (100 * np.abs(lon - 40) + 20 * lat).astype(np.float32)
    tiles = open_tiles([write_raster(tmp_path / "dem.tif", heights)])
    layout = Layout(tiles[0].body, 750, 25)
    (ground,) = read_ground(tiles, layout, None, np.array([40.0]), np.array([0.0]), True)
    source, target = ground.streams[ground.streams[:, 2].argmax(), :2]
    assert (divmod(source, 25), divmod(target, 25)) == ((23, 12), (24, 12))


@pytest.mark.parametrize("name", ["sim3292_rebuilt.gpkg", "sim3292_rebuilt.tif"])
def test_the_map_layer_shows_the_map_itself(data, name):
    geology = open_map(data / "mars" / name, legend=data / "mars/sim3292_units.csv")
    lon, lat = np.array([[90, 160], [-30, 30]])
    (view,) = views_of(lon, lat, 1)
    # As it reaches a worker.
    sent = pickle.loads(pickle.dumps(geology))
    drawn = units_on(read_backdrop(view, []), sent.units_at)[::7, ::7]
    truth = geology.units_at(*(axis[::7, ::7] for axis in view.points()))
    assert len(np.unique(truth)) > 10 and (drawn == truth).mean() > 0.999


def test_regions_join_across_the_seam_and_are_placed_inside_and_named(data):
    grid = SiteGrid(RADIUS_M, 100)
    sites = np.arange(grid.starts[-1])
    lon, lat = grid.centres(sites)
    olympus = np.hypot(lon - 226.2, lat - 18.6) < 7
    ring = np.abs(np.hypot((lon + 180) % 360 - 180, lat) - 20) < 4
    labels, names = 1 + (olympus | ring), read_names(data / "mars/iau_names.csv", "Mars")
    cells = Cells(lon, lat, grid, sites)
    # Ground is the more typical of its cluster, the nearer it is to one summit.
    x = np.minimum(np.hypot(lon - 226.2, lat - 18.6), 9)[:, None] * np.where(ring, 0, 1)[:, None]
    drawn = polygons_of_parcels(Runs.of_cells(grid, sites, sites), labels, -180)
    clusters = Outlined.of(drawn, areas_km2(drawn.shapes, RADIUS_M))
    drawn, site_region = cluster_regions(clusters, cells, labels, -180)
    regions = Outlined.of(drawn, areas_km2(drawn.shapes, RADIUS_M))
    outlines = SimpleNamespace(regions=regions, site_region=site_region)
    pairs = neighbour_pairs(grid, sites)
    first, second = largest_regions(cells, pairs, outlines, labels, x, names)[2]
    assert first.area_km2 == pytest.approx(ring.sum() * grid.area_km2, rel=0.02)
    assert (first.sites, second.sites) == (ring.sum(), olympus.sum())
    assert ring[grid.site_at(np.array(first.lon), np.array(first.lat))]
    assert (
        np.hypot(second.lon - 226.2, second.lat - 18.6) < 1.5 and "Olympus Mons" in second.takes_in
    )


def test_a_description_follows_the_features():
    rising = np.arange(100.0)
    columns = {"slope_deg": rising, "flooded_share": -rising, "tilt_deg": rising % 2}
    about = {name: Feature(name, "1", "") for name in columns}
    features = Features("dem", "Synthetic", rising, columns, about)
    assert (
        features.describe(rising < 4)
        == "ground with very gentle slopes and very many closed basins"
    )
    table = replace(features, source="table")
    assert table.describe(rising > 95) == "very high slope_deg and very low flooded_share"
    assert features.describe(np.abs(rising - 49.5) < 5) == "close to the study's average"
    # Its median is low, but that is untrue of four sites in ten.
    assert "slopes" not in features.describe((rising < 12) | (rising > 91))


@pytest.mark.parametrize(
    ("basins", "said"), [(1, "many closed basins and many pits"), (-1, "few closed basins")]
)
def test_ground_without_basins_is_not_said_to_be_pitted(basins, said):
    leans = {"flooded_share": 0.3 * basins, "coarse_extreme_skew": -0.4}
    assert in_words(leans, list(PHRASES.values())) == f"ground with {said}"


def test_rounding_never_crosses_a_threshold():
    rng = np.random.default_rng(0)
    for value in 0.5 + rng.normal(size=300) * 10.0 ** -rng.integers(1, 7, 300):
        assert np.sign(float(beside(value, 0.5)) - 0.5) == np.sign(value - 0.5)
    assert (beside(0.4962, 0.5), beside(0.5, 0.5), beside(0.8123, 0.5)) == ("0.496", "0.50", "0.81")
    assert (percent(0.697, 0.7), percent(0.001), percent(0.999)) == ("69.7%", "<1%", ">99%")


@pytest.mark.parametrize("qml", [raster_style, lambda some: Style("fill", symbols=some).qml()])
def test_a_control_character_leaves_a_style_well_formed(qml):
    style = qml([Symbol(1, "a\x01b <&>", "#102030")])
    labels = [each.get("label") for each in ElementTree.fromstring(style).iter()]
    assert "a b <&>" in labels


def test_names_are_read_from_the_zipped_point_layer(tmp_path):
    fields = {"name": ["Gale"], "diameter": [154.0], "center_lon": [-222.2], "center_lat": [-5.4]}
    points = gpd.GeoDataFrame(fields, geometry=gpd.points_from_xy([137.8], [-5.4]), crs=MARS)
    points.to_file(tmp_path / "points.shp")
    with zipfile.ZipFile(tmp_path / "names.zip", "w") as archive:
        for part in tmp_path.glob("points.*"):
            archive.write(part, part.name)
    names = read_names(tmp_path / "names.zip")
    assert names.name.tolist() == ["Gale"]
    assert [*names.lon, *names.lat, *names.diameter_km] == pytest.approx([137.8, -5.4, 154])


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("names.csv", "name,lon\nGale,137", "no column 'lat'"),
        ("names.csv", "name,lon,lat\nGale,-5,137", "line 2 has no valid position: 'lat' is 137"),
        ("names.csv", "name,lon,lat,Target\nTycho,348,-43,Moon", "on Moon, but the DEM is on Mars"),
        (
            "names.csv",
            "name,lon,lat,Coordinate_System\nGale,222,-5,Planetographic",
            "planetographic",
        ),
        ("names.zip", "not an archive", "neither a .zip file nor a table"),
    ],
)
def test_bad_names_are_refused(tmp_path, file, text, cause):
    (tmp_path / file).write_text(text)
    with pytest.raises(InputError, match=f"{file}: .*{cause}"):
        read_names(tmp_path / file, "Mars")


@pytest.mark.parametrize("kind", ["laea", "aeqd"])
@pytest.mark.parametrize("centre", [(10, 20), (350, -90), (180, 75)])
def test_azimuthal_maps_agree_with_proj(kind, centre):
    lon, lat = np.random.default_rng(0).uniform((0, -89), (360, 89), (200, 2)).T
    theirs = Proj(proj=kind, lon_0=centre[0], lat_0=centre[1], R=1)(lon, lat)
    assert np.allclose(azimuthal(kind, *centre, lon, lat), theirs, atol=1e-8)


def test_a_line_is_drawn_through_its_points_without_drift():
    points = np.random.default_rng(0).uniform(0, 400, (500, 2))
    steps = ElementTree.fromstring(svg.lines([points.T], "#000")).get("d")
    drawn = np.array(re.findall(r"[-\d.]+", steps), float).reshape(-1, 2).cumsum(axis=0)
    assert np.abs(drawn - points).max() < 0.051
