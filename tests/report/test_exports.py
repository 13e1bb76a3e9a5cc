"""The files for a GIS, and Snakemake's own report."""

import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
from pyproj import CRS

from terrasift.ground.outlines.sites import site_outlines
from terrasift.ground.sites.footprints import Squares
from terrasift.pages.figures.palette import channels, cluster_colour
from terrasift.runtime.install import PIPELINE


def test_the_gis_files_cover_mars_with_its_clusters(mars_run):
    sites = pd.read_csv(mars_run / "sites.csv")
    lon, lat = (sites["lon"] + 180.001) % 360 - 180, sites["lat"].clip(-89.9, 89.9)
    layers = {n: gpd.read_file(mars_run / "clusters.gpkg", layer=n) for n in ("sites", "clusters")}
    assert layers["sites"]["site"].tolist() == sites["site"].tolist()
    assert shapely.intersects_xy(layers["sites"].geometry, lon, lat).all()
    merged = layers["clusters"].set_index("cluster")
    assert shapely.coverage_is_valid(merged.geometry.to_numpy())
    shapely.prepare(merged.geometry.to_numpy())
    held = np.array([shapely.intersects_xy(shape, lon, lat) for shape in merged.geometry])
    outlined = merged.index[held.argmax(axis=0)]
    # Outlines follow the ground, so they part from the squares, but not far.
    assert held.any(axis=0).all() and 0.7 < np.mean(outlined == sites["cluster"]) < 0.99
    for layer in layers.values():
        assert layer.crs.ellipsoid.semi_major_metre == 3_396_190 and layer.is_valid.all()
        assert layer.total_bounds.tolist() == [-180, -90, 180, 90]
    areas_km2 = merged.to_crs("+proj=cea +R=3396190").area / 1e6
    assert areas_km2.tolist() == pytest.approx(merged["area_km2"].tolist(), rel=1e-6)
    with rasterio.open(mars_run / "clusters.tif") as raster:
        assert CRS(raster.crs).ellipsoid.semi_major_metre == 3_396_190
        values = raster.read(1)[rasterio.transform.rowcol(raster.transform, lon, lat)]
    assert np.mean(values == outlined) > 0.98


def test_the_gis_files_have_the_colours_of_the_report(demo_run):
    colours = {n: cluster_colour(n) for n in pd.read_csv(demo_run / "novelty.csv")["cluster"]}
    with rasterio.open(demo_run / "clusters.tif") as raster:
        assert all(raster.colormap(1)[n][:3] == channels(c) for n, c in colours.items())
        assert "SYNTHETIC" in raster.tags()
    entries = ElementTree.parse(demo_run / "clusters.qml").iter("paletteEntry")
    assert {int(entry.get("value")): entry.get("color") for entry in entries} == colours
    with closing(sqlite3.connect(demo_run / "clusters.gpkg")) as package:
        query = "select f_table_name, styleQML from layer_styles where useAsDefault"
        styles = dict(package.execute(query))
    assert set(styles) == set(gpd.list_layers(demo_run / "clusters.gpkg").dropna()["name"])
    style = ElementTree.fromstring(styles["sites"])
    fill = ".//symbol[@name='{}']//Option[@name='color']".format
    fills = {
        int(each.get("value")): style.find(fill(each.get("symbol"))).get("value")
        for each in style.iter("category")
        if each.get("value")
    }
    opaque = {n: tuple(map(int, each.split(",")[:3])) for n, each in fills.items()}
    assert opaque == {n: channels(c) for n, c in colours.items()}


def test_squares_keep_their_area_across_the_seam_and_over_a_pole():
    squares = Squares(np.array([10.0, 180, 40, 0]), np.array([0.0, 30, 89.5, -90]), 3)
    shapes = gpd.GeoSeries(site_outlines(squares, -180), crs="+proj=longlat +R=1000")
    assert shapes.total_bounds[[0, 2]].tolist() == [-180, 180] and shapes.is_valid.all()
    areas = shapes.to_crs("+proj=cea +R=1000").area
    assert areas.tolist() == pytest.approx([(1000 * np.radians(3)) ** 2] * 4, rel=0.02)


def test_snakemake_makes_its_own_report_with_the_figures(demo_run, tmp_path):
    command = [sys.executable, "-m", "snakemake", "--snakefile", PIPELINE / "Snakefile"]
    command += ["--configfile", ".terrasift/settings.json", "--report", tmp_path / "report.zip"]
    subprocess.run(command, cwd=demo_run, check=True)
    names = {name.rsplit("/")[-1] for name in zipfile.ZipFile(tmp_path / "report.zip").namelist()}
    assert {"report.html", "clusters-map.svg", "cluster-1-sites.svg"} <= names


def test_exported_points_fall_inside_exported_polygons(mars_run):
    def layer(name):
        return gpd.read_file(mars_run / "clusters.gpkg", layer=name)

    clusters = layer("clusters").set_index("cluster").geometry
    for number, outline in clusters.items():
        table = pd.read_csv(mars_run / f"report/terrasift-files/cluster-{number}-regions.csv")
        assert len(table) and shapely.intersects_xy(outline, table["lon"], table["lat"]).all()
    assert layer("regions").intersects(layer("region_points")).all()
    for name in ("anomalies", "mismatches"):
        areas = layer(name)
        assert shapely.intersects_xy(areas.geometry, areas["lon"], areas["lat"]).all()
        listed = pd.read_csv(mars_run / f"{name}.csv")["area_km2"]
        measured = areas.to_crs("+proj=cea +R=3396190").area / 1e6
        assert listed.tolist() == pytest.approx(measured.tolist(), rel=1e-5)
    assert gpd.list_layers(mars_run / "clusters.gpkg")["name"][0] == "clusters"


def test_contacts_are_exported_along_the_maps_own_edges(mars_run, data):
    contacts = gpd.read_file(mars_run / "clusters.gpkg", layer="contacts")[:5]
    mapped = gpd.read_file(data / "mars/sim3292_rebuilt.gpkg")
    for row in contacts.itertuples():
        points = shapely.points(shapely.get_coordinates(row.geometry)[::40])
        for unit in (row.unit_a, row.unit_b):
            own = shapely.STRtree(mapped.geometry[mapped["Unit"] == unit])
            assert np.quantile(own.query_nearest(points, return_distance=True)[1], 0.9) < 0.5
