"""Writing the report: its map, the overview, and a page for each cluster, anomaly and unit."""

import operator
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from terrasift.audit.pages.audit import shown_mismatches, unit_rows, write_audit_page
from terrasift.audit.pages.map_layers import audit_layers
from terrasift.audit.pages.unit import unit_galleries, write_unit_page
from terrasift.ground.sites.plan import Plan
from terrasift.inputs.rasters.dem import Tile
from terrasift.novelty.pages.anomaly import shown_anomalies, write_anomaly_page
from terrasift.novelty.pages.cluster import shown_clusters, write_cluster_page
from terrasift.novelty.pages.fisher_charts import fisher_panels
from terrasift.pages.figures.site_pictures import Ground, exaggeration_for, read_ground
from terrasift.pages.figures.typical_sites import crossed_rows, gallery_of
from terrasift.pages.folder import Folder
from terrasift.pages.maps.flaw_layers import flaw_layers
from terrasift.pages.maps.ground_map import GroundMap
from terrasift.pages.maps.map_layer import MapLayer
from terrasift.pages.maps.printed import PrintedMaps
from terrasift.pages.maps.regions import regions_table
from terrasift.pages.maps.shapes import painted
from terrasift.pages.maps.views import views_of
from terrasift.report import study_layers
from terrasift.report.evidence import write_evidence
from terrasift.report.findings import Findings
from terrasift.report.options import ReportOptions
from terrasift.report.overview import region_of, write_overview
from terrasift.report.places import pictured_places, write_places_page
from terrasift.report.record import sources_of
from terrasift.report.report import Report
from terrasift.report.study import ReportedStudy
from terrasift.runtime.workers import run_tasks

if TYPE_CHECKING:
    from terrasift.inputs.maps.geology import GeologicMap


def write_report(
    findings: Findings, options: ReportOptions, plan: Plan | None, index: Path, cores: int = 1
) -> None:
    """Write the overview to ``index``, and the other pages and the figures beside it.

    ``plan`` gives the DEM, and is None for a table.
    """
    study, cores = ReportedStudy(findings, options), cores if plan else 1
    folder, tiles = Folder(index.parent, study.synthetic), plan.tiles if plan else []
    folder.add_static()
    clusters, anomalies = shown_clusters(study), shown_anomalies(study)
    galleries, of_units = {n: gallery_of(study, n) for n in study.numbers}, unit_galleries(study)
    crossed, places = crossed_rows(study) if plan else [], pictured_places(study)
    groups = [*crossed, places, *(each.own + each.other for each in galleries.values())]
    groups += [rows for each in anomalies for rows in each.typical]
    groups += [rows for each in of_units.values() for rows in each]
    shared = {
        "study": study,
        "say": study.words.fill,
        "words": study.words,
        "title": region_of(study),
        "clusters": clusters,
        "anomalies": anomalies,
        "mismatches": shown_mismatches(study),
        "sources": sources_of(study, tiles),
        "version": findings.record["versions"]["terrasift"],
        "has_map": study.footprints is not None,
    }
    tasks: list[tuple] = []
    views, grounds = [], _grounds(study, plan, sorted({r for rows in groups for r in rows}), cores)
    if ground := study.footprints:
        # The map takes about as long as all the pages, so it is begun first.
        views = views_of(ground.lon, ground.lat, ground.size_deg)
        tasks = [(_write_map, study, folder, tiles, [each.description for each in anomalies])]
    if study.regions:
        folder.add_table(
            "regions", regions_table([r for own in study.regions.values() for r in own])
        )
    stretch = exaggeration_for(grounds.values())
    report, fisher = (
        Report(study, folder, tiles, grounds, stretch, views, shared),
        fisher_panels(study),
    )
    typical = [row for each in clusters for row in galleries[each.number].own[:1]]
    tasks += [(write_evidence, report, crossed), (write_overview, report, index.name, typical)]
    tasks += [(write_audit_page, report)] * bool(study.audit)
    tasks += [(write_places_page, report)] * bool(places)
    tasks += [
        (write_cluster_page, report, c, galleries[c.number], fisher.get(c.number)) for c in clusters
    ]
    tasks += [(write_anomaly_page, report, each) for each in anomalies]
    rows = unit_rows(study) if of_units else {}
    tasks += [(write_unit_page, report, code, rows[code], own) for code, own in of_units.items()]
    run_tasks(operator.call, tasks, cores)


def _write_map(
    study: ReportedStudy, folder: Folder, tiles: list[Tile], anomalies: list[str]
) -> None:
    geology, megapixels = _geology(study) if tiles else None, study.options.relief_megapixels
    ground_map = GroundMap.of(folder, study.features, tiles, geology, megapixels, 1)
    _print_maps(study, ground_map, _write_layers(study, ground_map, anomalies))


def _geology(study: ReportedStudy) -> "GeologicMap | None":
    if not study.options.units.geology.path:
        return None
    from terrasift.inputs.maps.geology import open_map

    return open_map(**asdict(study.options.units.geology))


def _grounds(
    study: ReportedStudy, plan: Plan | None, rows: list[int], cores: int
) -> dict[int, Ground]:
    if not (plan and (places := study.footprints)):
        return {}
    shared, parts = (
        (plan.tiles, plan.layout, study.options.features.mask),
        np.array_split(np.array(rows, int), 4),
    )
    tasks = [(*shared, places.lon[p], places.lat[p], study.options.drainage) for p in parts]
    found = run_tasks(read_ground, tasks, cores)
    return dict(zip(rows, (ground for part in found for ground in part), strict=True))


def _write_layers(
    study: ReportedStudy, ground_map: GroundMap, anomalies: list[str]
) -> dict[str, MapLayer]:
    files = ground_map.files
    layers = [
        study_layers.cluster_layer(study, ground_map),
        *study_layers.anomaly_layers(study, ground_map, anomalies),
        *flaw_layers(study.features, ground_map),
        *study_layers.unit_layers(study, files, ground_map.backdrops),
        *audit_layers(study, ground_map),
        *study_layers.feature_layers(study.features, files),
    ]
    likeness = study_layers.likeness_layer(study.findings, files)
    ground_map.finish(layers, study.names, likeness)
    return {layer.id: layer for layer in layers}


def _print_maps(study: ReportedStudy, ground_map: GroundMap, layers: dict[str, MapLayer]) -> None:
    backdrops = ground_map.backdrops
    printed = PrintedMaps(ground_map.files.folder, backdrops, study.radius_km)

    def drawn(name: str) -> list[np.ndarray]:
        if not study.site_km2:
            return [each.by_site(study.outlined_labels(name)) for each in backdrops]
        found = getattr(study.outlines, name).polygons
        return [painted(each.view, found.shapes, found.labels) for each in backdrops]

    clusters, codes = layers["clusters"], drawn("clusters")
    printed.write("clusters", clusters, codes)
    for n in study.numbers:
        pins = tuple(pin for pin in clusters.pins if pin.value == n)
        own = replace(clusters, title=f"Cluster {n}", pins=pins)
        printed.write(f"cluster-{n}", own, codes, n)
    if "units" in layers:
        units = [b.by_site(study.codes) if b.units is None else b.units for b in backdrops]
        printed.write("units", layers["units"], units)
    if "anomalies" in layers:
        printed.write("anomalies", layers["anomalies"], drawn("anomalies"))
