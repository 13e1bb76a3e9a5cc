"""similar.gpkg: every site with its rank, and the best regions."""

from pathlib import Path

import shapely

from terrasift.ground.outlines.sites import site_outlines
from terrasift.report.gis.geopackage import GeoPackage
from terrasift.stores.saved_ground import body_of_study
from terrasift.stores.similar import Similar


def write_similar_layers(found: Similar, path: Path) -> None:
    """In the longitudes of the study's own GeoPackage."""
    features, table = found.searched.features, found.table
    ground, west = features.footprints(), features.dem.west
    assert ground is not None
    package = GeoPackage(path, body_of_study(found.searched).crs(), west, features.synthetic)
    outlines = site_outlines(ground, west)
    package.add("sites", "MultiPolygon", table, outlines)
    best = table.iloc[[rows[0] for rows in found.regions]].assign(sites=[*map(len, found.regions)])
    shapes = [shapely.union_all(outlines[rows]) for rows in found.regions]
    best = best[["region", "sites", "lon", "lat", "score", "rank"]]
    package.add("regions", "MultiPolygon", best, shapes)
