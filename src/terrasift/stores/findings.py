"""All that a study found: what its summary and its report are written from."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from terrasift.stores.anomalies import Anomalies
from terrasift.stores.audit import Audit
from terrasift.stores.clusters import Clusters
from terrasift.stores.features import Features, read_features
from terrasift.stores.space import Space
from terrasift.stores.units import Units
from terrasift.stores.verdicts import Verdicts
from terrasift.stores.working import read_store


@dataclass(frozen=True)
class Findings:
    """The stores of each stage, and the content of run.json. A table has no anomalies or audit."""

    features: Features
    space: Space
    units: Units
    clusters: Clusters
    verdicts: Verdicts
    record: dict[str, Any]
    anomalies: Anomalies | None = None
    audit: Audit | None = None

    @property
    def alarms(self) -> list[str]:
        """What makes the results doubtful as a whole, and so is told before them."""
        return [*self.features.alarms, *self.clusters.alarms]

    @property
    def notes(self) -> list[str]:
        """What every stage had to tell the reader."""
        stores = (
            self.features,
            self.units,
            self.clusters,
            self.verdicts,
            self.anomalies,
            self.audit,
        )
        return [note for store in stores if store is not None for note in store.notes]


def read_findings(paths: dict[str, Path]) -> Findings:
    """From the path of each, by the name of its field."""
    return Findings(
        read_features(paths["features"]),
        read_store(Space, paths["space"]),
        read_store(Units, paths["units"]),
        read_store(Clusters, paths["clusters"]),
        read_store(Verdicts, paths["verdicts"]),
        json.loads(paths["record"].read_bytes()),
        read_store(Anomalies, paths["anomalies"]),
        read_store(Audit, paths["audit"]),
    )
