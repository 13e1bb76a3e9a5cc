"""Sites and clusters as a GeoPackage and a GeoTIFF, in degrees on the body's own sphere."""

from pathlib import Path

from terrasift.audit.record import SUPPORT
from terrasift.ground.outlines.sites import site_outlines
from terrasift.ground.sites.footprints import Squares
from terrasift.inputs.body import Body
from terrasift.novelty.pages.study import Judged
from terrasift.novelty.pages.verdicts import VERDICTS
from terrasift.pages.figures.palette import cluster_colour
from terrasift.pages.folder import qgis_style
from terrasift.pages.gis.geopackage import GeoPackage
from terrasift.pages.gis.geotiff import raster_grid, write_geotiff
from terrasift.report.study import ReportedStudy
from terrasift.report.vector_layers import vector_layers

STRETCH_STYLES = [
    {"value": value, "label": value.capitalize(), "style": style, "width": width}
    for value, style, width in zip(SUPPORT, ("solid", "dash", "dot"), (0.5, 0.3, 0.15), strict=True)
]


def write_gis(
    reported: ReportedStudy, body: Body, vectors: Path, raster: Path, style: Path
) -> None:
    """Write the GeoPackage, which holds its own QGIS styles, and the GeoTIFF with its style."""
    study = reported.study
    west, classes = study.features.dem.west, _classes(reported.judged)
    package = GeoPackage(path=vectors, crs=body.crs(), west=west, synthetic=study.synthetic)
    for layer in vector_layers(reported):
        package.add(*layer)
    by_cluster = qgis_style("polygons.qml", classes, "cluster")
    styles = {"clusters": by_cluster, "sites": by_cluster}
    if reported.audit:
        styles["contact_stretches"] = qgis_style("lines.qml", STRETCH_STYLES, "support")
    package.add_styles(styles)

    grid, drawn = raster_grid(study.features), study.outlined("clusters").polygons
    shapes, labels = drawn.shapes, drawn.labels
    if isinstance(ground := study.footprints, Squares):
        # Places that lie far apart could fall between the pixels.
        shapes, labels = site_outlines(ground.at_least(-2 * grid.transform.e), west), study.labels
    values, colours = grid.burn(shapes, labels), {n: cluster_colour(n) for n in [0, *study.numbers]}
    write_geotiff(raster, values, grid.transform, body.crs(), "cluster", colours, study.synthetic)
    style.write_text(qgis_style("raster.qml", classes), "utf-8")


def _classes(judged: Judged) -> list[dict[str, object]]:
    labels = {0: "Unlike any cluster"} if 0 in judged.study.labels else {}
    for row in judged.table.sort_values("cluster").itertuples():
        verdict = f": {VERDICTS[row.verdict][0].lower()}" if row.verdict else ""
        labels[row.cluster] = f"Cluster {row.cluster}{verdict}"
    return [
        {"value": n, "label": label, "colour": cluster_colour(n)} for n, label in labels.items()
    ]
