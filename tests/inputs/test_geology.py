import numpy as np
import pytest
from shapely import Polygon, box
from support import symbols_at, write_map, write_raster

from terrasift import InputError
from terrasift.inputs.body import Body
from terrasift.inputs.maps.geology import open_map


@pytest.mark.parametrize("name", ["sim3292_rebuilt.gpkg", "sim3292_rebuilt.tif"])
def test_known_places_on_mars(data, name):
    geology = open_map(data / "mars" / name, legend=data / "mars/sim3292_units.csv")
    places = (226.2, 18.65), (-133.8, 18.65), (70, -40), (330, 62), (136.9, -5.0)
    assert symbols_at(geology, *places) == ["Ave", "Ave", "lHb", "lHl", "AHi"]
    assert len(geology.units) == 44
    first = geology.units[geology.listed[0]]
    assert (first.symbol, first.colour) == ("mAl", "#6a8c22")


@pytest.mark.parametrize(
    ("ring", "inside", "outside"),
    [
        ([(170, 0), (-170, 0), (-170, 9), (170, 9)], [(175, 5), (185, 5)], [(0, 5)]),
        ([(350, 0), (10, 0), (10, 9), (350, 9)], [(355, 5), (5, 5)], [(180, 5)]),
        (box(-180, -9, 180, 9).exterior.coords, [(0, 0), (179, 0), (300, 5)], [(0, 10)]),
        (box(-180, 70, 180, 90).exterior.coords, [(0, 80), (200, 89)], [(0, 69)]),
        ([(lon, -70) for lon in range(0, 360, 30)], [(5, -80), (345, -71)], [(5, -60)]),
        ([(lon, 70) for lon in range(-180, 181, 30)], [(5, 80), (185, 71)], [(5, 60)]),
        ([(0, 0), (20, 20), (20, 0), (0, 20)], [(2, 10), (18, 10)], [(10, 2)]),
    ],
    ids=["seam", "meridian", "belt", "cap", "ring round pole", "ring from seam", "bow tie"],
)
def test_rings_mean_what_they_do_on_a_sphere(tmp_path, ring, inside, outside):
    geology = open_map(write_map(tmp_path / "map.gpkg", [("A", Polygon(ring))]))
    assert symbols_at(geology, *inside, *outside) == ["A"] * len(inside) + [None] * len(outside)


def test_holes_and_overlaps(tmp_path):
    holed = Polygon(box(0, 0, 50, 50).exterior, [box(10, 10, 20, 20).exterior])
    shapes = [("small", box(30, 30, 35, 35)), ("big", holed)]
    for i, order in enumerate([shapes, shapes[::-1]]):
        geology = open_map(write_map(tmp_path / f"{i}.gpkg", order))
        assert symbols_at(geology, (5, 5), (15, 15), (32, 32)) == ["big", None, "small"]


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_geojson_is_on_the_dems_body_and_symbols_stay_as_typed(tmp_path):
    shapes = [(name, box(10 * i, 0, 10 * i + 9, 9)) for i, name in enumerate(["NA", "Hp", "hp"])]
    geology = open_map(write_map(tmp_path / "map.geojson", shapes, crs=None, field="unit"))
    geology.check_body(Body("Moon", 1_737_400))
    assert symbols_at(geology, (5, 5), (15, 5), (25, 5)) == ["NA", "Hp", "hp"]


def test_a_map_of_another_body_is_refused(tmp_path):
    geology = open_map(write_map(tmp_path / "map.gpkg", [("A", box(0, 0, 9, 9))]))
    geology.check_body(Body("Mars", 3_396_000))
    with pytest.raises(InputError, match=r"map of Mars.*DEM is on Moon"):
        geology.check_body(Body("Moon", 1_737_400))


def test_an_unknown_field_lists_the_fields(tmp_path):
    with pytest.raises(InputError, match="unit_field to one of: Symbol"):
        open_map(write_map(tmp_path / "map.gpkg", [("A", box(0, 0, 9, 9))], field="Symbol"))


def test_a_raster_needs_every_id_in_its_legend(tmp_path):
    path = write_raster(tmp_path / "map.tif", np.array([[0, 1, 2, 2]], np.uint8))
    assert symbols_at(open_map(path), (45, 0), (135, 0), (225, 0)) == [None, "1", "2"]
    (tmp_path / "legend.csv").write_text("id,Unit\n1,NA\n")
    with pytest.raises(InputError, match="does not list the ids 2"):
        open_map(path, legend=tmp_path / "legend.csv")
