"""What a cluster's own page shows."""

from typing import Any

import numpy as np

from terrasift.inputs.names import Names
from terrasift.report import svg
from terrasift.report.descriptions import contrasts
from terrasift.report.examples import Gallery
from terrasift.report.folder import Folder
from terrasift.report.portraits import Ground, portraits
from terrasift.report.regions import nearest_name
from terrasift.report.subject import Subject
from terrasift.report.wording import limits_of

UNITS_LISTED = 5


def dossier(
    subject: Subject,
    folder: Folder,
    row: Any,
    gallery: Gallery,
    grounds: dict[int, Ground],
    fisher: list[svg.Panel] | None,
    names: Names | None,
) -> dict[str, Any]:
    """Write the figures of the cluster in this row of novelty.csv; return its page's content."""
    number = row.cluster
    own = subject.evidence(number)
    shared, distances = own["shared"].values, own["distance"].values
    return {
        "limits": limits_of(subject, row),
        "nearest": subject.units[gallery.other_unit] if gallery.other_unit >= 0 else None,
        "counterpart": gallery.other_unit >= 0
        and subject.counterpart(number, gallery.other_unit)[0],
        "lies_on": [
            (subject.units[i], shared[i] / row.sites, shared[i] / subject.unit_sites[i])
            for i in np.argsort(-shared, kind="stable")[:UNITS_LISTED]
            if shared[i]
        ],
        "looks_like": [
            (subject.units[i], distances[i], own["overlap"].values[i])
            for i in np.argsort(distances, kind="stable")[:UNITS_LISTED]
            if np.isfinite(distances[i])
        ],
        "contrasts": contrasts(subject, number),
        "fisher": fisher,
        "fisher_figure": fisher and folder.add_figure(f"cluster-{number}-fisher", [fisher]),
        "gallery": _gallery(subject, folder, number, gallery, grounds) if grounds else None,
        "typical": [_typical(subject, i, names) for i in gallery.own],
    }


def _gallery(
    subject: Subject, folder: Folder, number: int, gallery: Gallery, grounds: dict[int, Ground]
) -> dict[str, Any] | None:
    if not gallery.own:
        return None
    other = f"Cluster {gallery.other_cluster}, the most similar cluster"
    if gallery.other_unit >= 0:
        other = f"{subject.counterpart(number, gallery.other_unit)[0]}, the nearest unit"
        other += ", outside this cluster" * gallery.outside
    panels, lighting = portraits(subject, [gallery.own, gallery.other], grounds)
    groups = [pair for pair in zip((f"Cluster {number}", other), panels, strict=True) if pair[1]]
    rows = [r for title, row in groups for r in ([svg.caption(title, font_weight="bold")], row)]
    figure = folder.add_figure(f"cluster-{number}-sites", [*rows, [svg.caption(lighting)]])
    return {"groups": groups, "lighting": lighting, "figure": figure}


def _typical(subject: Subject, row: int, names: Names | None) -> dict[str, Any]:
    features, ground, code = subject.findings.features, subject.footprints, subject.codes[row]
    found = {
        "name": str(features["site"].values[row]),
        "unit": subject.units[code] if code >= 0 else None,
        "at": ground and (ground.lon[row], ground.lat[row], ground.size_deg),
        "place": "",
    }
    if names and ground and subject.radius_km:
        scale_km = subject.radius_km, features.attrs["size_km"]
        found["place"] = nearest_name(names, ground.lon[row], ground.lat[row], *scale_km)
    return found
