"""A study's findings in the forms that every part of the report asks for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from terrasift.inputs.maps.legend import Unit
from terrasift.novelty.comparison import Comparison, renumber
from terrasift.report.figures.palette import unit_colours
from terrasift.report.text.vocabulary import TABLE, TERRAIN, Vocabulary
from terrasift.sites.footprints import Cells, Footprints
from terrasift.sites.survey import Scale
from terrasift.stages.options import ReportOptions
from terrasift.stores.features import Features
from terrasift.stores.findings import Findings
from terrasift.stores.tables import novelty_table, ranked
from terrasift.stores.verdicts import Verdicts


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
    def units(self) -> list[Unit]:
        """The legend, with a colour for every unit."""
        legend = self.findings.units.legend
        colours = unit_colours([unit.colour for unit in legend])
        return [replace(unit, colour=colour) for unit, colour in zip(legend, colours, strict=True)]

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
    def site_km2(self) -> float | None:
        """The area of a site, where sites tile the ground and so add up to an area."""
        return self.footprints.grid.area_km2 if isinstance(self.footprints, Cells) else None
