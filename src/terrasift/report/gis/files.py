"""Sites and clusters as a GeoPackage and a GeoTIFF, in degrees on the body's own sphere."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyogrio
import rasterio
import shapely
from rasterio.windows import Window

from terrasift.ground.sites.footprints import Cells
from terrasift.inputs.body import Body
from terrasift.inputs.rasters.dem import SYNTHETIC_TAG
from terrasift.report.figures.palette import channels, cluster_colour
from terrasift.report.folder import SYNTHETIC, qgis_style
from terrasift.report.gis.geopackage import write_layer
from terrasift.report.gis.outlines import site_outlines, western_edge
from terrasift.report.gis.vector_layers import vector_layers
from terrasift.report.study import ReportedStudy
from terrasift.report.text.verdicts import VERDICTS

NODATA = 255
PIXELS_PER_SITE, PIXELS_ACROSS, BLOCK = 6, (2048, 8192), 256


def write_gis(study: ReportedStudy, body: Body, vectors: Path, raster: Path, style: Path) -> None:
    """Write the GeoPackage, which holds its own QGIS styles, and the GeoTIFF with its style."""
    assert study.footprints is not None
    west = western_edge(study.footprints)
    outlines = site_outlines(study.footprints, west)
    classes = _classes(study)
    _write_vectors(study, body, outlines, west, classes, vectors)
    _write_raster(study, body, shapely.total_bounds(outlines), raster)
    style.write_text(qgis_style("raster.qml", classes), "utf-8")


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
    for layer in vector_layers(study, outlines, west):
        write_layer(path, *layer, body, study.synthetic)
    styles = {
        "f_table_catalog": "",
        "f_table_schema": "",
        "f_table_name": ["clusters", "sites"],
        "f_geometry_column": "geom",
        "styleName": "terrasift",
        "styleQML": qgis_style("polygons.qml", classes),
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
