"""Each cluster's largest connected regions, and the named features in or near them."""

from dataclasses import dataclass

import numpy as np

from terrasift.inputs.coordinates import directions
from terrasift.inputs.tables.names import Names
from terrasift.segments.neighbours import connected_patches
from terrasift.sites.footprints import Cells
from terrasift.sites.place_names import innermost, region_name

REGIONS = 5


@dataclass(frozen=True)
class Region:
    """Touching sites of one cluster. ``lon`` and ``lat`` are those of its innermost site."""

    cluster: int
    sites: int
    area_km2: float
    lon: float
    lat: float
    place: str


def largest_regions(
    cells: Cells, pairs: np.ndarray, labels: np.ndarray, names: Names | None
) -> dict[int, list[Region]]:
    """By cluster, largest first. ``pairs`` are the sites that touch."""
    parts, points = connected_patches(pairs, labels), directions(cells.lon, cells.lat)
    sizes = np.bincount(parts)
    found: dict[int, list[Region]] = {}
    for cluster in np.setdiff1d(labels, [0]).tolist():
        found[cluster] = []
        candidates = np.unique(parts[labels == cluster])
        for part in candidates[np.argsort(-sizes[candidates], kind="stable")[:REGIONS]]:
            rows = np.flatnonzero(parts == part)
            heart = innermost(points, rows, pairs)
            at = len(rows) * cells.grid.area_km2, float(cells.lon[heart]), float(cells.lat[heart])
            place = region_name(names, cells, rows, heart) if names else ""
            found[cluster].append(Region(cluster, len(rows), *at, place))
    return found
