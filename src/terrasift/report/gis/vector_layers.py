"""The layers of clusters.gpkg."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import shapely

from terrasift.report.figures.palette import cluster_colour
from terrasift.report.gis.outlines import cluster_outlines, contact_outline
from terrasift.report.maps.regions import regions_table
from terrasift.report.study import ReportedStudy
from terrasift.stores.anomaly_tables import anomalies_table, unusual_table
from terrasift.stores.audit_tables import contacts_table, mismatches_table
from terrasift.stores.tables import sites_table

AREAS, LINES, POINTS = "MultiPolygon", "MultiLineString", "Point"


def vector_layers(
    study: ReportedStudy, outlines: np.ndarray, west: float
) -> Iterator[tuple[str, str, pd.DataFrame, Any]]:
    """Each one's name, kind of geometry, table and shapes. ``outlines`` are the sites'."""
    found, ground = study.findings, study.footprints
    assert ground is not None

    def merged(labels: np.ndarray, numbers: Any) -> list[shapely.Geometry]:
        return cluster_outlines(ground, outlines, labels, list(numbers), west)

    def points(table: pd.DataFrame) -> np.ndarray:
        return shapely.points((table["lon"] - west) % 360 + west, table["lat"].astype(float))

    clusters = _clusters(study)
    yield "clusters", AREAS, clusters, merged(study.labels, study.numbers)
    yield "sites", AREAS, _sites(study, clusters), outlines
    if regions := [region for own in study.regions.values() for region in own]:
        table, labels = regions_table(regions, west), np.zeros(len(study.labels), dtype=int)
        for number, region in enumerate(regions, 1):
            labels[region.rows] = number
        yield "regions", AREAS, table, merged(labels, table.index + 1)
        yield "region_points", POINTS, table, points(table)
    if anomalies := found.anomalies:
        table = anomalies_table(anomalies, found.features, found.units, found.same_as_clusters)
        yield "anomalies", AREAS, table, merged(anomalies.labels, table["anomaly"])
        table = unusual_table(anomalies, found.features, found.units)
        yield "unusual_places", POINTS, table, points(table)
    if audit := study.audit:
        table = mismatches_table(audit, found.features, found.units)
        yield "mismatches", AREAS, table, merged(audit.areas, table["mismatch"])
        lines = [contact_outline(contact.trace, west) for contact in audit.contacts]
        yield "contacts", LINES, contacts_table(audit, found.units), lines


def _clusters(study: ReportedStudy) -> pd.DataFrame:
    table = study.table.sort_values("cluster").reset_index(drop=True)
    return table.assign(
        colour=table["cluster"].map(cluster_colour),
        area_km2=table["sites"] * (study.site_km2 or np.nan),
        description=table["cluster"].map(study.descriptions),
    )


def _sites(study: ReportedStudy, clusters: pd.DataFrame) -> pd.DataFrame:
    found = study.findings
    table = sites_table(found.features, found.units, found.clusters, found.anomalies, found.audit)
    return table.assign(
        verdict=np.array([*clusters["verdict"], ""], dtype=object)[study.ranks],
        colour=table["cluster"].map(cluster_colour),
        **found.features.values,
    )
