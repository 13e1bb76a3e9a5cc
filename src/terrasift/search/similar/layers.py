"""similar.gpkg: every site with its rank, the regions, and what the search was given."""

from pathlib import Path

import numpy as np
import pandas as pd

from terrasift.ground.outlines.sites import site_outlines
from terrasift.pages.gis.geopackage import GeoPackage
from terrasift.search.similar.record import GIVEN_REGIONS, REGIONS, Example, Similar
from terrasift.study.saved_ground import body_of_study


def write_similar_layers(found: Similar, path: Path) -> None:
    """In the longitudes of the study's own GeoPackage."""
    features, regions = found.searched.features, found.regions
    west = features.dem.west
    package = GeoPackage(path, body_of_study(found.searched).crs(), west, features.synthetic)
    package.add(
        "sites", "MultiPolygon", found.table, site_outlines(found.searched.parcels.sites, west)
    )
    package.add(REGIONS, "MultiPolygon", regions, found.outlines.of_each(regions["region"]))
    if given := [each for each in (*found.like, *found.unlike) if each.region]:
        numbers = pd.DataFrame({"region": [each.region for each in given]})
        shapes = [_outlines(found, [each])[0] for each in given]
        package.add(GIVEN_REGIONS, "MultiPolygon", numbers, shapes)
    if found.searched is found.source:
        titles = pd.DataFrame({"example": [each.title for each in found.like]})
        package.add("examples", "MultiPolygon", titles, _outlines(found, found.like))


def _outlines(found: Similar, examples: list[Example]) -> list:
    """Ground that two of them share goes to the smaller."""
    labels = np.full(len(found.scores), -1)
    for i in np.argsort([-len(each.rows) for each in examples], kind="stable"):
        labels[examples[i].rows] = i
    return found.polygons(labels).of_each(range(len(examples)))
