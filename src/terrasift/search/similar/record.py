"""What a search for like ground found."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pandas as pd
import shapely

from terrasift.ground.features.table import positions_table
from terrasift.ground.outlines.longitudes import areas_km2
from terrasift.ground.outlines.polygons import Polygons, polygons_of_parcels
from terrasift.ground.outlines.sites import site_outlines
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.parcels.runs import Runs
from terrasift.ground.sites.region_names import RegionGround, place_of_region
from terrasift.search.similar.matches import inside_and_around
from terrasift.search.similar.searched_ground import parcels_by_site
from terrasift.study.saved_ground import names_of
from terrasift.study.saved_study import SavedStudy

LAYERS, REGIONS, GIVEN_REGIONS = "similar.gpkg", "regions", "given_regions"


@dataclass(frozen=True)
class Part:
    """One separate example, under the user's name for it if it has one."""

    name: str
    rows: np.ndarray


@dataclass(frozen=True)
class Example:
    """What was given, and the parcels (``rows``) and ``sites`` of ``study`` that it stands for.

    ``taken`` says how a name's ground was chosen. A ``region`` is one of an earlier search.
    """

    title: str
    study: SavedStudy
    rows: np.ndarray
    sites: np.ndarray
    parts: list[Part] = field(default_factory=list)
    note: str = ""
    taken: str = ""
    region: int = 0


@dataclass(frozen=True)
class HeldOut:
    """An example, and the share of other ground that it outranks when it is left out."""

    part: Part
    outranks: float


@dataclass(frozen=True)
class Similar:
    """``scores`` and ``region`` are of the parcels of ``searched``. Region 0 is none.

    ``parts`` are the separate examples. ``other_share`` is the share of the examples' study, apart
    from themselves, that passes the cut-off. ``alarms`` make the whole search doubtful.
    """

    source: SavedStudy
    searched: SavedStudy
    like: list[Example]
    unlike: list[Example]
    parts: list[Part]
    feature_names: list[str]
    scores: np.ndarray
    site_scores: np.ndarray
    region: np.ndarray
    other_share: float
    is_share_given: bool
    held_out: list[HeldOut]
    alarms: list[str]
    notes: list[str]

    def marked(self, examples: list[Example], by_site: bool = False) -> np.ndarray:
        """Which of the searched parcels, or sites, are among these."""
        marks = np.zeros(len(self.site_scores if by_site else self.scores), dtype=bool)
        for each in (each for each in examples if each.study is self.searched):
            marks[each.sites if by_site else each.rows] = True
        return marks

    @cached_property
    def ranks(self) -> np.ndarray:
        """Of the sites, from 1 for the most alike."""
        return np.argsort(np.argsort(-self.site_scores, kind="stable")) + 1

    @cached_property
    def table(self) -> pd.DataFrame:
        """similar.csv, in the order of the study's sites. A site has its best parcel's region."""
        site, parcel = parcels_by_site(self.searched.parcels).nonzero()
        order, region = np.argsort(self.scores[parcel]), np.zeros(len(self.ranks), int)
        region[site[order]] = self.region[parcel[order]]
        return positions_table(self.searched.features).assign(
            score=self.site_scores.round(3),
            rank=self.ranks,
            example=self.marked(self.like, by_site=True),
            counter_example=self.marked(self.unlike, by_site=True),
            region=region,
        )

    @cached_property
    def hearts(self) -> np.ndarray:
        """Each region's parcel nearest its middle, by number. It is an example only if all are."""
        rows, points = np.flatnonzero(self.region), self.searched.parcels.points
        middles = np.zeros((self.region.max() + 1, 3))
        np.add.at(middles, self.region[rows], points[rows])
        nearness = (points[rows] * middles[self.region[rows]]).sum(axis=1)
        rows = rows[np.lexsort((-nearness, self.marked(self.like)[rows], self.region[rows]))]
        return rows[np.diff(self.region[rows], prepend=0) > 0]

    @cached_property
    def outlines(self) -> Polygons:
        """Of the regions, labelled by number."""
        return self.polygons(np.where(self.region, self.region, -1))

    def polygons(self, labels: np.ndarray) -> Polygons:
        """Round the searched parcels of each label. A negative one is none."""
        ground, west = self.searched.parcels.ground, self.searched.features.dem.west
        if isinstance(ground, Runs):
            return polygons_of_parcels(ground, labels, west)
        shapes, rows = shapely.get_parts(site_outlines(ground, west)[labels >= 0], True)
        return Polygons(shapes=shapes, labels=labels[labels >= 0][rows])

    @cached_property
    def regions(self) -> pd.DataFrame:
        """similar_regions.csv. The morphometry is the mean of the parcels, by area."""
        parcels, features, hearts = self.searched.parcels, self.searched.features, self.hearts
        numbers = self.region[hearts]
        inside, around = (m[numbers] for m in inside_and_around(self.region, parcels.neighbours))
        pieces_km2 = areas_km2(self.outlines.shapes, parcels.radius_m)
        area_km2 = np.bincount(self.outlines.labels, pieces_km2, self.region.max() + 1)[numbers]
        given = inside @ (parcels.area_km2 * self.marked(self.like)) / (inside @ parcels.area_km2)
        lon, lat = parcels.lon[hearts], parcels.lat[hearts]
        table = {
            "region": numbers,
            "lon": lon,
            "lat": lat,
            "place": features.site[hearts] if features.dem.listed else self._names(area_km2),
            "unit": self._main_units(numbers),
            "area_km2": area_km2,
            "example_km2": given * area_km2,
            "score": (inside @ self.scores / inside.sum(axis=1)).round(3),
        }
        for name, values in parcels.measures.items():
            known_km2 = parcels.area_km2 * ~np.isnan(values)
            for column, rows in (name, inside), (f"around_{name}", around):
                total_km2 = rows @ known_km2
                mean = rows @ (known_km2 * np.nan_to_num(values))
                table[column] = mean / np.where(total_km2, total_km2, np.nan)
        return pd.DataFrame(table)

    def _main_units(self, numbers: np.ndarray) -> np.ndarray:
        """The unit that is mapped on most of each region, or an empty text if none is."""
        ground = self.searched.parcel_units.assign(region=self.region)[self.region > 0]
        area_km2 = self.searched.parcels.area_km2[self.region > 0]
        ground["share"] *= area_km2 / np.bincount(ground["region"], area_km2)[ground["region"]]
        shares = ground.groupby(["region", "unit"], as_index=False)["share"].sum()
        main = shares[shares["share"] > 0.5].set_index("region")["unit"]
        return main.reindex(numbers, fill_value="").to_numpy(str)

    def _names(self, sizes_km2: np.ndarray) -> list[str]:
        """Of the regions, each from all its ground."""
        parcels, names = self.searched.parcels, names_of(self.searched)
        if names is None:
            return [""] * len(self.hearts)
        scale_km = parcels.radius_m / 1000, self.searched.features.dem.scale.size_km
        # The parcels of no region come first, and the last value answers for no parcel.
        order = np.argsort(self.region, kind="stable")
        members = np.split(order, np.bincount(self.region).cumsum()[:-1])
        region_at = np.append(self.region, 0)
        found = []
        for heart, area_km2 in zip(self.hearts, sizes_km2, strict=True):
            rows = members[self.region[heart]]
            holds = partial(_is_in_region, parcels, region_at, self.region[heart])
            at = parcels.lon[heart], parcels.lat[heart]
            region = RegionGround(holds, area_km2, *scale_km)
            place = place_of_region(names, region, at, parcels.lon[rows], parcels.lat[rows])
            found.append(place.name)
        return found


def _is_in_region(
    parcels: Parcels, regions: np.ndarray, number: int, lon: np.ndarray, lat: np.ndarray
) -> np.ndarray:
    return regions[parcels.rows_at(lon, lat)] == number
