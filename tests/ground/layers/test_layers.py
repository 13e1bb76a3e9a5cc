"""Rasters and catalogues as features."""

import gzip

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from rasterio import Affine
from shapely import box
from support import MARS, pixel_centres, terrasift, uniform_planet, write_map, write_raster

from benchmarks.studies import mars_layers, options
from terrasift import InputError
from terrasift.ground.layers.attribution import chief_sources, separation_by_source
from terrasift.ground.layers.measure_layers import measure_layers
from terrasift.ground.options import LayerOptions, PlanOptions
from terrasift.ground.sites.plan_sites import plan_sites


@pytest.fixture(scope="module")
def dem(tmp_path_factory):
    heights = uniform_planet(240).astype(np.float32)
    return write_raster(tmp_path_factory.mktemp("dem") / "dem.tif", heights)


@pytest.fixture(scope="module")
def plan(dem):
    return plan_sites(options(PlanOptions, dem=dem, sites__size_km=600))


def measure(plan, path, **more):
    """The features of one layer beside the sites' positions, and the notes."""
    found = measure_layers(plan, options(LayerOptions, layers=[{"name": "x", "path": path} | more]))
    lon, lat = plan.centres(found.sites)
    table = pd.DataFrame(found.values.T, columns=[each.name for each in found.features])
    return table.assign(lon=lon, lat=lat), " ".join(found.notes)


def test_crater_counts_over_all_sites_sum_to_the_catalogues(plan, data):
    found = measure_layers(plan, options(LayerOptions, layers=mars_layers(data)[2:]))
    sizes = pd.read_csv(data / "mars_layers/robbins2012_craters.csv.gz")["diam_km"]
    assert found.values.sum(axis=1).tolist() == np.histogram(sizes, [1, 2, 5, 16, 1e9])[0].tolist()
    assert found.values.sum() == 384_345


def test_a_raster_gives_its_own_values_in_either_longitude_convention(plan, tmp_path):
    lon, lat = pixel_centres(180)
    values = (lat + 20 * np.sin(np.radians(lon))).astype(np.float32)
    east = measure(plan, write_raster(tmp_path / "east.tif", values))[0]
    signed = write_raster(
        tmp_path / "signed.tif", np.roll(values, 180, 1), Affine(1, 0, -180, 0, -1, 90)
    )
    pd.testing.assert_frame_equal(east, measure(plan, signed)[0])
    east = east.query("abs(lat) < 60")
    truth = east["lat"] + 20 * np.sin(np.radians(east["lon"]))
    np.testing.assert_allclose(east["x_median"], truth, atol=1)


def test_a_projected_8_bit_raster_is_missing_beyond_its_edge_and_in_its_gaps(plan, tmp_path):
    values = np.full((60, 60), 200, np.uint8)
    values[:, :30] = 0
    polar = Affine(1e5, 0, -3e6, 0, -1e5, 3e6), "IAU_2015:49930"
    found = measure(plan, write_raster(tmp_path / "cap.tif", values, *polar, nodata=0))[0]
    assert set(found.query("55 < lat < 80 and 30 < lon < 150")["x_median"]) == {200}
    assert found.query("lat < 20 or (lat < 80 and 210 < lon < 330)")["x_median"].isna().all()


def test_a_coarse_raster_gets_a_note(plan, tmp_path):
    coarse = write_raster(tmp_path / "coarse.tif", pixel_centres(9)[1].astype(np.float32))
    assert "coarser than the sites" in measure(plan, coarse)[1]


def test_a_catalogue_is_the_same_in_any_form_and_missing_where_it_does_not_cover(plan, tmp_path):
    rng = np.random.default_rng(0)
    points = pd.DataFrame({"lon": rng.uniform(-60, 60, 500), "lat": rng.uniform(-30, 30, 500)})
    points["size"] = rng.choice([1.5, 3], 500)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(points.to_csv(index=False).encode()))
    points.assign(lon=points["lon"] % 360).to_csv(tmp_path / "b.csv", sep=";", decimal=",")
    shapes = gpd.points_from_xy(points["lon"], points["lat"])
    gpd.GeoDataFrame(points[["size"]], geometry=shapes, crs=MARS).to_file(tmp_path / "c.gpkg")
    sized = {"size_field": "size", "bins": [1, 2]}
    (found, note), *others = (
        measure(plan, tmp_path / n, **sized) for n in ("a.csv.gz", "b.csv", "c.gpkg")
    )
    assert all(found.equals(other) for other, _ in others) and "cover all the ground" in note
    assert found["x_2_up"].sum() == (points["size"] == 3).sum()
    write_map(tmp_path / "covers.gpkg", [("all", box(-60, -30, 60, 30))])
    for covers in ([-60, -30, 60, 30], tmp_path / "covers.gpkg"):
        counts = measure(plan, tmp_path / "b.csv", covers=covers)[0]
        assert counts.query("70 < lon < 290 or abs(lat) > 30")["x_count"].isna().all()
        assert counts.query("lon < 45 and abs(lat) < 20")["x_count"].notna().all()


def test_a_layer_of_another_body_or_off_the_dem_is_refused(dem, plan, tmp_path):
    values = np.ones((20, 20), np.float32)
    with pytest.raises(InputError, match=r"moon\.tif: is a layer on Moon"):
        measure(plan, write_raster(tmp_path / "moon.tif", values, crs="IAU_2015:30100"))
    region = plan_sites(options(PlanOptions, dem=dem, sites__size_km=600, region=[0, -40, 90, 40]))
    with pytest.raises(InputError, match=r"far\.tif: .* gives no site of the DEM a value"):
        measure(region, write_raster(tmp_path / "far.tif", values, Affine(1, 0, 200, 0, -1, 10)))


def test_a_finding_is_put_down_to_the_source_that_holds_it():
    x, inside = np.random.default_rng(0).normal(size=(400, 12)), np.arange(400) < 30
    x[inside, 11] += 3
    assert chief_sources(separation_by_source(x, [""] * 11 + ["albedo"], inside, ~inside)) == [
        "albedo"
    ]


@pytest.mark.slow
def test_a_layer_reaches_every_result_and_recomputes_no_terrain(dem, tmp_path):
    lon, lat = pixel_centres(180)
    albedo = np.random.default_rng(0).normal(0.2, 0.02, lon.shape).astype(np.float32)
    albedo[np.hypot(lon - 100, lat - 30) < 24] += 0.3
    albedo[lat < -55] = np.nan
    write_raster(tmp_path / "albedo.tif", albedo)
    write_map(tmp_path / "map.gpkg", [("N", box(-180, 0, 180, 90)), ("S", box(-180, -90, 180, 0))])
    study = f"{{dem: {dem}, geology: map.gpkg, sites: {{size_km: 600}}, anomalies: {{count: 2}}"
    study += ", clustering: {k: [3], methods: [kmeans]}, novelty: {replicates: 19, power: false}}"
    (tmp_path / "study.yaml").write_text(study)
    out, layer = tmp_path / "results", "--set=layers=[{name: albedo, path: albedo.tif}]"

    def batches():
        return {path: path.stat().st_mtime_ns for path in out.glob(".terrasift/batches/*.npy")}

    terrasift(tmp_path, "run", "study.yaml", "--until=features")
    before, said = batches(), terrasift(tmp_path, "run", "study.yaml", layer).stdout
    assert before and batches() == before and "The layer albedo has no value at" in said
    first = pd.read_csv(out / "anomalies.csv").iloc[0]
    assert np.hypot(first["lon"] - 100, first["lat"] - 30) < 15 and first["p_value"] <= 0.05
    page = (out / "report/anomaly-1.html").read_text()
    assert "high albedo" in page and "This shows in albedo." in page
    assert "albedo_median" in gpd.read_file(out / "clusters.gpkg", layer="sites")
    model = f"--set=clustering.model={out}/model.nc"
    refused = terrasift(tmp_path, "run", "study.yaml", model, "--out=new", ok=False).stderr
    assert "needs the layers albedo" in refused
