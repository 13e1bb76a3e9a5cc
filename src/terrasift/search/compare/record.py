"""What two studies of overlapping ground have in common."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from terrasift.study.saved_study import SavedStudy


@dataclass(frozen=True)
class Finding:
    """A distinct cluster or a significant anomaly of either study, on the ground that they share.

    ``numbers`` are its own in each study, or 0 where that has no match for it.
    """

    kind: str
    numbers: tuple[int, int]
    is_significant: tuple[bool, bool]


@dataclass(frozen=True)
class Compared:
    """``rows`` pair the sites on shared ground, and ``standing`` says how each pair's clusters do.

    That is None, and the tables are empty, where a study did not get so far.
    """

    first: SavedStudy
    second: SavedStudy
    rows: tuple[np.ndarray, np.ndarray]
    standing: np.ndarray | None
    adjusted_rand: float
    clusters: pd.DataFrame
    anomalies: pd.DataFrame
    features: pd.DataFrame
    changes: dict[str, str]
    findings: list[Finding]

    def only_in_second(self, kind: str) -> list[int]:
        """The second study's clusters, or anomalies, on shared ground that the first lacks."""
        labels = self.second.by_site(kind)
        if labels is None or self.first.by_site(kind) is None:
            return []
        table = self.clusters if kind == "cluster" else self.anomalies
        matched = table["match"][table["survives"].astype(bool)].tolist()
        return np.setdiff1d(labels[self.rows[1]], [0, *matched]).astype(int).tolist()

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By file name."""
        return {
            "cluster_matches.csv": self.clusters,
            "anomaly_matches.csv": self.anomalies,
            "feature_agreement.csv": self.features,
        }
