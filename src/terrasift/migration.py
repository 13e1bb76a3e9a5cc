"""Study files of earlier versions, brought to today's. Nothing else knows of their differences."""

import copy
from typing import Any

VERSION = 3
# What a file of that version means where it is silent.
IMPLIED = {
    1: {
        "features": {"families": ["drainage", "relief", "roughness", "depressions", "landforms"]},
        "clustering": {"spatial": False, "methods": ["gmm", "kmeans", "bisecting_kmeans"]},
    }
}
# `terrasift init` wrote this count into every file, so it is nobody's choice.
WRITTEN_REPLICATES = 39


def implied_by(version: int) -> dict[str, Any]:
    """The ordinary settings that stand for that version, where a study gives none of its own."""
    return copy.deepcopy(IMPLIED.get(version, {}))


def without_retired(study: Any) -> Any:
    """A study file's settings, less those that no longer apply. They need not be valid."""
    if not isinstance(study, dict) or not isinstance(novelty := study.get("novelty"), dict):
        return study
    version, novelty = study.get("version"), dict(novelty)
    if version in (None, 1, 2):
        novelty.pop("small_units", None)
    if version in (1, 2) and novelty.get("replicates") == WRITTEN_REPLICATES:
        del novelty["replicates"]
    return study | {"novelty": novelty}
