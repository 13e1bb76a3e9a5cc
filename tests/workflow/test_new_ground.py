"""New tiles, listed places and saved models."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from browsing import check_fit
from shapely import box
from support import MARS, terrasift, uniform_planet, write_map, write_part, write_raster

from benchmarks.studies import options
from terrasift import InputError, assess, open_study
from terrasift.clusters.model_sites import plan_for_model
from terrasift.ground.options import PlanOptions
from terrasift.inputs.body import Body
from terrasift.inputs.tables.places import read_places
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.record import RUN, WORK

QUICK = [
    "clustering.k=[3]",
    "clustering.methods=[gmm]",
    "novelty.replicates=1",
    "novelty.power=false",
]
QUICK = [f"--set={each}" for each in QUICK]


def three_belts(seed):
    heights = uniform_planet(360, seed).astype(np.float32) / 4
    return heights * np.repeat([1, 30, 1 / 30], [150, 110, 100])[:, None].astype(np.float32)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    write_raster(folder / "dem.tif", three_belts(0))
    write_map(folder / "map.gpkg", [("N", box(-180, 15, 180, 90)), ("S", box(-180, -90, 180, 15))])
    terrasift(
        folder, "run", "--dem", "dem.tif", "--until", "clusters", "--set=sites.size_km=500", *QUICK
    )
    return folder


@pytest.mark.slow
def test_a_changed_tile_recomputes_only_its_batches_and_equals_a_fresh_run(tmp_path):
    heights, rows = uniform_planet(720).astype(np.float32), slice(250, 350)

    def write(i, gain=1):
        return write_part(
            tmp_path / f"{i}.tif", gain * heights, rows, slice(240 * i, 240 * i + 240)
        )

    def run(out):
        terrasift(
            tmp_path,
            "run",
            "--dem=*.tif",
            "--out",
            out,
            "--until=features",
            "--set=sites.size_km=180",
        )
        wanted, work = ResultsFolder(tmp_path / out).entry(RUN).work, tmp_path / out / WORK
        return {
            p.name: p.stat().st_mtime_ns for p in work.glob("batches/*.npy") if p.stem in wanted
        }

    for i in range(5):
        write(i)
    before = run("results")
    for change in (lambda: write(5), lambda: write(4, gain=2), (tmp_path / "0.tif").unlink):
        change()
        after = run("results")
        assert 0 < len(before.items() & after.items()) < len(after)
        before = after
    run("fresh")
    for name in ("features.csv", "parcels.nc"):
        assert (tmp_path / "fresh" / name).read_bytes() == (
            tmp_path / "results" / name
        ).read_bytes()


def test_listed_places_have_the_features_of_grid_sites_there(first_run, tmp_path):
    grid = pd.read_csv(first_run / "results/features.csv").sample(60, random_state=0)
    places = grid[["lon", "lat"]].assign(Name=[f"place {i}" for i in range(60)])
    places["lon"] = (places["lon"] + 180) % 360 - 180
    places.to_csv(tmp_path / "places.csv", index=False)
    given = ["--dem", first_run / "dem.tif", "--geology", first_run / "map.gpkg"]
    terrasift(tmp_path, "run", *given, "--set=sites={path: places.csv, size_km: 500}", *QUICK)
    found, sites = (pd.read_csv(tmp_path / f"results/{name}.csv") for name in ("features", "sites"))
    assert found["site"].tolist() == places["Name"].tolist()
    np.testing.assert_allclose(found.iloc[:, 1:], grid.iloc[:, 1:], rtol=1e-3, atol=1e-3)
    assert (sites["unit"] == np.where(sites["lat"] > 15, "N", "S")).all()
    assert len(gpd.read_file(tmp_path / "results/clusters.gpkg", layer="sites")) == 60


def test_a_few_places_keep_their_columns_and_get_percentiles_from_a_model(
    first_run, tmp_path, visit
):
    grid = pd.read_csv(first_run / "results/features.csv")
    chosen = grid.sample(30, random_state=1).reset_index(drop=True)
    places = chosen[["lon", "lat"]].assign(
        name=[f"<i>{i}" for i in range(30)], mission="=007", cluster="mine"
    )
    places.to_csv(tmp_path / "places.csv", index=False)
    given = ["--set=sites.path=places.csv", f"--set=clustering.model={first_run}/results/model.nc"]
    terrasift(tmp_path, "run", "--dem", first_run / "dem.tif", *given)
    sites = open_study(tmp_path / "results").sites
    assert set(sites["mission"]) == {"'=007"} and set(sites["given_cluster"]) == {"mine"}
    table = pd.read_csv(tmp_path / "results/report/terrasift-files/places.csv")
    truth = [100 * (grid["relief_m"] < relief).mean() for relief in chosen["relief_m"]]
    np.testing.assert_allclose(table["relief_m_percentile"], truth, atol=2)
    on_grid = pd.read_csv(first_run / "results/sites.csv", index_col="site")["cluster"]
    assert (table["cluster"] == on_grid[chosen["site"]].to_numpy()).mean() > 0.9
    fellows = table["most_like"].str.split("; ").str[0].map(table.set_index("site")["cluster"])
    assert (fellows == table["cluster"]).mean() > 0.8
    page = visit(tmp_path / "results/report/places.html")
    assert page.locator(".listed h2").all_inner_texts() == places["name"].tolist()
    assert page.locator(".listed image").count() == 30 and "=007" in page.inner_text("#place-1")
    check_fit(page)


def test_a_projected_point_layer_gives_the_same_places(tmp_path):
    points = gpd.GeoDataFrame(geometry=gpd.points_from_xy([-20, 100], [70, 80]), crs=MARS)
    points.to_crs("IAU_2015:49930").to_file(tmp_path / "places.gpkg")
    places = read_places(tmp_path / "places.gpkg", Body("Mars", 3_396_190))
    np.testing.assert_allclose([places.lon, places.lat], [[340, 100], [70, 80]])
    with pytest.raises(InputError, match="shapes are on Mars"):
        read_places(tmp_path / "places.gpkg", Body("Moon", 1_737_400))


def test_a_saved_model_keeps_its_numbers_and_flags_unlike_ground(first_run, tmp_path):
    heights = three_belts(1)
    heights[:, :100] = 300 * np.sin(np.arange(100) * 1.5)
    write_part(tmp_path / "new.tif", heights, slice(180, 360), slice(0, 720))
    given = ["--dem", "new.tif", "--geology", first_run / "map.gpkg"]
    said = terrasift(
        tmp_path, "run", *given, f"--set=clustering.model={first_run}/results/model.nc"
    )
    old, new = (
        pd.read_csv(f / "results/sites.csv", index_col="site") for f in (first_run, tmp_path)
    )
    odd, usual = new["lon"].between(8, 42), new["lon"].between(70, 340) & (new["lat"] < -15)
    assert (new["cluster"][odd] == 0).all() and "unlike anything" in said.stdout
    assert (new["cluster"] == old["cluster"].reindex(new.index))[usual].mean() > 0.8
    novelty = pd.read_csv(tmp_path / "results/novelty.csv")
    assert novelty["cluster"].tolist() == sorted(set(new["cluster"]) - {0})
    assert novelty["p_value"].isna().all()


@pytest.mark.parametrize(
    ("rows", "change", "cause"),
    [
        (360, {"sites.size_km": 600}, "another site size, 500 km and not 600"),
        (240, {}, "another resolution"),
        (360, {"features.families": ["drainage"]}, "another feature set, and needs relief_m"),
    ],
)
def test_a_model_of_another_kind_is_refused_by_name(first_run, tmp_path, rows, change, cause):
    dem = write_raster(tmp_path / "dem.tif", uniform_planet(rows).astype(np.float32))
    given = {"dem": dem, "clustering.model": first_run / "results/model.nc"} | change
    with pytest.raises(InputError, match=f"model.nc: was fitted .* {cause}"):
        plan_for_model(options(PlanOptions, **given))


def test_a_model_knows_its_own_rows_and_none_of_a_wholly_alien_table(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).standard_t(3, (300, 3))).assign(unit="A")
    settings = {"clustering.k": [2], "novelty.replicates": 1, "novelty.power": False}
    first = assess(table, classes="unit", out=tmp_path / "first", settings=settings)
    saved = {"clustering.model": tmp_path / "first/model.nc"}
    assert assess(table, settings=saved).sites["cluster"].equals(first.sites["cluster"])
    table[0] += 1e4
    alien = assess(table, classes="unit", out=tmp_path / "alien", settings=saved)
    assert set(alien.sites["cluster"]) == {0} and alien.novelty.empty
