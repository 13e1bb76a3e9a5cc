"""A study with its verdicts and anomalies, as their pages ask for them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from terrasift.ground.outlines.overlay import Overlay
from terrasift.novelty.anomalies.record import Anomalies
from terrasift.novelty.anomalies.tables import same_as_clusters
from terrasift.novelty.cautions import texture_of
from terrasift.novelty.comparison import Comparison
from terrasift.novelty.options import VerdictOptions
from terrasift.novelty.verdicts.record import Verdicts
from terrasift.novelty.verdicts.tables import cluster_overlay, novelty_table, ranked
from terrasift.pages.study import Groups, ShownStudy
from terrasift.pages.text.phrases import phrase, symbol


@dataclass(frozen=True)
class Judged:
    """A table has no anomalies."""

    study: ShownStudy
    verdicts: Verdicts
    anomalies: Anomalies | None
    options: VerdictOptions

    @property
    def comparison(self) -> Comparison:
        """Every cluster against every unit."""
        return self.verdicts.comparison

    @property
    def level(self) -> float:
        """The p-value at which something is significant."""
        return self.options.thresholds.p_value

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows of novelty.csv, ranked by interest."""
        return ranked(novelty_table(self.verdicts, self.study.mapped, self.overlay))

    @cached_property
    def overlay(self) -> Overlay:
        """The clusters' shares of the units, as they are drawn."""
        outlines = self.study.outlines
        drawn = outlines.clusters.overlay if outlines else None
        return cluster_overlay(self.verdicts, self.study.mapped, drawn)

    def counterpart(self, cluster: int, unit: int) -> tuple[str, np.ndarray]:
        """The name and sites of a unit or, if it is a mixture, of its kind nearest a cluster."""
        name, members = symbol(self.study.units[unit].symbol), self.study.codes == unit
        nearest, kinds = self.comparison.component, self.comparison.site_component
        if nearest is None or kinds is None or kinds[members].max() < 2:
            return name, members
        kind = nearest[self.study.rank(cluster), unit]
        return phrase("{name}, kind {kind}", name=name, kind=kind), members & (kinds == kind)

    @property
    def flaws_checked(self) -> dict[str, str]:
        """What every finding was checked for, by the key of its warning."""
        if not (survey := self.study.features.survey):
            return {}
        checked = {"seam": "a seam in the elevation data", "interpolated": "filled-in ground"}
        checked = checked if survey.flaws else {}
        if texture_of(self.study.features):
            checked["texture_edge"] = "a long straight change of texture"
        checked["gaps"] = "the edge of the data"
        checked |= {"tile": "one tile"} if survey.coverage.tile.max() > 0 else {}
        checked |= {"layer_gaps": "the gaps in a layer"} if self.study.layer_names else {}
        return checked | {"latitude": "a band of latitude"}

    @cached_property
    def same_as_clusters(self) -> np.ndarray:
        """For each anomaly, the distinct cluster with which it is one finding, or 0."""
        assert self.anomalies is not None
        study = self.study
        return same_as_clusters(self.anomalies, study.features, study.clusters, self.verdicts)

    @cached_property
    def anomaly_groups(self) -> Groups:
        """The anomalies, to be outlined."""
        assert self.anomalies is not None
        labels = np.where(self.anomalies.labels > 0, self.anomalies.labels, -1)
        return self.study.groups("anomalies", "the anomaly", labels)
