"""Reading back what the earlier stages stored."""

import json
from pathlib import Path

from terrasift.findings import Findings
from terrasift.store import read_dataset


def read_findings(paths: dict[str, Path]) -> Findings:
    """From the paths of the four stores, by their kind, and of the ``record``."""
    kinds = ("features", "units", "clusters", "novelty")
    stores = {kind: read_dataset(paths[kind], kind) for kind in kinds}
    return Findings(**stores, record=json.loads(paths["record"].read_text(encoding="utf-8")))
