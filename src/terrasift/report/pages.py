"""Writing the report: the overview, and a page for each cluster."""

import operator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from terrasift.findings import Findings
from terrasift.inputs.names import Names, read_names
from terrasift.parallel import run_tasks
from terrasift.report.atlas import Atlas
from terrasift.report.charts import fisher_panels
from terrasift.report.descriptions import describe
from terrasift.report.dossier import dossier
from terrasift.report.examples import crossed_rows, gallery_of
from terrasift.report.folder import Folder
from terrasift.report.footprints import Cells
from terrasift.report.layers import survey
from terrasift.report.overview import overview
from terrasift.report.portraits import Ground, read_ground
from terrasift.report.record import sources_of
from terrasift.report.regions import Region, largest_regions
from terrasift.report.subject import Subject
from terrasift.report.views import views_of
from terrasift.report.wording import VERDICTS, verdict_sentence
from terrasift.results import clear_report
from terrasift.sites.plan import Plan
from terrasift.store import write_csv

SMALLEST_MARK_PIXELS = 12


def write_report(findings: Findings, plan: Plan | None, index: Path, cores: int = 1) -> None:
    """Write the overview to ``index``, and the other pages and the figures beside it.

    ``plan`` gives the DEM, and is None for a table.
    """
    subject = Subject(findings)
    folder, names = Folder(index.parent, subject.synthetic), _names(subject, plan)
    clear_report(folder.path)
    folder.add_static("report.css")
    regions: dict[int, list[Region]] = {}
    if isinstance(subject.footprints, Cells):
        regions = largest_regions(subject.footprints, subject.labels, names)
        rows = [asdict(region) for found in regions.values() for region in found]
        write_csv(
            pd.DataFrame(rows, columns=list(Region.__annotations__)), folder.file("regions.csv")
        )
    galleries = {n: gallery_of(subject, n) for n in subject.numbers}
    crossed = crossed_rows(subject) if plan else []
    groups = [*crossed, *(gallery.own + gallery.other for gallery in galleries.values())]
    shown = sorted({row for group in groups for row in group})
    atlas, grounds = _read_maps(subject, plan, folder, regions, shown, cores)
    clusters = [_summary(subject, row, regions) for row in subject.table.itertuples()]
    shared = {
        "subject": subject,
        "say": subject.say,
        "clusters": clusters,
        "atlas": atlas,
        "sources": sources_of(subject),
        "version": findings.record["versions"]["terrasift"],
    }
    fisher = fisher_panels(subject)
    for cluster in clusters:
        number = cluster["number"]
        about = dossier(
            subject, folder, cluster["row"], galleries[number], grounds, fisher.get(number), names
        )
        about["map_figures"] = [atlas.write_cluster(number)] if atlas else []
        folder.add_page(f"cluster-{number}.html", "cluster.html", c=cluster, **shared, **about)
    about = overview(subject, folder, crossed, grounds)
    about["map_figures"] = atlas.write_shared() if atlas else []
    folder.add_page(index.name, "index.html", **shared, **about)


def _names(subject: Subject, plan: Plan | None) -> Names | None:
    if not (plan and subject.settings["names"]):
        return None
    body = plan.layout.body
    return read_names(Path(subject.settings["names"]), body.name if body.iau_code else "")


def _read_maps(
    subject: Subject,
    plan: Plan | None,
    folder: Folder,
    regions: dict[int, list[Region]],
    shown: list[int],
    cores: int,
) -> tuple[Atlas | None, dict[int, Ground]]:
    """All that reads the DEM or the geologic map: each view, and the sites in ``shown``."""
    if not (ground := subject.footprints):
        return None, {}
    views, settings = views_of(ground.lon, ground.lat, ground.size_deg), subject.settings
    drawn = ground.at_least(SMALLEST_MARK_PIXELS * float(np.degrees(views[0].pixel)))
    geology = None
    if plan and settings["geology"]["path"]:
        from terrasift.inputs.geology import open_map

        geology = open_map(**settings["geology"])
    tasks: list[tuple] = [(survey, v, drawn, plan.tiles if plan else [], geology) for v in views]
    if plan:
        places = ground.lon[shown], ground.lat[shown]
        tasks.append((read_ground, plan.tiles, plan.layout, settings["mask"], *places))
    found: list[Any] = run_tasks(operator.call, tasks, cores if plan else 1)
    grounds = dict(zip(shown, found.pop(), strict=True)) if plan else {}
    return Atlas(subject, folder, drawn, found, regions), grounds


def _summary(subject: Subject, row: Any, regions: dict[int, list[Region]]) -> dict[str, Any]:
    """What both the overview and the cluster's own page say of a row of novelty.csv."""
    clusters, inside = subject.findings.clusters, subject.labels == row.cluster
    return {
        "number": row.cluster,
        "row": row,
        "verdict": VERDICTS[row.verdict][0],
        "sentence": verdict_sentence(subject, row),
        "description": describe(subject.findings.features, inside, subject.is_table),
        "share": inside.mean(),
        "area_km2": subject.site_km2 and row.sites * subject.site_km2,
        "regions": regions.get(row.cluster, []),
        "given": str(clusters["given"].values[row.cluster - 1]) if "given" in clusters else "",
    }
