"""All that a study found: what its summary and its report are written from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args, get_type_hints

from terrasift.ages.record import Ages
from terrasift.audit.record import Audit
from terrasift.clusters.record import Clusters
from terrasift.ground.features.record import Features
from terrasift.ground.outlines.record import Outlines
from terrasift.ground.space.record import Space
from terrasift.ground.units.record import Units
from terrasift.novelty.anomalies.record import Anomalies
from terrasift.novelty.verdicts.record import Verdicts
from terrasift.runtime.working import read_store
from terrasift.search.similar.likeness_record import Likeness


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
    outlines: Outlines | None = None
    likeness: Likeness | None = None
    ages: Ages | None = None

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


def read_stores(paths: dict[str, Path]) -> dict[str, Any]:
    """Those of these files that are findings, by the name of their field."""
    stated = get_type_hints(Findings)
    kinds = {n: (*get_args(kind), kind)[0] for n, kind in stated.items() if n in paths}
    return {name: read_store(kind, paths[name]) for name, kind in kinds.items()}


def read_findings(paths: dict[str, Path], record: dict[str, Any]) -> Findings:
    """From the path of each store, and the content of run.json."""
    return Findings(**read_stores(paths), record=record)
