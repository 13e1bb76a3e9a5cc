"""All that a study found: what its summary and its report are written from."""

from dataclasses import dataclass
from typing import Any

import xarray as xr

from terrasift.store import notes_of


@dataclass(frozen=True)
class Findings:
    """The stores of each stage, and the content of run.json."""

    features: xr.Dataset
    units: xr.Dataset
    clusters: xr.Dataset
    novelty: xr.Dataset
    record: dict[str, Any]

    @property
    def notes(self) -> list[str]:
        """What every stage had to tell the reader."""
        return notes_of(self.features, self.units, self.clusters, self.novelty)
