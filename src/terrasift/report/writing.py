"""Writing the report: every subject's chapter, the map that they share, and the overview."""

import operator
from functools import partial
from pathlib import Path

from terrasift.audit.pages.chapter import audit_chapter
from terrasift.ground.sites.plan import Plan
from terrasift.novelty.pages.chapter import novelty_chapter
from terrasift.pages.downloads import left_behind
from terrasift.pages.folder import Folder
from terrasift.pages.maps.feature_layers import feature_layers
from terrasift.pages.maps.ground_map import GroundMap
from terrasift.pages.maps.regions import regions_table
from terrasift.pages.maps.relief import copy_relief, relief_in
from terrasift.pages.maps.views import views_of
from terrasift.pages.report import Chapter, Report
from terrasift.pages.site_album import SiteAlbum
from terrasift.report.evidence import evidence_chapter
from terrasift.report.findings import Findings
from terrasift.report.ground import ground_chapter
from terrasift.report.options import ReportOptions
from terrasift.report.overview import region_of, write_overview
from terrasift.report.record import sources_of
from terrasift.report.study import ReportedStudy
from terrasift.runtime.workers import run_tasks
from terrasift.search.similar.map_layer import likeness_layer


def chapters_of(reported: ReportedStudy) -> list[Chapter]:
    """One for each subject, in the order of their layers on the map."""
    return [
        novelty_chapter(reported.judged),
        ground_chapter(reported.study, reported.options.units),
        audit_chapter(reported.study, reported.audit, reported.judged.level),
        _ages_chapter(reported),
        evidence_chapter(reported),
    ]


def _ages_chapter(reported: ReportedStudy) -> Chapter:
    if reported.findings.ages is None:
        return Chapter(shared={"ages": None})
    from terrasift.ages.pages.chapter import ages_chapter

    return ages_chapter(reported.study, reported.findings.ages)


def write_report(
    findings: Findings,
    options: ReportOptions,
    plan: Plan | None,
    index: Path,
    cores: int = 1,
    relief: Path | None = None,
    images: Path | None = None,
) -> None:
    """Write the overview to ``index``, and the other pages and the figures beside it.

    ``plan`` gives the DEM, and is None for a table. ``relief`` is the folder of ``draw_relief``, if
    that has been run, and ``images`` that of ``draw_images``.
    """
    reported = ReportedStudy(findings, options)
    cores = cores if plan else 1
    report = _begin(reported, plan, Folder(index.parent, findings.features.synthetic), cores)
    # The map is the longest task, so it is begun first.
    tasks = [partial(_write_map, reported, relief, images)] if report.views else []
    tasks.append(partial(write_overview, reported.judged, index.name))
    pages = [page for chapter in report.chapters for page in chapter.pages]
    run_tasks(operator.call, [(task, report) for task in (*tasks, *pages)], cores)


def _begin(reported: ReportedStudy, plan: Plan | None, folder: Folder, cores: int) -> Report:
    """Gather what the pages share."""
    study, findings, options = reported.study, reported.findings, reported.options
    tiles = plan.tiles if plan else []
    folder.add_static()
    if regions := [region for own in study.regions.values() for region in own]:
        folder.add_table("regions", regions_table(regions))
    chapters = chapters_of(reported)
    pictured = (row for chapter in chapters for row in chapter.pictured)
    images = []
    if plan and options.images:
        from terrasift.inputs.images import open_images

        images = open_images(options.images, plan.layout.body)
    mask = options.features.mask
    album = SiteAlbum.read(study, plan, pictured, mask, options.drainage, images, cores)
    ground = study.footprints
    views = views_of(ground.lon, ground.lat, ground.size_deg) if ground else []
    shared = {
        "study": study,
        "options": options,
        "say": study.words.fill,
        "words": study.words,
        "title": region_of(study, views),
        "alarms": findings.alarms,
        "sources": sources_of(reported, tiles),
        "version": findings.record["versions"]["terrasift"],
        "has_map": bool(views),
        "has_images": bool(images),
        "left_behind": left_behind(len(study.features)),
    }
    for chapter in chapters:
        shared |= chapter.shared
    return Report(study, folder, tiles, album, views, chapters, shared)


def _write_map(
    reported: ReportedStudy, drawn: Path | None, images: Path | None, report: Report
) -> None:
    findings, folder, features = reported.findings, report.folder, report.study.features
    if drawn:
        relief = copy_relief(drawn, folder)
    else:
        relief = relief_in(folder, features, report.tiles, reported.options.relief_megapixels)
    ground_map = GroundMap.of(folder, features, relief, images)
    layers = []
    for chapter in report.chapters:
        layers += chapter.layers(ground_map) if chapter.layers else []
    layers += feature_layers(features, ground_map.files)
    # A table has no search, so its rows are compared as they were clustered.
    axes = findings.likeness.z if findings.likeness else findings.space.persistent
    ground_map.finish(layers, report.study.names, likeness_layer(axes, ground_map.files))
