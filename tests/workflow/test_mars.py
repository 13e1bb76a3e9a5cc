import hashlib
import json

import numpy as np
import pandas as pd
import xarray as xr
from support import RADIUS_M

from benchmarks import coherence
from terrasift.ground.sites.grid import SiteGrid


def test_olympus_mons_is_an_amazonian_edifice(mars_run):
    sites = pd.read_csv(mars_run / "sites.csv", index_col="site")
    site = SiteGrid(RADIUS_M, 180).site_at(np.array([226.2]), np.array([18.65]))[0]
    assert sites.loc[site, "unit"] == "Ave"
    assert (
        pd.read_csv(mars_run / "features.csv", index_col="site").loc[site, "elevation_m"] > 14_000
    )
    assert 0.88 < sites["unit"].notna().mean() < 0.92


def test_plains_highlands_and_tharsis_fall_in_different_clusters(mars_run):
    sites = pd.read_csv(mars_run / "sites.csv")
    tharsis = (
        sites["lon"].between(220, 280) & sites["lat"].between(-30, 50) & (sites["unit"] == "AHv")
    )
    provinces = [sites["unit"] == "lHl", sites["unit"].isin(["mNh", "eNh"]), tharsis]
    shares = [sites["cluster"][rows].value_counts(normalize=True) for rows in provinces]
    assert len({share.index[0] for share in shares}) == 3
    assert all(share.iloc[:2].sum() > 0.6 for share in shares)


def test_tables_have_their_promised_columns(mars_run):
    promised = {
        "features": "site lon lat tau gamma beta rho",
        "sites": "site lon lat unit unit_share cluster segment membership unusualness anomaly",
        "anomalies": "anomaly sites area_km2 lon lat lies_on looks_like distance p_value",
        "indexes": "method k index value chosen",
        "distances": "cluster unit kl kl_reverse distance overlap kl_full",
        "novelty": "cluster sites nearest_unit distance",
    }
    tables = {name: pd.read_csv(mars_run / f"{name}.csv") for name in promised}
    for name, columns in promised.items():
        assert set(tables[name]) >= set(columns.split())
    nearest = tables["distances"].sort_values("distance").groupby("cluster").first()
    assert tables["novelty"]["nearest_unit"].tolist() == nearest["unit"].tolist()
    assert tables["novelty"]["sites"].tolist() == tables["sites"]["cluster"].value_counts().tolist()
    chosen = tables["indexes"].query("chosen and `index` == 'unexplained'")
    assert (
        chosen["value"].item()
        == tables["indexes"].query("method == 'kmeans' and `index` == 'unexplained'")["value"].min()
    )
    with xr.open_dataset(mars_run / "features.nc") as store:
        assert list(store) == list(tables["features"])[3:]
        assert store["slope_deg"].attrs["units"] == "degree"


def test_the_record_has_the_inputs_checksums(mars_run, data):
    record = json.loads((mars_run / "run.json").read_text())
    checksum = hashlib.sha256((data / "mars/mola_8ppd.tif").read_bytes()).hexdigest()
    assert record["inputs"][0]["sha256"] == checksum
    assert {"terrasift", "numpy", "rasterio"} <= set(record["versions"])


def test_seven_clusters_are_coherent_stable_and_like_the_map(data):
    found = coherence.of_mars(data, k=7)
    assert found["neighbours"] >= 0.75 and found["nmi"] >= 0.34 and found["stability"] >= 0.65
