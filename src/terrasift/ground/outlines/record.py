"""The polygons of all that a study found, and their areas."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from terrasift.ground.outlines.longitudes import from_west
from terrasift.ground.outlines.overlay import Overlay
from terrasift.ground.outlines.polygons import Polygons
from terrasift.ground.parcels.runs import counted_from
from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.sites.region_names import Place, RegionGround

PARTS_PER_UNIT = 16


def part_labels(codes: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """One label for a unit's code and the number of a part of it. Part 0 is none: -1."""
    return np.where(parts > 0, codes.astype(int) * PARTS_PER_UNIT + parts, -1)


@dataclass(frozen=True)
class Outlined:
    """Polygons in the study's degrees, as shapely's ragged arrays, each with a label and an area.

    The squares round listed places stand for no area, and have NaN and no ``overlay``. That is the
    source of every share of a unit. Findings numbered from 1 have their ``places`` in order.
    """

    points: np.ndarray
    ring_ends: np.ndarray
    polygon_ends: np.ndarray
    labels: np.ndarray
    piece_km2: np.ndarray
    overlay: Overlay | None = None
    places: tuple[Place, ...] = ()

    @classmethod
    def of(cls, polygons: Polygons, piece_km2: np.ndarray) -> "Outlined":
        """To be stored."""
        rings, owners = shapely.get_rings(polygons.shapes, return_index=True)
        return cls(
            points=shapely.get_coordinates(rings),
            ring_ends=np.append(0, shapely.get_num_coordinates(rings).cumsum()),
            polygon_ends=np.searchsorted(owners, np.arange(len(piece_km2) + 1)),
            labels=polygons.labels,
            piece_km2=piece_km2,
        )

    @property
    def polygons(self) -> Polygons:
        """One for each connected piece."""
        ends = self.ring_ends, self.polygon_ends
        shapes = shapely.from_ragged_array(shapely.GeometryType.POLYGON, self.points, ends)
        return Polygons(shapes=shapes, labels=self.labels)

    def area_km2(self, label: int) -> float:
        """Of all its pieces."""
        return float(self.piece_km2[self.labels == label].sum())

    def ground_of(self, label: int, grid: SiteGrid) -> RegionGround:
        """What the outline of one label holds, for naming it."""
        shape = self._shape_of(label)
        shapely.prepare(shape)
        west = 0 if shape.is_empty else shape.bounds[0]
        return RegionGround(
            holds=lambda lon, lat: shapely.intersects_xy(shape, from_west(lon, west), lat),
            area_km2=self.area_km2(label),
            radius_km=grid.radius_m / 1000,
            size_km=grid.size_km,
        )

    def _shape_of(self, label: int) -> shapely.MultiPolygon:
        """Without building the polygons of all the others."""
        pieces = np.flatnonzero(self.labels == label)
        ring_counts = np.diff(self.polygon_ends)[pieces]
        rings = counted_from(self.polygon_ends[pieces], ring_counts)
        point_counts = np.diff(self.ring_ends)[rings]
        points = self.points[counted_from(self.ring_ends[rings], point_counts)]
        ends = np.append(0, point_counts.cumsum()), np.append(0, ring_counts.cumsum())
        shapes = shapely.from_ragged_array(shapely.GeometryType.POLYGON, points, ends)
        return shapely.MultiPolygon(list(shapes))

    def with_areas(self, table: pd.DataFrame, labels: str) -> pd.DataFrame:
        """A table with the area of each row's label, after its count of sites."""
        table, areas = table.copy(), [self.area_km2(label) for label in table[labels]]
        table.insert(list(table).index("sites") + 1, "area_km2", np.array(areas, float))
        return table


@dataclass(frozen=True)
class Outlines:
    """Anomalies and mismatches are labelled by number, and cluster 0 is unlike any cluster.

    ``regions`` are the largest connected parts of each cluster, from 0, by cluster and then by
    size. ``site_region`` has the region of each site or -1. ``parts`` are the kinds of terrain in
    each unit or, if it has only one, the halves in which it would split.
    """

    clusters: Outlined
    regions: Outlined
    site_region: np.ndarray
    anomalies: Outlined
    mismatches: Outlined
    parts: Outlined
