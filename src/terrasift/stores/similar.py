"""What a search for like ground found."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from terrasift.queries.search.likeness import HeldOut
from terrasift.stores.feature_table import positions_table
from terrasift.stores.saved_study import SavedStudy


@dataclass(frozen=True)
class Example:
    """What was given, the rows that it covers, and a note if part of it misses the study."""

    title: str
    rows: np.ndarray
    note: str = ""


@dataclass(frozen=True)
class Similar:
    """Examples are rows of ``source``. ``scores``, ``ranks`` and ``regions`` are of ``searched``.

    ``groups`` are the separate examples. ``alarms`` make the whole search doubtful.
    """

    source: SavedStudy
    searched: SavedStudy
    like: list[Example]
    unlike: list[Example]
    groups: list[np.ndarray]
    feature_names: list[str]
    scores: np.ndarray
    ranks: np.ndarray
    regions: list[np.ndarray]
    held_out: list[HeldOut]
    alarms: list[str]
    notes: list[str]

    def marked(self, examples: list[Example]) -> np.ndarray:
        """Which of the searched sites are among these."""
        marks = np.zeros(len(self.ranks), dtype=bool)
        for each in examples if self.searched == self.source else []:
            marks[each.rows] = True
        return marks

    @property
    def table(self) -> pd.DataFrame:
        """similar.csv, in the order of the study's sites."""
        region = np.zeros(len(self.ranks), dtype=int)
        for number, rows in enumerate(self.regions, 1):
            region[rows] = number
        return positions_table(self.searched.features).assign(
            score=self.scores.round(3),
            rank=self.ranks,
            example=self.marked(self.like),
            counter_example=self.marked(self.unlike),
            region=region,
        )
