"""Carry what was found of the sites over to the parcels, and outline, measure and name it."""

import operator
from collections import ChainMap
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely
from scipy.sparse import csr_array

from terrasift.audit.overlaps import whole_parcels
from terrasift.audit.record import Audit
from terrasift.clusters.record import Clusters
from terrasift.ground.features.record import Features
from terrasift.ground.outlines.longitudes import areas_km2, from_west
from terrasift.ground.outlines.overlay import Overlay
from terrasift.ground.outlines.polygons import NO_GROUND, Polygons, polygons_of_parcels
from terrasift.ground.outlines.record import Outlined, Outlines, part_labels
from terrasift.ground.outlines.sites import site_outlines
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.sites.footprints import Footprints, Squares
from terrasift.ground.sites.region_names import place_of_region
from terrasift.ground.space.neighbours import connected_patches
from terrasift.ground.units.record import Units
from terrasift.inputs.tables.names import Names
from terrasift.novelty.anomalies.record import Anomalies
from terrasift.runtime.workers import run_tasks

REGIONS, NAMING_POINTS = 5, 200


@dataclass(frozen=True)
class Outliner:
    """Outlines groups of a study's parcels. ``unit_shares`` are as (parcels, units)."""

    features: Features
    parcels: Parcels
    unit_shares: csr_array
    names: Names | None = None

    def stored(self, polygons: Polygons) -> Outlined:
        """With their areas."""
        areas = areas_km2(polygons.shapes, self.parcels.radius_m)
        return Outlined.of(polygons, areas * np.nan if self.features.dem.listed else areas)

    def outlined(self, by_parcel: np.ndarray) -> Outlined:
        """The parcels of each label, and how much of them each unit has."""
        drawn = self.stored(_polygons(self.parcels, by_parcel, self.features.dem.west))
        if self.features.dem.listed:
            return drawn
        overlay = Overlay.of(by_parcel, self.parcels.area_km2, self.unit_shares)
        return replace(drawn, overlay=overlay)

    def findings(self, by_parcel: np.ndarray, hearts: list[tuple[float, float]]) -> Outlined:
        """The same for those that are numbered from 1, and named. Each has a point deep in it."""
        drawn = self.outlined(np.where(by_parcel > 0, by_parcel, NO_GROUND))
        places = []
        for number, heart in enumerate(hearts, 1):
            rows = np.flatnonzero(by_parcel == number)
            rows = rows[:: len(rows) // NAMING_POINTS + 1]
            spread = self.parcels.lon[rows], self.parcels.lat[rows]
            region = drawn.ground_of(number, self.features.dem.scale.grid)
            places.append(place_of_region(self.names, region, heart, *spread))
        return replace(drawn, places=tuple(places))

    def anomalies(self, anomalies: Anomalies) -> Outlined:
        """Each is placed at its innermost site."""
        parcels, sites = self.parcels, self.parcels.sites
        hearts = [each.heart for each in anomalies.regions]
        by_parcel = _held_at_hearts(parcels, parcels.carry(anomalies.labels), hearts)
        return self.findings(by_parcel, [(sites.lon[row], sites.lat[row]) for row in hearts])


def draw_outlines(
    features: Features,
    parcels: Parcels,
    units: Units,
    clusters: Clusters,
    anomalies: Anomalies,
    audit: Audit,
    names: Names | None = None,
    cores: int = 1,
) -> Outlines:
    """Of the clusters and their regions, the anomalies, the mismatches and the parts of units."""
    shares = audit.unit_shares if parcels.is_cut else whole_parcels(units.codes, len(units.legend))
    outliner = Outliner(features, parcels, shares, names)

    def with_regions() -> dict[str, Any]:
        found = outliner.outlined(parcels.carry(clusters.labels))
        labels = clusters.labels * (not features.dem.listed)
        regions, site_region = cluster_regions(found, parcels.sites, labels, features.dem.west)
        return {"clusters": found, "regions": outliner.stored(regions), "site_region": site_region}

    parts = part_labels(units.codes, audit.parts(units.codes))
    middles = [(each.lon, each.lat) for each in audit.mismatches]
    tasks = [
        with_regions,
        lambda: {"parts": outliner.outlined(parcels.carry(parts))},
        lambda: {"anomalies": outliner.anomalies(anomalies)},
        lambda: {"mismatches": outliner.findings(audit.areas, middles)},
    ]
    return Outlines(**ChainMap(*run_tasks(operator.call, [(task,) for task in tasks], cores)))


def _polygons(parcels: Parcels, labels: np.ndarray, west: float) -> Polygons:
    if not isinstance(parcels.ground, Squares):
        return polygons_of_parcels(parcels.ground, labels, west)
    squares, present = site_outlines(parcels.ground, west), np.unique(labels[labels >= 0])
    merged = np.array([shapely.union_all(squares[labels == n]) for n in present], dtype=object)
    shapes, owners = shapely.get_parts(merged, return_index=True)
    return Polygons(shapes=shapes, labels=present[owners])


def _held_at_hearts(parcels: Parcels, labels: np.ndarray, hearts: list[int]) -> np.ndarray:
    """Each finding takes any free ground round the site that the tables give as its position."""
    labels, sites, step = labels.copy(), parcels.sites, parcels.sites.size_deg / 8
    for number, heart in enumerate(hearts if parcels.is_cut else [], 1):
        east, north = step * (np.indices((3, 3)).reshape(2, -1) - 1)
        lon = sites.lon[heart] + east / np.cos(np.radians(sites.lat[heart]))
        rows = parcels.rows_at(lon, np.clip(sites.lat[heart] + north, -90, 90))
        labels[rows[(rows >= 0) & (labels[rows] <= 0)]] = number
    return labels


def cluster_regions(
    clusters: Outlined, sites: Footprints, labels: np.ndarray, west: float
) -> tuple[Polygons, np.ndarray]:
    """Each cluster's largest, with their sites: those of that cluster that are centred in them."""
    shapes = clusters.polygons.shapes
    at_seam = np.flatnonzero(shapely.bounds(shapes)[:, 0] <= west)
    turned = shapely.transform(shapes[at_seam], lambda points: np.add(points, (360, 0)))
    east, beyond = shapely.STRtree(shapes).query(turned, "intersects")
    joined = connected_patches(np.column_stack([at_seam[east], beyond]), clusters.labels)
    areas, lon = np.bincount(joined, clusters.piece_km2), from_west(sites.lon, west)
    of_piece, of_site, count = np.full(len(shapes), NO_GROUND), np.full(len(labels), -1), 0
    for cluster in np.setdiff1d(labels, [0]):
        rows, own = np.flatnonzero(labels == cluster), np.unique(joined[clusters.labels == cluster])
        for region in own[np.argsort(-areas[own], kind="stable")[:REGIONS]]:
            whole = shapely.multipolygons(shapes[joined == region])
            if (inside := shapely.intersects_xy(whole, lon[rows], sites.lat[rows])).any():
                of_piece[joined == region] = of_site[rows[inside]] = count
                count += 1
    return Polygons(shapes=shapes[of_piece >= 0], labels=of_piece[of_piece >= 0]), of_site
