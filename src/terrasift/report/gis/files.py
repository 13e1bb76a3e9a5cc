"""Sites and clusters as a GeoPackage and a GeoTIFF, in degrees on the body's own sphere."""

from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio
import rasterio
import shapely
from rasterio.windows import Window

from terrasift.inputs.body import Body
from terrasift.inputs.coordinates import extent_of_points
from terrasift.inputs.rasters.dem import SYNTHETIC_TAG
from terrasift.report.figures.palette import channels, cluster_colour
from terrasift.report.folder import SYNTHETIC, TEMPLATES
from terrasift.report.gis.outlines import cluster_outlines, site_outlines
from terrasift.report.study import ReportedStudy
from terrasift.report.text.descriptions import describe
from terrasift.report.text.verdicts import VERDICTS
from terrasift.sites.footprints import Cells
from terrasift.stores.anomaly_tables import anomalies_table, unusual_table
from terrasift.stores.feature_table import features_table
from terrasift.stores.tables import sites_table

NODATA = 255
# In the layer of sites these follow the features, so that the released columns keep their places.
LATER_COLUMNS = ["segment", "membership", "unusualness", "anomaly"]
PIXELS_PER_SITE, PIXELS_ACROSS, BLOCK = 6, (2048, 8192), 256


def write_gis(study: ReportedStudy, body: Body, vectors: Path, raster: Path, style: Path) -> None:
    """Write the GeoPackage, which holds its own QGIS styles, and the GeoTIFF with its style."""
    assert study.footprints is not None
    lon, lat = study.footprints.lon, study.footprints.lat
    # Longitudes run from -180 to 180, unless that would cut a regional study in two.
    box = extent_of_points(lon, lat)
    margin = study.footprints.size_deg / max(np.cos(np.radians(np.abs(lat).max())), 1e-6)
    west = 0 if 0 < box.west - margin < 180 < box.east + margin < 360 else -180
    outlines = site_outlines(study.footprints, west)
    classes = _classes(study)
    _write_vectors(study, body, outlines, west, classes, vectors)
    _write_raster(study, body, shapely.total_bounds(outlines), raster)
    style.write_text(TEMPLATES.get_template("raster.qml").render(classes=classes), "utf-8")


def _classes(study: ReportedStudy) -> list[dict[str, object]]:
    labels = {0: "Unlike any cluster"} if 0 in study.labels else {}
    for row in study.table.sort_values("cluster").itertuples():
        verdict = f": {VERDICTS[row.verdict][0].lower()}" if row.verdict else ""
        labels[row.cluster] = f"Cluster {row.cluster}{verdict}"
    return [
        {"value": n, "label": label, "colour": (c := cluster_colour(n)), "rgb": channels(c)}
        for n, label in labels.items()
    ]


def _write_vectors(
    study: ReportedStudy,
    body: Body,
    outlines: np.ndarray,
    west: float,
    classes: list[dict[str, object]],
    path: Path,
) -> None:
    found, ground = study.findings, study.footprints
    assert ground is not None
    clusters = study.table.sort_values("cluster").reset_index(drop=True)
    error = clusters.pop("stability_error")
    clusters["colour"] = clusters["cluster"].map(cluster_colour)
    clusters["area_km2"] = clusters["sites"] * (study.site_km2 or np.nan)
    clusters["description"] = [
        describe(found.features, study.labels == n) for n in clusters["cluster"]
    ]
    clusters["stability_error"] = error
    sites = sites_table(found.features, found.units, found.clusters, found.anomalies)
    sites["verdict"] = np.array([*clusters["verdict"], ""], dtype=object)[study.ranks]
    sites["colour"] = sites["cluster"].map(cluster_colour)
    later = sites[LATER_COLUMNS]
    features = features_table(found.features).drop(columns=["site", "lon", "lat"])
    sites = sites.drop(columns=LATER_COLUMNS).join(features).join(later)
    merged = cluster_outlines(ground, outlines, study.labels, study.numbers, west)
    about = {SYNTHETIC_TAG: SYNTHETIC} if study.synthetic else None
    layers = [("clusters", clusters, merged), ("sites", sites, outlines)]
    if found.anomalies:
        regions = anomalies_table(found.anomalies, found.features, found.units)
        numbers = regions["anomaly"].tolist()
        layers.append(
            (
                "anomalies",
                regions,
                cluster_outlines(ground, outlines, found.anomalies.labels, numbers, west),
            )
        )
        places = unusual_table(found.anomalies, found.features, found.units)
        points = shapely.points((places["lon"] - west) % 360 + west, places["lat"])
        layers.append(("unusual_places", places, points))
    for layer, table, shapes in layers:
        are_points = layer == "unusual_places"
        pyogrio.write_dataframe(
            gpd.GeoDataFrame(table, geometry=shapes, crs=body.crs()),
            path,
            layer=layer,
            driver="GPKG",
            geometry_type="Point" if are_points else "MultiPolygon",
            promote_to_multi=not are_points,
            layer_metadata=about,
            dataset_options={"VERSION": "1.2"},
        )
    styles = {
        "f_table_catalog": "",
        "f_table_schema": "",
        "f_table_name": ["clusters", "sites"],
        "f_geometry_column": "geom",
        "styleName": "terrasift",
        "styleQML": TEMPLATES.get_template("polygons.qml").render(classes=classes),
        "styleSLD": "",
        "useAsDefault": True,
        "description": "The colours of the report",
        "owner": "",
        "ui": "",
        "update_time": pd.Series([pd.NaT] * 2, dtype="datetime64[ms]"),
    }
    pyogrio.write_dataframe(
        pd.DataFrame(styles), path, layer="layer_styles", driver="GPKG", layer_options={"FID": "id"}
    )


def _write_raster(study: ReportedStudy, body: Body, bounds: np.ndarray, path: Path) -> None:
    ground, (west, south, east, north) = study.footprints, bounds
    assert ground is not None
    # A degree of longitude is longest at the latitude nearest the equator.
    spans = np.array([(east - west) * np.cos(np.radians(np.clip(0, south, north))), north - south])
    across = np.clip(PIXELS_PER_SITE * spans.max() / ground.size_deg, *PIXELS_ACROSS)
    columns, rows = np.maximum(np.rint(across * spans / spans.max()), 1).astype(int).tolist()
    step_x, step_y = (east - west) / columns, (north - south) / rows
    if not isinstance(ground, Cells):
        ground = ground.at_least(2 * step_y)
    values = np.append(study.labels, NODATA).astype(np.uint8)
    grid = (
        columns,
        rows,
        1,
        body.crs().to_wkt(),
        rasterio.Affine(step_x, 0, west, 0, -step_y, north),
    )
    options = {"nodata": NODATA, "tiled": True, "compress": "deflate", "photometric": "palette"}
    with rasterio.open(path, "w", "GTiff", *grid, "uint8", **options) as raster:
        colours = {n: (*channels(cluster_colour(n)), 255) for n in [0, *study.numbers]}
        raster.write_colormap(1, colours | {NODATA: (255, 255, 255, 0)})
        raster.set_band_description(1, "cluster")
        raster.update_tags(**({SYNTHETIC_TAG: SYNTHETIC} if study.synthetic else {}))
        for top in range(0, rows, BLOCK):
            lon, lat = np.meshgrid(
                west + (np.arange(columns) + 0.5) * step_x,
                north - (np.arange(top, min(top + BLOCK, rows)) + 0.5) * step_y,
            )
            strip = values[ground.rows_at(lon.ravel(), lat.ravel())].reshape(lon.shape)
            raster.write(strip, 1, window=Window(0, top, columns, len(strip)))
