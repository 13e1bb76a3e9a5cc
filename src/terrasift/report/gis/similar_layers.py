"""similar.gpkg: every site with its rank, and the best regions."""

from pathlib import Path

import numpy as np

from terrasift.report.gis.geopackage import write_layer
from terrasift.report.gis.outlines import cluster_outlines, site_outlines, western_edge
from terrasift.stores.saved_ground import body_of_study
from terrasift.stores.similar import Similar


def write_similar_layers(found: Similar, path: Path) -> None:
    """In the longitudes of the study's own GeoPackage."""
    ground, table = found.searched.features.footprints(), found.table
    assert ground is not None
    west, about = (
        western_edge(ground),
        (body_of_study(found.searched), found.searched.features.synthetic),
    )
    outlines = site_outlines(ground, west)
    write_layer(path, "sites", "MultiPolygon", table, outlines, *about)
    best = table.iloc[[rows[0] for rows in found.regions]].assign(sites=[*map(len, found.regions)])
    shapes = cluster_outlines(ground, outlines, np.array(table["region"]), [*best["region"]], west)
    best = best[["region", "sites", "lon", "lat", "score", "rank"]]
    write_layer(path, "regions", "MultiPolygon", best, shapes, *about)
