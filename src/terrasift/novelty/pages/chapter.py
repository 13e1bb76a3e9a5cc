"""What the verdicts and the anomalies give to a report."""

from functools import partial

from markupsafe import Markup

from terrasift.novelty.anomalies.likeness import RESEMBLES_WITHIN
from terrasift.novelty.artefacts import SHORT_WARNINGS, WARNINGS
from terrasift.novelty.pages.anomaly import ShownAnomaly, shown_anomalies, write_anomaly_page
from terrasift.novelty.pages.cluster import shown_clusters, write_cluster_page
from terrasift.novelty.pages.fisher_charts import fisher_panels
from terrasift.novelty.pages.galleries import gallery_of
from terrasift.novelty.pages.map_layers import novelty_layers
from terrasift.novelty.pages.study import Judged
from terrasift.novelty.pages.verdicts import main_findings
from terrasift.pages.report import Chapter, Report, Topic


def novelty_chapter(judged: Judged) -> Chapter:
    """A page for each cluster and each anomaly, and their layers."""
    clusters, anomalies = shown_clusters(judged), shown_anomalies(judged)
    galleries = {number: gallery_of(judged, number) for number in judged.study.numbers}
    fisher = fisher_panels(judged)
    pages = [
        partial(write_cluster_page, judged, each, galleries[each.number], fisher.get(each.number))
        for each in clusters
    ]
    pages += [partial(write_anomaly_page, judged, each) for each in anomalies]
    pictured = [row for each in galleries.values() for row in each.own + each.other]
    pictured += [row for each in anomalies for rows in each.typical for row in rows]
    return Chapter(
        shared={
            "judged": judged,
            "level": judged.level,
            "clusters": clusters,
            "galleries": galleries,
            "anomalies": anomalies,
            "findings": main_findings(judged),
            "warnings": WARNINGS,
            "short_warnings": SHORT_WARNINGS,
            "resembles_within": RESEMBLES_WITHIN,
        },
        pages=pages,
        pictured=pictured,
        layers=partial(novelty_layers, judged, [each.description for each in anomalies]),
        facts=partial(_anomalies_on_unit, anomalies),
    )


def _anomalies_on_unit(anomalies: list[ShownAnomaly], report: Report, topic: Topic) -> Markup:
    if topic.kind != "unit" or not anomalies:
        return Markup()
    own = [
        (each, share)
        for each in anomalies
        for unit, share in each.main_units
        if unit.code == topic.number
    ]
    return report.rendered("anomalies-on-unit.html", own=own)
