"""What the overview says of each cluster, and its own page."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from terrasift.novelty.pages.answer import advice, cluster_sureness
from terrasift.novelty.pages.fisher_charts import LEAST_DISTANCE
from terrasift.novelty.pages.galleries import GalleryRows
from terrasift.novelty.pages.study import Judged
from terrasift.novelty.pages.verdicts import (
    VERDICTS,
    limits_of,
    verdict_by_sites,
    verdict_in_brief,
    verdict_sentence,
)
from terrasift.pages.figures import svg
from terrasift.pages.figures.palette import cluster_colour
from terrasift.pages.maps.map_files import page_map
from terrasift.pages.maps.map_layer import Pin
from terrasift.pages.maps.regions import Region, regions_table
from terrasift.pages.report import Report, Topic
from terrasift.pages.study import ShownStudy
from terrasift.pages.text.descriptions import (
    Difference,
    differences_between,
    source_of,
    widest_differences,
)
from terrasift.pages.text.formats import figures
from terrasift.pages.text.measures import in_numbers, units_of
from terrasift.pages.text.phrases import phrase

UNITS_LISTED = 5
TOLD_FEATURES = {"elevation_m": "elevation", "relief_m": "relief", "slope_deg": "slope"}


@dataclass(frozen=True)
class ShownCluster:
    """``row`` is that of novelty.csv. With layers, ``source`` names the data that set it apart."""

    number: int
    row: Any
    verdict: str
    meaning: str
    sentence: str
    brief: str
    sureness: str
    advice: str
    description: str
    source: str
    share: float
    area_km2: float | None
    regions: list[Region]
    given: str
    limits: list[str]


def shown_clusters(judged: Judged) -> list[ShownCluster]:
    """By interest."""
    return [_shown(judged, SimpleNamespace(**row)) for row in judged.table.to_dict("records")]


def _shown(judged: Judged, row: Any) -> ShownCluster:
    study = judged.study
    inside = study.labels == row.cluster
    verdict, meaning = VERDICTS[row.verdict]
    # What is distinct is so against its nearest unit. Any other cluster is one among clusters.
    nearest = judged.comparison.nearest[study.rank(row.cluster)]
    against = ~inside & (study.codes == nearest) if row.distinct else ~inside
    area_km2, share = None, inside.mean()
    if outlined := study.cluster_groups.outlined:
        area_km2 = outlined.area_km2(row.cluster)
        share = area_km2 / outlined.piece_km2.sum() if area_km2 else share
    given = study.clusters.given
    return ShownCluster(
        number=row.cluster,
        row=row,
        verdict=verdict,
        meaning=study.words.fill(meaning),
        sentence=verdict_sentence(judged, row),
        brief=verdict_in_brief(judged, row),
        sureness=cluster_sureness(study, row),
        advice=advice(study, row),
        description=study.descriptions[row.cluster],
        source=source_of(study, np.flatnonzero(inside), np.flatnonzero(against)),
        share=share,
        area_km2=area_km2,
        regions=study.regions.get(row.cluster, []),
        given="" if given is None else str(given[row.cluster - 1]),
        limits=limits_of(judged, row),
    )


def write_cluster_page(
    judged: Judged,
    shown: ShownCluster,
    typical: GalleryRows,
    fisher: list[svg.Panel] | None,
    report: Report,
) -> None:
    """Write cluster-N.html and its figures."""
    study, folder, number = report.study, report.folder, shown.number
    name = f"cluster-{number}"
    found, rank = judged.comparison, study.rank(number)
    distances = found.distance[rank]
    of_cluster, of_units = judged.overlay.of_group(number), judged.overlay.of_units(number)
    nearest = study.unit(typical.other_unit)
    counterpart = judged.counterpart(number, nearest.code)[0] if nearest else ""
    other = f"Cluster {typical.other_cluster}, the most similar cluster"
    if nearest:
        other = phrase(
            "{unit}, the nearest unit{part}",
            unit=counterpart,
            part=", outside this cluster" * typical.outside,
        )
    # A cluster that is like its nearest unit is better told by what sets it apart from the rest.
    is_same = not shown.row.distinct and found.component is None
    from_nearest = _differences(judged, number)
    is_same |= shown.row.distance < LEAST_DISTANCE or not from_nearest
    colour, meaning = cluster_colour(number), "One of its largest parts"
    pins = [Pin(each.lon, each.lat, each.region, colour, meaning=meaning) for each in shown.regions]
    table = regions_table(shown.regions, study.features.dem.west) if shown.regions else None
    inside = study.labels == number
    report.add_page(
        f"{name}.html",
        "cluster.html",
        c=shown,
        **report.additions_to(Topic("cluster", number, inside)),
        measured=in_numbers(
            study.features.about, study.features.values, inside, ~inside, study.the_rest
        ),
        nearest=nearest,
        counterpart="" if is_same else counterpart,
        lies_on=[
            (study.units[i], of_cluster[i], of_units[i])
            for i in np.argsort(-of_cluster, kind="stable")[:UNITS_LISTED]
            if of_cluster[i]
        ],
        counted_verdict=verdict_by_sites(judged, shown.row),
        looks_like=[
            (study.units[i], distances[i], found.overlap[rank, i])
            for i in np.argsort(distances, kind="stable")[:UNITS_LISTED]
            if np.isfinite(distances[i])
        ],
        differences=widest_differences(study, inside, ~inside) if is_same else from_nearest,
        fisher=fisher,
        fisher_figure=fisher and folder.add_figure(f"{name}-fisher", [fisher]),
        gallery=report.gallery(
            f"{name}-sites", [(f"Cluster {number}", typical.own), (other, typical.other)]
        ),
        typical=typical.own,
        regions=[
            (
                each,
                _ground_at(study, each.row),
                report.address(each.rows, (each.row, f"Part {each.region}")),
            )
            for each in shown.regions
        ],
        regions_table=None if table is None else folder.add_table(f"{name}-regions", table),
        map=page_map("clusters", pins, pick=number),
    )


def _ground_at(study: ShownStudy, row: int) -> str:
    features = study.features
    return ", ".join(
        f"{word} {figures(features.values[name][row])}{units_of(features.about[name])}"
        for name, word in TOLD_FEATURES.items()
        if name in features.values
    )


def _differences(judged: Judged, cluster: int) -> list[Difference]:
    """The features that best separate a cluster from its nearest unit, or else from the rest."""
    study = judged.study
    inside, unit = study.labels == cluster, int(judged.comparison.nearest[study.rank(cluster)])
    other = judged.counterpart(cluster, unit)[1] if unit >= 0 else ~inside
    if not (inside.any() and other.any()):
        return []
    gaps = judged.verdicts.differences[study.rank(cluster)]
    return differences_between(study.features, judged.verdicts.feature_names, gaps, inside, other)
