"""Sites and clusters as a GeoPackage and a GeoTIFF, in degrees on the body's own sphere."""

from pathlib import Path

from terrasift.audit.record import SUPPORT
from terrasift.ground.outlines.sites import site_outlines
from terrasift.ground.sites.footprints import Squares
from terrasift.inputs.body import Body
from terrasift.novelty.pages.study import Judged
from terrasift.novelty.pages.verdicts import VERDICTS
from terrasift.pages.figures.palette import INK, OUTLINE, cluster_colour
from terrasift.pages.gis.geopackage import GeoPackage
from terrasift.pages.gis.geotiff import raster_grid, write_geotiff
from terrasift.pages.gis.styles import Style, Symbol, raster_style
from terrasift.report.study import ReportedStudy
from terrasift.report.vector_layers import vector_layers

SEE_THROUGH = 0.6
SUPPORTS = [
    Symbol(value, value.capitalize(), dash=dash, width=width)
    for value, dash, width in zip(SUPPORT, ("solid", "dash", "dot"), (0.5, 0.3, 0.15), strict=True)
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
    package.add_styles(_styles(classes))

    grid, drawn = raster_grid(study.features), study.outlined("clusters").polygons
    shapes, labels = drawn.shapes, drawn.labels
    if isinstance(ground := study.footprints, Squares):
        # Places that lie far apart could fall between the pixels.
        shapes, labels = site_outlines(ground.at_least(-2 * grid.transform.e), west), study.labels
    values, colours = grid.burn(shapes, labels), {n: cluster_colour(n) for n in [0, *study.numbers]}
    write_geotiff(raster, values, grid.transform, body.crs(), "cluster", colours, study.synthetic)
    style.write_text(raster_style(classes), "utf-8")


def _styles(clusters: list[Symbol]) -> dict[str, Style]:
    """Fills let the relief through, and what lies over them is only outlined."""

    def outlined(colour: str, dash: str, text: str) -> Style:
        return Style("fill", Symbol(colour=colour, dash=dash, width=0.6), opacity=0, text=text)

    by_cluster = Style("fill", by="cluster", symbols=clusters, opacity=SEE_THROUGH)
    return {
        "clusters": by_cluster,
        "sites": by_cluster,
        "regions": outlined(INK, "solid", ""),
        "region_points": Style("marker", Symbol(colour="#ffffff", width=2), text='"cluster"'),
        "anomalies": outlined(OUTLINE, "solid", "'A' || \"anomaly\""),
        "unusual_places": Style("marker", Symbol(colour=OUTLINE, width=2)),
        "mismatches": outlined("#1446c8", "dash", '"looks_like"'),
        "kinds": outlined("#6a3d9a", "dot", '"unit" || \' \' || "kind"'),
        "contacts": Style("line", Symbol(colour="#808080", width=0.15)),
        "contact_stretches": Style("line", by="support", symbols=SUPPORTS),
    }


def _classes(judged: Judged) -> list[Symbol]:
    labels = {0: "Unlike any cluster"} if 0 in judged.study.labels else {}
    for row in judged.table.sort_values("cluster").itertuples():
        verdict = f": {VERDICTS[row.verdict][0].lower()}" if row.verdict else ""
        labels[row.cluster] = f"Cluster {row.cluster}{verdict}"
    return [Symbol(n, label, cluster_colour(n)) for n, label in labels.items()]
