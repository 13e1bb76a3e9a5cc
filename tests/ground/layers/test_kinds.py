"""Classes, directions, grids in tables, circles and lines, over 10 to 20 E, 0 to 7.5 N."""

import json

import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio
import pytest
import shapely
from rasterio import Affine
from support import MARS, RADIUS_M, write_map, write_raster

from benchmarks.studies import options
from terrasift import InputError
from terrasift.cli.inspection import show
from terrasift.ground.layers.measure_layers import check_layers, measure_layers
from terrasift.ground.options import LayerOptions, PlanOptions
from terrasift.ground.sites.plan_sites import plan_sites
from terrasift.inputs.body import Body
from terrasift.inputs.layers import reading
from terrasift.inputs.layers.catalogue import Catalogue
from terrasift.inputs.layers.source import LayerSource
from terrasift.inputs.maps.geology import open_map
from terrasift.inputs.tables import delimited
from terrasift.inputs.tables import reading as tables
from terrasift.settings import load

CORNER, BINS, BODY = Affine(1 / 16, 0, 10, 0, -1 / 16, 7.5), (1, 2, 5, 16), Body("Mars", RADIUS_M)
LON = np.tile(10 + (np.arange(160) + 0.5) / 16, (120, 1))
RANDOM = np.random.default_rng(0)
CRATERS = pd.DataFrame(
    {
        "lon": RANDOM.uniform(11, 19, 80).round(4),
        "lat": RANDOM.uniform(1, 6.5, 80).round(4),
        "d": np.append(RANDOM.uniform(1, 25, 76).round(3), BINS),
    }
)
CATEGORIES = "".join(f"<Category>{n}</Category>" for n in ["", "dust", *[""] * 3, "ice", "rock"])
ROWS = "".join(
    f'<Row index="{i}"><F>{v}</F><F>{n}</F></Row>'
    for i, (v, n) in enumerate([(1, "dust"), (5, "ice"), (6, "rock")])
)
SIDECARS = {
    "categories": f"<CategoryNames>{CATEGORIES}</CategoryNames>",
    "attributes": "<GDALRasterAttributeTable>"
    "<FieldDefn><Name>Value</Name><Type>0</Type><Usage>5</Usage></FieldDefn>"
    f"<FieldDefn><Name>Cover</Name><Type>2</Type><Usage>0</Usage></FieldDefn>{ROWS}"
    "</GDALRasterAttributeTable>",
}


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    heights = np.random.default_rng(1).normal(0, 50, LON.shape).astype(np.float32)
    dem = write_raster(tmp_path_factory.mktemp("dem") / "dem.tif", heights, CORNER)
    return plan_sites(options(PlanOptions, dem=dem, sites__size_km=80))


def measure(plan, path, name="x", **more):
    layers = LayerOptions((LayerSource(name, str(path), **more),))
    found = measure_layers(plan, layers)
    names = [each.name for each in found.features]
    assert [each.name for each in check_layers(plan, layers)] == names
    table = pd.DataFrame(found.values.T, columns=names).rename(columns=lambda n: n[len(name) + 1 :])
    return table.set_axis(plan.centres(found.sites)[0]), " ".join(found.notes)


def grid(folder, values, name="grid.tif", **more):
    return write_raster(folder / name, values, CORNER, **more)


def cells(step=0.5):
    lon, lat = np.meshgrid(np.arange(9, 21, step) + step / 2, np.arange(-1, 9, step) + step / 2)
    return pd.DataFrame({"lon": lon.ravel(), "lat": lat.ravel()})


def sides(values):
    """The different values west of 14 E, and those east of 16 E."""
    return [set(values[side].dropna()) for side in (values.index < 14, values.index > 16)]


def test_an_undeclared_fill_is_a_gap(plan, tmp_path):
    found = measure(plan, grid(tmp_path, np.where(LON < 15, 0.5, 65535).astype(np.float32)))[0]
    assert sides(found["median"]) == [{0.5}, set()]


def test_an_ascii_grid_is_a_raster(plan, tmp_path):
    path = grid(tmp_path, np.where(LON < 15, 100.0, 300), "inertia.txt", driver="AAIGrid")
    assert sides(measure(plan, path)[0]["median"]) == [{100}, {300}]


@pytest.mark.parametrize("where", [*SIDECARS, "arcgis", "setting"])
def test_classes_give_a_share_each(plan, tmp_path, where):
    path = grid(tmp_path, np.select([LON < 14.5, LON < 15.5], [1, 5], 6).astype(np.uint8))
    if where in SIDECARS:
        band = f'<PAMDataset><PAMRasterBand band="1">{SIDECARS[where]}</PAMRasterBand></PAMDataset>'
        (tmp_path / "grid.tif.aux.xml").write_text(band)
        assert [unit.symbol for unit in open_map(path).units] == ["dust", "ice", "rock"]
    elif where == "arcgis":
        named = pd.DataFrame({"Value": [1, 5, 6], "Count": 9, "Cover": ["dust", "ice", "rock"]})
        pyogrio.write_dataframe(named, tmp_path / "grid.tif.vat.dbf", driver="ESRI Shapefile")
    else:
        assert "set its kind to classes" in measure(plan, path)[1]
    found = measure(plan, path, kind="classes" if where == "setting" else None)[0]
    names = "156" if where == "setting" else ("dust", "ice", "rock")
    assert list(found) == [f"{name}_share" for name in names]
    np.testing.assert_allclose(found.mean(), [0.45, 0.1, 0.45], atol=0.04)
    np.testing.assert_allclose(found.dropna().sum(axis=1), 1)


@pytest.mark.parametrize(
    ("centre", "turn", "name", "more"),
    [
        (0, 360, "x", {}),
        (120, 360, "aspect", {}),
        (120, 360, "x", {"kind": "directions"}),
        (0, 180, "strike", {}),
        (-60, 2 * np.pi, "x", {"kind": "directions", "units": "rad"}),
    ],
)
def test_directions_have_a_circular_mean_and_spread(plan, tmp_path, centre, turn, name, more):
    degrees = np.random.default_rng(0).normal(centre, 10, LON.shape)
    stored = (np.radians(degrees) if "units" in more else degrees) % turn
    found = measure(plan, grid(tmp_path, stored), name, **more)[0].dropna()
    np.testing.assert_allclose(found["mean"], centre, atol=2.5)
    np.testing.assert_allclose(found["spread"], 10, atol=2)


def test_a_quantity_up_to_360_is_no_direction(plan, tmp_path):
    noise = np.random.default_rng(0).uniform(0, 360, LON.shape)
    assert "median" in measure(plan, grid(tmp_path, noise))[0]


@pytest.mark.parametrize("form", ["plain", "shuffled", "thirds", "holes", "west"])
def test_a_grid_saved_as_a_table_gives_its_values(plan, tmp_path, form):
    table = cells(1 / 3 if form == "thirds" else 0.5).round(2)
    table["thorium_ppm"] = np.where(table["lon"] < 15, 1.0, 8)
    table = table.sample(frac=0.9 if form == "holes" else 1, random_state=0)
    table = table if form == "shuffled" else table.sort_index()
    if form == "west":
        table = table.assign(lon=360 - table["lon"]).rename(columns={"lon": "lon_w"})
    table.to_csv(path := tmp_path / "thorium.csv", index=False)
    assert sides(measure(plan, path)[0]["median"]) == [{1}, {8}]
    assert "count" in measure(plan, path, kind="points")[0]


def test_an_equal_area_table_covers_the_whole_body(tmp_path):
    bands = {lat: max(round(72 * np.cos(np.radians(lat))), 1) for lat in np.arange(-87.5, 90, 5)}
    rows = [((i + 0.5) * 360 / n - 180, lat, lat) for lat, n in bands.items() for i in range(n)]
    pd.DataFrame(rows, columns=["lon", "lat", "v"]).to_csv(tmp_path / "grid.csv", index=False)
    lon, lat = RANDOM.uniform(0, 360, 2000), RANDOM.uniform(-90, 90, 2000)
    field = reading.read_layer(LayerSource("x", str(tmp_path / "grid.csv")), BODY)
    np.testing.assert_allclose(field.values_at(lon, lat), lat, atol=2.5)


@pytest.mark.parametrize(("count", "decimals"), [(40, 0), (400, 0), (3000, 1)])
def test_a_catalogue_with_rounded_positions_is_no_grid(tmp_path, count, decimals):
    rng = np.random.default_rng(count)
    table = pd.DataFrame(
        rng.uniform(0, 10, (count, 3)).round(decimals), columns=["lon", "lat", "d"]
    )
    table.to_csv(tmp_path / "a.csv", index=False)
    assert isinstance(
        reading.read_layer(LayerSource("x", str(tmp_path / "a.csv")), BODY), Catalogue
    )


def test_a_grid_of_several_columns_needs_a_choice_and_may_hold_classes(plan, tmp_path):
    table = cells().assign(a=1.5, b=2.5, rock=lambda t: np.where(t["lon"] < 15, "tuff", "lava"))
    table.to_csv(path := tmp_path / "grid.csv", index=False)
    with pytest.raises(InputError, match=r"value_field .* one of: a, b"):
        measure(plan, path)
    assert set(measure(plan, path, value_field="B")[0]["median"]) == {2.5}
    assert sides(measure(plan, path, value_field="rock")[0]["lava_share"]) == [{0}, {1}]


def write_craters(folder, form):
    """The path, and the settings that it needs beside the bins."""
    table, path = CRATERS, folder / "craters.csv"
    if form == "metres":
        table.assign(d=table["d"] * 1000).rename(columns={"d": "Diameter (m)"}).to_csv(path)
        return path, {"size_field": "diameter", "units": "km"}
    if form in ("mars", "moon"):
        names = ["LONGITUDE_CIRCLE_IMAGE", "LATITUDE_CIRCLE_IMAGE", "DIAM_CIRCLE_IMAGE"]
        names = names if form == "mars" else ["LON_CIRC_IMG", "LAT_CIRC_IMG", "DIAM_CIRC_IMG"]
        table = table.set_axis(names, axis=1).assign(CRATER_NAME="Små Gröp")
        table.to_csv(path, sep="\t", encoding="cp1252", index=False)
        return path, {}
    if form in ("workbook", "geodatabase"):
        path, driver = folder / "craters.xlsx", "XLSX"
        if form == "geodatabase":
            path, driver = folder / "craters.gdb", "OpenFileGDB"
        pyogrio.write_dataframe(table, path, driver=driver)
        return path, {"size_field": "d"}
    circles = [
        gpd.GeoSeries([shapely.Point(0, 0).buffer(500 * d, 6)])
        .set_crs(f"+proj=aeqd +lon_0={lon} +lat_0={lat} +R={RADIUS_M}")
        .to_crs("IAU_2015:49910")
        for lon, lat, d in table.to_numpy()[-12:]
    ]
    frame = gpd.GeoDataFrame(geometry=pd.concat(circles, ignore_index=True))
    frame.to_file(path := folder / "craters.gpkg")
    return path, {}


@pytest.mark.parametrize("form", ["metres", "mars", "moon", "workbook", "geodatabase", "circles"])
def test_craters_give_the_same_counts_however_they_are_saved(plan, tmp_path, form):
    plain = CRATERS[-12:] if form == "circles" else CRATERS
    plain.to_csv(tmp_path / "plain.csv", index=False)
    expected = measure(plan, tmp_path / "plain.csv", size_field="d", bins=BINS)[0]
    assert expected.sum().tolist() == np.histogram(plain["d"], [*BINS, 99])[0].tolist()
    path, more = write_craters(tmp_path, form)
    pd.testing.assert_frame_equal(measure(plan, path, bins=BINS, **more)[0], expected)
    assert measure(plan, path)[0]["count"].sum() == len(plain)


def test_bins_in_other_units_than_the_sizes_are_refused(plan, tmp_path):
    CRATERS.assign(d=CRATERS["d"] * 1000).to_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match=r"'d' runs from 1000 to .*all in the last of the bins"):
        measure(plan, tmp_path / "a.csv", size_field="d", bins=BINS)


def test_lines_give_their_length_in_each_site(plan, tmp_path):
    lines = shapely.MultiLineString([[(12, 1), (12, 6)], [(17, 4), (19, 4)]])
    found = measure(plan, write_map(tmp_path / "faults.gpkg", [("a", lines)]))[0]["length_km"]
    km = np.radians(RADIUS_M / 1000)
    assert found[found.index < 15].sum() == pytest.approx(5 * km)
    assert found[found.index > 15].sum() == pytest.approx(2 * km * np.cos(np.radians(4)))
    assert found.max() == pytest.approx(80, rel=0.03)


def test_polygons_that_are_not_circles_need_a_kind(plan, tmp_path):
    path = write_map(tmp_path / "dunes.gpkg", [("erg", shapely.box(9, -1, 15, 9))])
    with pytest.raises(InputError, match="does not show what to measure"):
        measure(plan, path)
    assert sides(measure(plan, path, kind="classes")[0]["covered_share"]) == [{1}, {0}]
    assert sides(measure(plan, path, value_field="Unit")[0]["erg_share"]) == [{1}, set()]


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(delimited, "FIRST_BLOCK", 200)
    monkeypatch.setattr(delimited, "BLOCK", 300)
    monkeypatch.setattr(tables, "POINTS_PER_PART", 30)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "  "),
        lambda text: text.replace("\n", "\r\n").rstrip(),
        lambda text: text.replace("\n12", "\n\n,,\nlon,lat,d\n# checked\n12"),
        lambda text: text.replace("\n", ',"a, b"\n'),
        lambda text: text.replace("\n", ',"a\nb"\n'),
        None,
    ],
)
def test_a_catalogue_read_in_parts_is_the_same(plan, tmp_path, request, change):
    (tmp_path / "a.csv").write_text(text := CRATERS.to_csv(index=False))
    expected = measure(plan, tmp_path / "a.csv", size_field="d", bins=BINS)[0]
    request.getfixturevalue("small_parts")
    if change:
        (path := tmp_path / "b.csv").write_bytes(change(text).encode())
    else:
        points = gpd.points_from_xy(CRATERS["lon"], CRATERS["lat"], crs=MARS)
        gpd.GeoDataFrame(CRATERS[["d"]], geometry=points).to_file(path := tmp_path / "b.gpkg")
    pd.testing.assert_frame_equal(measure(plan, path, size_field="d", bins=BINS)[0], expected)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("12,3,big", "line 61 has 'big'"),
        ("12,3,1,5", "line 61 has more cells"),
        ("12,300,1", "line 61 has no valid position"),
    ],
)
def test_a_fault_far_down_a_catalogue_is_refused_by_its_line(
    plan, tmp_path, small_parts, row, message
):
    lines = CRATERS.to_csv(index=False).splitlines()
    (tmp_path / "a.csv").write_text("\n".join([*lines[:60], row, *lines[60:]]))
    with pytest.raises(InputError, match=message):
        measure(plan, tmp_path / "a.csv", size_field="d")


def test_a_class_called_na_is_kept_all_down_a_grid(plan, tmp_path, small_parts):
    cells().assign(unit="NA").to_csv(path := tmp_path / "a.csv", index=False)
    path.write_text(path.read_text().replace("NA", "Hp", 1))
    assert set(measure(plan, path)[0]["NA_share"]) == {1}


def test_a_catalogue_past_the_limit_is_refused_unread(plan, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_ROWS", 100)
    (tmp_path / "a.csv").write_text("lon,lat\n" + "12,3\n" * 2000 + "not,numbers\n")
    with pytest.raises(InputError, match="more than 100 rows, the limit"):
        measure(plan, tmp_path / "a.csv")


def test_inspect_goes_by_content(tmp_path, capsys):
    cells().assign(v=1.5).to_csv(tmp_path / "grid.tif", index=False)
    CRATERS.to_csv(tmp_path / "craters.gpkg", index=False)
    (tmp_path / "legend.dat").write_text("Unit,colour\nA,#000000\n")
    write_map(tmp_path / "faults.geojson", [("a", shapely.LineString([(0, 0), (5, 5)]))])
    grid(tmp_path, LON.astype(np.float32), "dem.csv")
    grid(tmp_path, np.random.default_rng(0).normal(0, 9, LON.shape) % 360, "x.tif")
    kinds = {
        "grid.tif": "layer of a quantity",
        "craters.gpkg": "points",
        "legend.dat": "table",
        "faults.geojson": "lines",
        "dem.csv": "DEM",
        "x.tif": "layer of directions",
    }
    for name, kind in kinds.items():
        show(tmp_path / name, load(), as_json=True)
        assert json.loads(capsys.readouterr().out)["kind"] == kind
