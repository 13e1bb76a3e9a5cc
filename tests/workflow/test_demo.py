import geopandas as gpd
import pandas as pd
import shapely
from support import terrasift


def test_the_unmapped_terrain_is_one_cluster_on_several_units(demo_run):
    sites = pd.read_csv(demo_run / "sites.csv")
    outline = gpd.read_file(demo_run / "demo/synthetic_unmapped_terrain.gpkg").union_all()
    planted = gpd.points_from_xy(sites["lon"], sites["lat"]).within(outline)
    found = sites["cluster"] == sites["cluster"][planted].mode()[0]
    assert (planted & found).sum() / (planted | found).sum() > 0.7
    assert sites["unit"][planted].value_counts(normalize=True).max() < 0.6


def test_every_page_says_that_it_is_synthetic(demo_run):
    pages = list((demo_run / "report").glob("*.html"))
    tables = (pd.read_csv(demo_run / f"{name}.csv") for name in ("novelty", "anomalies", "units"))
    assert len(pages) == 5 + sum(map(len, tables))
    assert all("Synthetic data" in page.read_text() for page in pages)


def test_a_second_run_does_nothing(demo_run):
    def times():
        return {
            p: p.stat().st_mtime_ns
            for p in demo_run.rglob("*")
            if p.suffix in (".nc", ".csv", ".html", ".tif", ".log")
        }

    before, output = times(), terrasift(demo_run.parent, "run").stdout
    assert times() == before
    assert "Nothing to do" in output and "SYNTHETIC" in output and "novel" in output
    assert str(demo_run / "report/index.html") in output


def test_the_unmapped_terrain_is_novel_and_mapped_units_are_confirmed(demo_run):
    sites, novelty = (pd.read_csv(demo_run / f"{name}.csv") for name in ("sites", "novelty"))
    outline = gpd.read_file(demo_run / "demo/synthetic_unmapped_terrain.gpkg").union_all()
    planted = gpd.points_from_xy(sites["lon"], sites["lat"]).within(outline)
    verdicts = novelty.set_index("cluster")["verdict"]
    assert verdicts[verdicts == "novel"].index.tolist() == [sites["cluster"][planted].mode()[0]]
    assert (verdicts == "confirms").any()


def test_the_unmapped_terrain_is_the_first_anomaly_in_every_file(demo_run):
    sites, anomalies = (pd.read_csv(demo_run / f"{name}.csv") for name in ("sites", "anomalies"))
    outline = gpd.read_file(demo_run / "demo/synthetic_unmapped_terrain.gpkg").union_all()
    planted, first = (
        gpd.points_from_xy(sites["lon"], sites["lat"]).within(outline),
        sites["anomaly"] == 1,
    )
    assert (planted & first).sum() / (planted | first).sum() > 0.7
    assert anomalies["p_value"][0] <= 0.05 and anomalies["looks_like"].isna()[0]
    assert sites.groupby("segment")["cluster"].nunique().max() == 1
    layers = {
        n: gpd.read_file(demo_run / "clusters.gpkg", layer=n)
        for n in ("anomalies", "unusual_places", "sites")
    }
    hearts = gpd.points_from_xy((anomalies["lon"] + 180) % 360 - 180, anomalies["lat"])
    assert shapely.intersects(layers["anomalies"].geometry.to_numpy(), hearts.to_numpy()).all()
    inside = gpd.sjoin(layers["unusual_places"], layers["sites"])
    assert (inside["site_left"] == inside["site_right"]).groupby(level=0).any().sum() == 25
