"""A study's findings in the forms that every part of the report asks for."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from terrasift.findings import Findings
from terrasift.inputs.legend import Unit
from terrasift.novelty.comparison import renumber
from terrasift.report.footprints import Cells, Footprints, Squares
from terrasift.report.palette import unit_colours
from terrasift.sites.grid import SiteGrid
from terrasift.tables import novelty_table, ranked

TABLE_WORDS = {
    "site": "row",
    "sites": "rows",
    "unit": "class",
    "units": "classes",
    "terrain": "group",
    "terrains": "groups",
}


@dataclass(frozen=True)
class Subject:
    """What a report is about: a study of terrain, or a table."""

    findings: Findings

    @property
    def is_table(self) -> bool:
        """Whether the rows came from a table and not from a DEM."""
        return "size_km" not in self.findings.features.attrs

    @property
    def name(self) -> str:
        """The body, or the table's file."""
        return str(self.findings.features.attrs["body"])

    @property
    def synthetic(self) -> bool:
        """Whether the terrain was generated."""
        return bool(self.findings.features.attrs["synthetic"])

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that the study ran with."""
        return self.findings.record["settings"]

    @property
    def radius_km(self) -> float | None:
        """The body's radius. A table has none."""
        return None if self.is_table else float(self.findings.features.attrs["radius_m"]) / 1000

    @cached_property
    def labels(self) -> np.ndarray:
        """Each site's cluster, or 0."""
        return self.findings.clusters["cluster"].values

    @cached_property
    def codes(self) -> np.ndarray:
        """Each site's place in ``units``, or -1."""
        return self.findings.units["code"].values

    @cached_property
    def scaled(self) -> np.ndarray:
        """The features as they were clustered."""
        return self.findings.clusters["scaled"].values

    @cached_property
    def units(self) -> list[Unit]:
        """The legend, with a colour for every unit."""
        symbols, descriptions, colours = (
            self.findings.units[name].values.tolist()
            for name in ("symbol", "description", "colour")
        )
        rows = zip(symbols, descriptions, unit_colours(colours), strict=True)
        return [Unit(*row) for row in rows]

    @cached_property
    def unit_sites(self) -> np.ndarray:
        """How many sites each unit has."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.units))

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows of novelty.csv, ranked by interest."""
        return ranked(novelty_table(self.findings.novelty, self.findings.units))

    @cached_property
    def numbers(self) -> list[int]:
        """The clusters, in order. Those of a saved model that won no site are missing."""
        return self.findings.novelty["cluster"].values.tolist()

    @cached_property
    def ranks(self) -> np.ndarray:
        """The place in ``numbers`` of each site's cluster, or -1."""
        return renumber(self.labels, np.array(self.numbers, dtype=int))

    def evidence(self, cluster: int) -> xr.Dataset:
        """One cluster's part of the novelty store."""
        return self.findings.novelty.sel(cluster=cluster)

    def counterpart(self, cluster: int, unit: int) -> tuple[str, np.ndarray]:
        """The name and sites of a unit or, if it is a mixture, of its kind nearest a cluster."""
        novelty, name, members = self.findings.novelty, self.units[unit].symbol, self.codes == unit
        if "component" not in novelty or novelty["site_component"].values[members].max() < 2:
            return name, members
        kind = int(self.evidence(cluster)["component"].values[unit])
        return f"{name}, kind {kind}", members & (novelty["site_component"].values == kind)

    @property
    def count(self) -> int:
        """The number of clusters."""
        return self.findings.novelty.sizes["cluster"]

    @cached_property
    def footprints(self) -> Footprints | None:
        """The ground that the sites cover, if they have positions."""
        features = self.findings.features
        if "lon" not in features.coords:
            return None
        lon, lat = features["lon"].values, features["lat"].values
        if self.is_table:
            return Squares.spaced(lon, lat)
        grid = SiteGrid(features.attrs["radius_m"], features.attrs["size_km"])
        if features.attrs.get("listed"):
            return Squares(lon, lat, grid.size_deg)
        return Cells(lon, lat, grid, features["site"].values)

    @property
    def site_km2(self) -> float | None:
        """The area of a site, where sites tile the ground and so add up to an area."""
        return self.footprints.grid.area_km2 if isinstance(self.footprints, Cells) else None

    def say(self, text: str) -> str:
        """One of terrasift's own sentences, with rows and classes if the subject is a table."""
        if not self.is_table:
            return text

        def swap(found: re.Match[str]) -> str:
            word = TABLE_WORDS.get(found[0].lower())
            return found[0] if word is None else word.capitalize() if found[0].istitle() else word

        return re.sub(r"[A-Za-z]+", swap, text)
