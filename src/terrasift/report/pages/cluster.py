"""What a cluster's own page shows."""

from typing import Any

import numpy as np

from terrasift.inputs.tables.names import Names
from terrasift.report.figures import svg
from terrasift.report.figures.site_pictures import Ground, site_pictures
from terrasift.report.figures.typical_sites import Gallery
from terrasift.report.folder import Folder
from terrasift.report.study import ReportedStudy
from terrasift.report.text.descriptions import contrasts
from terrasift.report.text.verdicts import limits_of
from terrasift.sites.place_names import nearest_name

UNITS_LISTED = 5


def cluster_page(
    study: ReportedStudy,
    folder: Folder,
    row: Any,
    gallery: Gallery,
    grounds: dict[int, Ground],
    fisher: list[svg.Panel] | None,
    names: Names | None,
) -> dict[str, Any]:
    """Write the figures of the cluster in this row of novelty.csv; return its page's content."""
    number = row.cluster
    found, rank = study.comparison, study.rank(number)
    shared, distances = found.shared[rank], found.distance[rank]
    return {
        "limits": limits_of(study, row),
        "nearest": study.units[gallery.other_unit] if gallery.other_unit >= 0 else None,
        "counterpart": gallery.other_unit >= 0 and study.counterpart(number, gallery.other_unit)[0],
        "lies_on": [
            (study.units[i], shared[i] / row.sites, shared[i] / study.unit_sites[i])
            for i in np.argsort(-shared, kind="stable")[:UNITS_LISTED]
            if shared[i]
        ],
        "looks_like": [
            (study.units[i], distances[i], found.overlap[rank, i])
            for i in np.argsort(distances, kind="stable")[:UNITS_LISTED]
            if np.isfinite(distances[i])
        ],
        "contrasts": contrasts(study, number),
        "fisher": fisher,
        "fisher_figure": fisher and folder.add_figure(f"cluster-{number}-fisher", [fisher]),
        "gallery": _gallery(study, folder, number, gallery, grounds) if grounds else None,
        "typical": [_typical(study, i, names) for i in gallery.own],
    }


def _gallery(
    study: ReportedStudy, folder: Folder, number: int, gallery: Gallery, grounds: dict[int, Ground]
) -> dict[str, Any] | None:
    if not gallery.own:
        return None
    other = f"Cluster {gallery.other_cluster}, the most similar cluster"
    if gallery.other_unit >= 0:
        other = f"{study.counterpart(number, gallery.other_unit)[0]}, the nearest unit"
        other += ", outside this cluster" * gallery.outside
    panels, lighting = site_pictures(study, [gallery.own, gallery.other], grounds)
    groups = [pair for pair in zip((f"Cluster {number}", other), panels, strict=True) if pair[1]]
    rows = [r for title, row in groups for r in ([svg.caption(title, font_weight="bold")], row)]
    figure = folder.add_figure(f"cluster-{number}-sites", [*rows, [svg.caption(lighting)]])
    return {"groups": groups, "lighting": lighting, "figure": figure}


def _typical(study: ReportedStudy, row: int, names: Names | None) -> dict[str, Any]:
    features, ground, code = study.findings.features, study.footprints, study.codes[row]
    found = {
        "name": str(features.site[row]),
        "unit": study.units[code] if code >= 0 else None,
        "at": ground and (ground.lon[row], ground.lat[row], ground.size_deg),
        "place": "",
    }
    if names and ground and study.radius_km:
        scale_km = study.radius_km, features.dem.scale.size_km
        found["place"] = nearest_name(names, ground.lon[row], ground.lat[row], *scale_km)
    return found
