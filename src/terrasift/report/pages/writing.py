"""Writing the report: the overview, and a page for each cluster and anomaly."""

import operator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from terrasift.report.figures.charts import fisher_panels
from terrasift.report.figures.site_pictures import Ground, read_ground
from terrasift.report.figures.typical_sites import crossed_rows, gallery_of
from terrasift.report.folder import Folder
from terrasift.report.maps.backdrop import read_backdrop
from terrasift.report.maps.regions import Region, largest_regions
from terrasift.report.maps.views import views_of
from terrasift.report.maps.writer import MapWriter
from terrasift.report.pages.anomaly import anomaly_page, shown_anomalies
from terrasift.report.pages.cluster import cluster_page
from terrasift.report.pages.overview import overview
from terrasift.report.pages.record import sources_of
from terrasift.report.study import ReportedStudy
from terrasift.report.text.descriptions import describe
from terrasift.report.text.verdicts import VERDICTS, verdict_sentence
from terrasift.runtime.workers import run_tasks
from terrasift.sites.footprints import Cells
from terrasift.sites.plan import Plan
from terrasift.stages.named_places import names_for
from terrasift.stages.options import ReportOptions
from terrasift.stores.findings import Findings
from terrasift.stores.text_files import write_csv

if TYPE_CHECKING:
    from terrasift.inputs.maps.geology import GeologicMap

SMALLEST_MARK_PIXELS = 12


def write_report(
    findings: Findings, options: ReportOptions, plan: Plan | None, index: Path, cores: int = 1
) -> None:
    """Write the overview to ``index``, and the other pages and the figures beside it.

    ``plan`` gives the DEM, and is None for a table.
    """
    study = ReportedStudy(findings, options)
    folder, names = (
        Folder(index.parent, study.synthetic),
        names_for(study.features, options.names if plan else None),
    )
    folder.add_static("report.css")
    regions: dict[int, list[Region]] = {}
    if isinstance(study.footprints, Cells):
        regions = largest_regions(study.footprints, study.features.neighbours, study.labels, names)
        rows = [asdict(region) for found in regions.values() for region in found]
        write_csv(
            pd.DataFrame(rows, columns=list(Region.__annotations__)), folder.file("regions.csv")
        )
    galleries = {n: gallery_of(study, n) for n in study.numbers}
    crossed = crossed_rows(study) if plan else []
    groups = [*crossed, *(gallery.own + gallery.other for gallery in galleries.values())]
    anomalies = shown_anomalies(study)
    groups += [group for anomaly in anomalies for group in anomaly.typical]
    shown = sorted({row for group in groups for row in group})
    geology = _geology(study) if plan else None
    maps, grounds = _read_maps(study, plan, geology, folder, regions, shown, cores)
    clusters = [_summary(study, row, regions) for row in study.table.itertuples()]
    shared = {
        "study": study,
        "say": study.words.fill,
        "words": study.words,
        "clusters": clusters,
        "anomalies": anomalies,
        "maps": maps,
        "sources": sources_of(study),
        "version": findings.record["versions"]["terrasift"],
    }
    fisher = fisher_panels(study)
    for cluster in clusters:
        number = cluster["number"]
        about = cluster_page(
            study, folder, cluster["row"], galleries[number], grounds, fisher.get(number), names
        )
        about["map_figures"] = [maps.write_cluster(number)] if maps else []
        folder.add_page(f"cluster-{number}.html", "cluster.html", c=cluster, **shared, **about)
    for anomaly in anomalies:
        assert plan is not None and study.footprints is not None
        backdrop = read_backdrop(anomaly.view, study.footprints, plan.tiles, geology)
        about = anomaly_page(study, folder, anomaly, backdrop, grounds)
        folder.add_page(
            f"anomaly-{anomaly.number}.html", "anomaly.html", a=anomaly, **shared, **about
        )
    about = overview(study, folder, crossed, grounds)
    about["map_figures"] = maps.write_shared() if maps else []
    folder.add_page(index.name, "index.html", **shared, **about)


def _geology(study: ReportedStudy) -> "GeologicMap | None":
    if not study.options.units.geology.path:
        return None
    from terrasift.inputs.maps.geology import open_map

    return open_map(**asdict(study.options.units.geology))


def _read_maps(
    study: ReportedStudy,
    plan: Plan | None,
    geology: "GeologicMap | None",
    folder: Folder,
    regions: dict[int, list[Region]],
    shown: list[int],
    cores: int,
) -> tuple[MapWriter | None, dict[int, Ground]]:
    """All that reads the DEM or the geologic map: each view, and the sites in ``shown``."""
    if not (ground := study.footprints):
        return None, {}
    views, options = views_of(ground.lon, ground.lat, ground.size_deg), study.options
    drawn = ground.at_least(SMALLEST_MARK_PIXELS * float(np.degrees(views[0].pixel)))
    tasks: list[tuple] = [
        (read_backdrop, v, drawn, plan.tiles if plan else [], geology) for v in views
    ]
    if plan:
        places = ground.lon[shown], ground.lat[shown]
        tasks.append((read_ground, plan.tiles, plan.layout, options.features.mask, *places))
    found: list[Any] = run_tasks(operator.call, tasks, cores if plan else 1)
    grounds = dict(zip(shown, found.pop(), strict=True)) if plan else {}
    return MapWriter(study, folder, drawn, found, regions), grounds


def _summary(study: ReportedStudy, row: Any, regions: dict[int, list[Region]]) -> dict[str, Any]:
    """What both the overview and the cluster's own page say of a row of novelty.csv."""
    clusters, inside = study.findings.clusters, study.labels == row.cluster
    return {
        "number": row.cluster,
        "row": row,
        "verdict": VERDICTS[row.verdict][0],
        "sentence": verdict_sentence(study, row),
        "description": describe(study.findings.features, inside),
        "share": inside.mean(),
        "area_km2": study.site_km2 and row.sites * study.site_km2,
        "regions": regions.get(row.cluster, []),
        "given": "" if clusters.given is None else str(clusters.given[row.cluster - 1]),
    }
