"""A study's sites, map and clusters, in the forms that every subject's pages ask for."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from terrasift.clusters.descriptions import describe_clusters
from terrasift.clusters.record import Clusters
from terrasift.ground.features.record import Features
from terrasift.ground.outlines.record import Outlined, Outlines
from terrasift.ground.sites.footprints import Cells, Footprints
from terrasift.ground.sites.place_names import place_name
from terrasift.ground.sites.region_names import Place, RegionGround, names_within
from terrasift.ground.sites.survey import Scale
from terrasift.ground.units.record import Units
from terrasift.inputs.tables.names import Names
from terrasift.pages.maps.regions import Region, largest_regions
from terrasift.pages.shown_units import ShownUnit, legend_order, shown_units
from terrasift.pages.text.formats import position
from terrasift.pages.text.vocabulary import TABLE, TERRAIN, Vocabulary


@dataclass(frozen=True)
class Groups:
    """Sites in groups, such as the clusters or the anomalies, as pictures and maps outline them.

    ``labels`` has each site's group, or -1. Listed places and a table's rows are not ``outlined``.
    ``name`` is that of their data on the map, and ``noun`` what a caption calls one of them.
    """

    name: str
    noun: str
    labels: np.ndarray
    outlined: Outlined | None


@dataclass(frozen=True)
class ShownStudy:
    """A study of terrain, or a table. ``has_legend`` if the user put the units in an order."""

    features: Features
    mapped: Units
    clusters: Clusters
    outlines: Outlines | None
    names: Names | None
    has_legend: bool
    _places: dict[tuple[int, bool], str] = field(default_factory=dict)

    @property
    def is_table(self) -> bool:
        """Whether the rows came from a table and not from a DEM."""
        return self.features.source == "table"

    @property
    def words(self) -> Vocabulary:
        """What its things are called."""
        return TABLE if self.is_table else TERRAIN

    @property
    def is_listed(self) -> bool:
        """Whether its sites are places that the user listed."""
        return not self.is_table and self.features.dem.listed

    def unit_of(self, row: int) -> ShownUnit | None:
        """That at a listed place's very point, and otherwise a site's main unit."""
        codes = self.codes if self.mapped.at_point is None else self.mapped.at_point
        return self.unit(codes[row])

    @property
    def the_rest(self) -> str:
        """What a group of its sites is set against."""
        return "your other places" if self.is_listed else "the rest of the study"

    @property
    def name(self) -> str:
        """The body, or the table's file."""
        return self.features.name

    @property
    def synthetic(self) -> bool:
        """Whether the terrain was generated."""
        return self.features.synthetic

    @property
    def scale(self) -> Scale | None:
        """The size of the body and of a site. A table has neither."""
        return None if self.is_table else self.features.dem.scale

    @property
    def radius_km(self) -> float | None:
        """The body's radius."""
        return self.scale.radius_m / 1000 if self.scale else None

    @property
    def labels(self) -> np.ndarray:
        """Each site's cluster, or 0."""
        return self.clusters.labels

    @property
    def codes(self) -> np.ndarray:
        """Each site's place in ``units``, or -1."""
        return self.mapped.codes

    @property
    def scaled(self) -> np.ndarray:
        """The features, brought to one scale."""
        return self.clusters.scaled

    @cached_property
    def scaled_sd(self) -> np.ndarray:
        """The standard deviation of each of those."""
        return self.scaled.std(axis=0)

    @cached_property
    def units(self) -> list[ShownUnit]:
        """By code."""
        return shown_units(self.mapped, self.words.unit, not self.is_table)

    @cached_property
    def legend(self) -> list[ShownUnit]:
        """The same in the order in which they are listed."""
        order = legend_order(self.mapped, self.has_legend)
        return [self.units[code] for code in order]

    def unit(self, code: int) -> ShownUnit | None:
        """None for -1."""
        return self.units[code] if code >= 0 else None

    def unit_named(self, name: str) -> ShownUnit | None:
        """By its symbol in the tables."""
        return next((unit for unit in self.units if unit.name == name), None)

    @property
    def unit_sites(self) -> np.ndarray:
        """How many sites each unit has."""
        return self.mapped.sites

    @cached_property
    def descriptions(self) -> dict[int, str]:
        """By cluster. A saved model's are those of the ground that it was fitted on."""
        if saved := self.clusters.descriptions:
            return {n: saved[n - 1] for n in self.numbers}
        return describe_clusters(self.features, self.labels, self.numbers)

    @cached_property
    def sourced(self) -> tuple[list[str], np.ndarray]:
        """Each clustered feature's layer (empty for topography), and the features with gaps."""
        names = self.clusters.feature_names
        sources = [self.features.about[name].layer for name in names]
        return sources, np.where(self.features.gaps(names), np.nan, self.scaled)

    @cached_property
    def layer_names(self) -> list[str]:
        """The layers that were used."""
        return list(dict.fromkeys(filter(None, self.sourced[0])))

    def where(self, row: int) -> str:
        """A site's place by name, if it has one, and its position."""
        place, at = self.place(row), self.position(row)
        return f"{place} ({at})" if place else at

    def position(self, row: int) -> str:
        """A site's latitude and longitude."""
        assert self.footprints is not None
        return position(
            self.footprints.lon[row], self.footprints.lat[row], self.footprints.size_deg
        )

    def place(self, row: int, brief: bool = False) -> str:
        """The named feature that a site is in, or how far it is from one."""
        ground, scale = self.footprints, self.scale
        if not (ground and scale and self.names):
            return ""
        if (row, brief) not in self._places:
            at = ground.lon[row], ground.lat[row], scale.radius_m / 1000, scale.size_km
            self._places[row, brief] = place_name(self.names, *at, brief)
        return self._places[row, brief]

    def position_of(self, place: Place) -> str:
        """A finding's latitude and longitude."""
        return position(place.lon, place.lat, self.features.dem.scale.grid.size_deg)

    @cached_property
    def numbers(self) -> list[int]:
        """The clusters, in order. Those of a saved model that won no site are missing."""
        return np.unique(self.labels[self.labels > 0]).tolist()

    @cached_property
    def ranks(self) -> np.ndarray:
        """The place in ``numbers`` of each site's cluster, or -1."""
        return np.where(self.labels > 0, np.searchsorted(self.numbers, self.labels), -1)

    def rank(self, cluster: int) -> int:
        """A cluster's place in ``numbers``."""
        return self.numbers.index(cluster)

    @property
    def count(self) -> int:
        """The number of clusters."""
        return len(self.numbers)

    @cached_property
    def footprints(self) -> Footprints | None:
        """The ground that the sites cover, if they have positions."""
        return self.features.footprints()

    def outlined(self, name: str) -> Outlined:
        """The outlines of this name, which a table does not have."""
        assert self.outlines is not None
        return getattr(self.outlines, name)

    def groups(self, name: str, noun: str, labels: np.ndarray) -> Groups:
        """With the outlines of this name, where sites tile the ground."""
        return Groups(name, noun, labels, self.outlined(name) if self.site_km2 else None)

    @property
    def cluster_groups(self) -> Groups:
        """The clusters."""
        return self.groups("clusters", "its cluster", self.labels)

    @cached_property
    def regions(self) -> dict[int, list[Region]]:
        """Each cluster's largest, where sites tile the ground."""
        if not (isinstance(self.footprints, Cells) and self.outlines):
            return {}
        pairs = self.features.neighbours
        return largest_regions(
            self.footprints, pairs, self.outlines, self.labels, self.scaled, self.names
        )

    def takes_in(self, name: str, label: int) -> list[str]:
        """The largest named features that lie mostly in one of the outlines of this name."""
        if not (self.names and self.scale and self.site_km2):
            return []
        return names_within(self.names, self.outlined(name).ground_of(label, self.scale.grid))

    @property
    def named_features(self) -> list[str]:
        """The same for all the ground that the sites tile."""
        cells = self.footprints
        if not isinstance(cells, Cells):
            return []
        ground = RegionGround(
            holds=lambda lon, lat: cells.rows_at(lon, lat) >= 0,
            area_km2=len(cells.sites) * cells.grid.area_km2,
            radius_km=cells.grid.radius_m / 1000,
            size_km=cells.grid.size_km,
        )
        return names_within(self.names, ground)

    @property
    def site_km2(self) -> float | None:
        """The area of a site, where sites tile the ground and so add up to an area."""
        return self.footprints.grid.area_km2 if isinstance(self.footprints, Cells) else None
