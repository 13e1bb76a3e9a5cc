"""A study with the audit of its map, as the audit's pages ask for it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from terrasift.audit.record import Audit
from terrasift.audit.tables import units_table
from terrasift.ground.outlines.record import part_labels
from terrasift.pages.study import Groups, ShownStudy


@dataclass(frozen=True)
class Audited:
    """``level`` is the p-value at which something is significant."""

    study: ShownStudy
    audit: Audit
    level: float

    @cached_property
    def unit_rows(self) -> dict[int, dict[str, Any]]:
        """The rows of units.csv, by code."""
        table = units_table(self.audit, self.study.features, self.study.mapped)
        return table.astype({"kinds": float}).to_dict("index")

    @cached_property
    def confusions(self) -> pd.DataFrame:
        """The share of each unit that looks like each other one, where that is worth telling."""
        table = self.audit.taken_for
        return table[(table["unit"] != table["looks_like"]) & (table["share"] >= 0.005)]

    @cached_property
    def part_groups(self) -> Groups:
        """The kinds of terrain in each unit, or else its halves."""
        codes = self.study.codes
        labels = part_labels(codes, self.audit.parts(codes))
        return self.study.groups("parts", "its kind of terrain", labels)

    @cached_property
    def mismatch_groups(self) -> Groups:
        """The mismatches."""
        numbers = self.audit.site_areas
        return self.study.groups("mismatches", "the mismatch", np.where(numbers > 0, numbers, -1))
