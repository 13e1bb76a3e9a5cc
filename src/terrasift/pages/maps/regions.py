"""Each cluster's largest connected regions, and a typical site of each."""

from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np
import pandas as pd

from terrasift.ground.outlines.longitudes import from_west
from terrasift.ground.outlines.record import Outlines
from terrasift.ground.sites.footprints import Cells
from terrasift.ground.sites.place_names import place_name
from terrasift.ground.sites.region_names import names_within
from terrasift.inputs.tables.names import Names

COLUMNS = ["cluster", "sites", "area_km2", "lon", "lat", "place", "region", "takes_in"]


@dataclass(frozen=True)
class Region:
    """A connected part of a cluster, with its sites. ``lon``, ``lat`` and ``place`` are of the
    most typical one, ``row``. ``takes_in`` lists the largest named features that lie mostly in it.
    """

    cluster: int
    region: str
    sites: int
    area_km2: float
    lon: float
    lat: float
    place: str
    takes_in: str
    row: int
    rows: np.ndarray


def largest_regions(
    cells: Cells,
    pairs: np.ndarray,
    outlines: Outlines,
    labels: np.ndarray,
    x: np.ndarray,
    names: Names | None,
) -> dict[int, list[Region]]:
    """By cluster, largest first. ``pairs`` are the sites that touch, and ``x`` their features."""
    parts, found = outlines.site_region, {}
    on_edge = np.zeros(len(parts), dtype=bool)
    on_edge[pairs[parts[pairs[:, 0]] != parts[pairs[:, 1]]]] = True
    scale_km = cells.grid.radius_m / 1000, cells.grid.size_km
    for cluster in np.unique(labels[parts >= 0]).tolist():
        own, regions = x[labels == cluster], []
        middle, spread = np.median(own, axis=0), np.maximum(own.std(axis=0), 1e-9)
        largest = np.setdiff1d(parts[labels == cluster], [-1])
        for letter, part in zip(ascii_uppercase, largest, strict=False):
            rows = np.flatnonzero(parts == part)
            # An inner site is preferred, unless one on the edge is clearly more typical.
            unlike = (((x[rows] - middle) / spread) ** 2).sum(axis=1) * (1 + on_edge[rows])
            row = int(rows[unlike.argmin()])
            at = float(cells.lon[row]), float(cells.lat[row])
            place = place_name(names, *at, *scale_km) if names else ""
            within = ", ".join(names_within(names, outlines.regions.ground_of(part, cells.grid)))
            area_km2 = outlines.regions.area_km2(part)
            regions.append(
                Region(cluster, letter, len(rows), area_km2, *at, place, within, row, rows)
            )
        found[cluster] = regions
    return found


def regions_table(regions: list[Region], west: float = 0) -> pd.DataFrame:
    """With longitudes from ``west``."""
    table = pd.DataFrame(
        [[getattr(each, name) for name in COLUMNS] for each in regions], columns=COLUMNS
    )
    return table.assign(lon=from_west(table["lon"].to_numpy(float), west))
