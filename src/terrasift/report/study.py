"""A study's findings in the forms that every part of the report asks for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from terrasift.audit.record import Audit
from terrasift.ground.features.record import Features
from terrasift.ground.outlines.record import Outlines, part_labels
from terrasift.ground.sites.footprints import Cells, Footprints
from terrasift.ground.sites.named_places import names_for
from terrasift.ground.sites.place_names import names_within, nearest_name
from terrasift.ground.sites.survey import Scale
from terrasift.inputs.tables.names import Names
from terrasift.novelty.comparison import Comparison, renumber
from terrasift.novelty.verdicts.record import Verdicts
from terrasift.novelty.verdicts.tables import novelty_table, ranked
from terrasift.pages.maps.regions import Region, largest_regions
from terrasift.pages.shown_units import ShownUnit, legend_order, shown_units
from terrasift.pages.text.formats import position
from terrasift.pages.text.vocabulary import TABLE, TERRAIN, Vocabulary
from terrasift.report.findings import Findings
from terrasift.report.options import ReportOptions


@dataclass(frozen=True)
class ReportedStudy:
    """What a report is about: a study of terrain, or a table."""

    findings: Findings
    options: ReportOptions

    @property
    def is_table(self) -> bool:
        """Whether the rows came from a table and not from a DEM."""
        return self.features.source == "table"

    @property
    def words(self) -> Vocabulary:
        """What its things are called."""
        return TABLE if self.is_table else TERRAIN

    @property
    def features(self) -> Features:
        """The feature store."""
        return self.findings.features

    @property
    def verdicts(self) -> Verdicts:
        """The verdict store."""
        return self.findings.verdicts

    @property
    def comparison(self) -> Comparison:
        """Every cluster against every unit."""
        return self.verdicts.comparison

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
        return self.findings.clusters.labels

    @property
    def codes(self) -> np.ndarray:
        """Each site's place in ``units``, or -1."""
        return self.findings.units.codes

    @property
    def scaled(self) -> np.ndarray:
        """The features, brought to one scale."""
        return self.findings.clusters.scaled

    @cached_property
    def units(self) -> list[ShownUnit]:
        """By code."""
        return shown_units(self.findings.units, self.words.unit, self.audit is not None)

    @cached_property
    def legend(self) -> list[ShownUnit]:
        """The same in the order in which they are listed."""
        order = legend_order(self.findings.units, bool(self.options.units.geology.legend))
        return [self.units[code] for code in order]

    def unit(self, code: int) -> ShownUnit | None:
        """None for -1."""
        return self.units[code] if code >= 0 else None

    def unit_named(self, name: str) -> ShownUnit | None:
        """By its symbol in the tables."""
        return next((unit for unit in self.units if unit.name == name), None)

    @property
    def audit(self) -> Audit | None:
        """The audit, if a site has a unit."""
        return self.findings.audit if self.unit_sites.any() else None

    @property
    def level(self) -> float:
        """The p-value at which something is significant."""
        return self.options.verdicts.thresholds.p_value

    @cached_property
    def descriptions(self) -> dict[int, str]:
        """By cluster. A saved model's are those of the ground that it was fitted on."""
        saved = self.findings.clusters.descriptions
        return {
            n: saved[n - 1] if saved else self.features.describe(self.labels == n)
            for n in self.numbers
        }

    @cached_property
    def sourced(self) -> tuple[list[str], np.ndarray]:
        """Each clustered feature's layer (empty for topography), and the features with gaps."""
        names = self.findings.clusters.feature_names
        sources = [self.features.about[name].layer for name in names]
        return sources, np.where(self.features.gaps(names), np.nan, self.scaled)

    @property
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

    def place(self, row: int) -> str:
        """The named features that hold a site, or that it is near."""
        if not ((ground := self.footprints) and self.names and self.scale and self.radius_km):
            return ""
        at = ground.lon[row], ground.lat[row]
        return nearest_name(self.names, *at, self.radius_km, self.scale.size_km).removeprefix("at ")

    @property
    def flaws_checked(self) -> dict[str, str]:
        """What every finding was checked for, by the key of its warning."""
        if not (survey := self.features.survey):
            return {}
        checked = {"seam": "a seam in the elevation data", "interpolated": "filled-in ground"}
        checked = (checked if survey.flaws else {}) | {"gaps": "the edge of the data"}
        checked |= {"tile": "one tile"} if survey.coverage.tile.max() > 0 else {}
        checked |= {"layer_gaps": "the gaps in a layer"} if self.layer_names else {}
        return checked | {"latitude": "a band of latitude"}

    @cached_property
    def names(self) -> Names | None:
        """The named features."""
        return names_for(self.features, None if self.is_table else self.options.names)

    @property
    def unit_sites(self) -> np.ndarray:
        """How many sites each unit has."""
        return self.findings.units.sites

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows of novelty.csv, ranked by interest."""
        return ranked(novelty_table(self.verdicts, self.findings.units))

    @cached_property
    def numbers(self) -> list[int]:
        """The clusters, in order. Those of a saved model that won no site are missing."""
        return self.verdicts.numbers.tolist()

    @cached_property
    def ranks(self) -> np.ndarray:
        """The place in ``numbers`` of each site's cluster, or -1."""
        return renumber(self.labels, self.verdicts.numbers)

    def rank(self, cluster: int) -> int:
        """A cluster's row in the verdicts' arrays."""
        return self.numbers.index(cluster)

    def counterpart(self, cluster: int, unit: int) -> tuple[str, np.ndarray]:
        """The name and sites of a unit or, if it is a mixture, of its kind nearest a cluster."""
        name, members = self.units[unit].symbol, self.codes == unit
        nearest, kinds = self.comparison.component, self.comparison.site_component
        if nearest is None or kinds is None or kinds[members].max() < 2:
            return name, members
        kind = nearest[self.rank(cluster), unit]
        return f"{name}, kind {kind}", members & (kinds == kind)

    @property
    def count(self) -> int:
        """The number of clusters."""
        return len(self.numbers)

    @cached_property
    def footprints(self) -> Footprints | None:
        """The ground that the sites cover, if they have positions."""
        return self.features.footprints()

    @property
    def outlines(self) -> Outlines:
        """The polygons of what was found, which a table does not have."""
        assert self.findings.outlines is not None
        return self.findings.outlines

    def outlined_labels(self, name: str) -> np.ndarray:
        """Each site's label among the outlines of this name, or -1."""
        if name == "clusters":
            return self.labels
        anomalies, audit = self.findings.anomalies, self.findings.audit
        assert anomalies is not None and audit is not None
        if name == "parts":
            return part_labels(self.codes, audit.parts(self.codes))
        numbers = anomalies.labels if name == "anomalies" else audit.site_areas
        return np.where(numbers > 0, numbers, -1)

    @cached_property
    def regions(self) -> dict[int, list[Region]]:
        """Each cluster's largest, where sites tile the ground."""
        if not isinstance(self.footprints, Cells):
            return {}
        pairs, outlines = self.features.neighbours, self.outlines
        return largest_regions(
            self.footprints, pairs, outlines, self.labels, self.scaled, self.names
        )

    def takes_in(self, inside: np.ndarray) -> list[str]:
        """The largest named features that are centred on these sites."""
        if not (self.names and isinstance(self.footprints, Cells)):
            return []
        return names_within(self.names, self.footprints, np.flatnonzero(inside))

    @property
    def site_km2(self) -> float | None:
        """The area of a site, where sites tile the ground and so add up to an area."""
        return self.footprints.grid.area_km2 if isinstance(self.footprints, Cells) else None
