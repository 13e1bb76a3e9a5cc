"""The layers of clusters.gpkg."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import shapely

from terrasift.audit.record import Audit
from terrasift.audit.tables import contacts_table, mismatches_table, stretches_table
from terrasift.ground.outlines.longitudes import framed
from terrasift.ground.outlines.record import PARTS_PER_UNIT, Outlined, part_labels
from terrasift.ground.outlines.sites import site_outlines
from terrasift.novelty.anomalies.tables import anomalies_table, unusual_table
from terrasift.novelty.pages.study import Judged
from terrasift.pages.figures.palette import cluster_colour
from terrasift.pages.maps.regions import regions_table
from terrasift.pages.study import ShownStudy
from terrasift.report.study import ReportedStudy
from terrasift.report.tables import sites_table

AREAS, LINES, POINTS = "MultiPolygon", "MultiLineString", "Point"


def vector_layers(reported: ReportedStudy) -> Iterator[tuple[str, str, pd.DataFrame, Any]]:
    """Each one's name, kind of geometry, table and shapes."""
    found, study = reported.findings, reported.study
    ground, outlines = study.footprints, study.outlines
    assert ground is not None and outlines is not None

    def measured(outlined: Outlined, table: pd.DataFrame, labels: str) -> tuple[pd.DataFrame, Any]:
        return outlined.with_areas(table, labels), outlined.polygons.of_each(table[labels])

    def points(table: pd.DataFrame) -> np.ndarray:
        return shapely.points(table[["lon", "lat"]].to_numpy(float))

    clusters = _clusters(reported.judged)
    yield "clusters", AREAS, *measured(outlines.clusters, clusters, "cluster")
    yield "sites", AREAS, _sites(reported, clusters), site_outlines(ground, found.features.dem.west)
    if regions := [region for own in study.regions.values() for region in own]:
        table = regions_table(regions)
        yield "regions", AREAS, table, outlines.regions.polygons.of_each(table.index)
        yield "region_points", POINTS, table, points(table)
    if anomalies := found.anomalies:
        same_as = reported.judged.same_as_clusters
        table = anomalies_table(anomalies, outlines.anomalies, found.features, found.units, same_as)
        yield "anomalies", AREAS, table, outlines.anomalies.polygons.of_each(table["anomaly"])
        table = unusual_table(anomalies, found.features, found.units)
        yield "unusual_places", POINTS, table, points(table)
    if audit := reported.audit:
        table = mismatches_table(audit, outlines.mismatches, found.units)
        yield "mismatches", AREAS, table, outlines.mismatches.polygons.of_each(table["mismatch"])
        table, shapes = measured(outlines.parts, _kinds(study, audit), "part")
        yield "kinds", AREAS, table.drop(columns="part"), shapes
        west, traces = found.features.dem.west, (contact.trace for contact in audit.contacts)
        lines = [shapely.linestrings(trace.points, indices=trace.lines) for trace in traces]
        whole = [shapely.line_merge(shapely.multilinestrings(framed(each, west))) for each in lines]
        yield "contacts", LINES, contacts_table(audit, found.units), whole
        yield "contact_stretches", LINES, stretches_table(audit, found.units), [*chain(*lines)]


def _kinds(study: ShownStudy, audit: Audit) -> pd.DataFrame:
    """A row for each kind of terrain in the units that have several."""
    codes, kind = study.codes, audit.kinds.kind
    is_split = np.isin(codes, codes[kind > 1]) & (kind > 0)
    part, sites = np.unique(part_labels(codes, kind)[is_split], return_counts=True)
    code, kind = np.divmod(part, PARTS_PER_UNIT)
    unit = study.mapped.symbols(code)
    return pd.DataFrame({"unit": unit, "kind": kind, "sites": sites, "part": part})


def _clusters(judged: Judged) -> pd.DataFrame:
    table = judged.table.sort_values("cluster").reset_index(drop=True)
    return table.assign(
        colour=table["cluster"].map(cluster_colour),
        description=table["cluster"].map(judged.study.descriptions),
    )


def _sites(reported: ReportedStudy, clusters: pd.DataFrame) -> pd.DataFrame:
    found, study = reported.findings, reported.study
    table = sites_table(found.features, found.units, found.clusters, found.anomalies, found.audit)
    return table.assign(
        verdict=np.array([*clusters["verdict"], ""], dtype=object)[study.ranks],
        colour=table["cluster"].map(cluster_colour),
        **found.features.values,
    )
