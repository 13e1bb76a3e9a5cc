"""What went into a study and what was left out of it."""

import json
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import numpy as np

from terrasift.report.descriptions import units_of
from terrasift.report.formats import counted, percent
from terrasift.report.subject import Subject
from terrasift.store import notes_of

TABLE_SETTINGS = ("features.scaling", "clustering.", "novelty.", "seed")


def sources_of(subject: Subject) -> dict[str, Any]:
    """The input files by name, and what was noted about them. Their folders are not told."""
    findings = subject.findings
    return {
        "files": [
            entry | {"name": PurePath(entry["path"]).name} for entry in findings.record["inputs"]
        ],
        "map": PurePath(subject.settings["geology"]["path"] or "").name,
        "notes": notes_of(findings.features, findings.units),
    }


def settings_of(subject: Subject) -> list[tuple[str, str]]:
    """Every setting that bears on the results, by dotted key."""
    return [
        (key, json.dumps(_without_folders(value), ensure_ascii=False))
        for key, value in _flatten(subject.settings, "")
        if not key.startswith(("out", "slurm.", "downloads."))
        and (not subject.is_table or key.startswith(TABLE_SETTINGS))
    ]


def features_of(subject: Subject) -> list[tuple[str, str, str]]:
    """The name, meaning and units of each feature that was clustered."""
    features = subject.findings.features
    return [
        (name, features[name].attrs.get("long_name", ""), units_of(features[name]).strip())
        for name in subject.findings.clusters["feature"].values.tolist()
    ]


def left_out(subject: Subject) -> list[tuple[str, str, list[str]]]:
    """What was left out, why, and the names of those that have names."""
    findings, say = subject.findings, subject.say
    shares, least = subject.settings["sites"], int(findings.novelty.attrs["smallest_group"])
    skipped = ~findings.novelty["compared"].values
    small, used = subject.unit_sites < least, set(findings.clusters["feature"].values.tolist())

    def units(chosen: np.ndarray) -> list[str]:
        return [
            f"{subject.units[i].symbol} ({subject.unit_sites[i]:,})" for i in np.flatnonzero(chosen)
        ]

    no_unit = "Clustered, but given no unit"
    if not subject.is_table:
        no_unit += f": none covers {percent(shares['min_unit_share'])} of the site"
    reasons: list[tuple[int | list[str], str, str]] = [
        (
            int(findings.features.attrs.get("sites_with_gaps", 0)),
            "sites",
            f"Not analysed: under {percent(shares['min_valid_share'])} of the site has heights, "
            "because of gaps, the DEM's edge or a mask.",
        ),
        (
            int((subject.labels == 0).sum()),
            "sites",
            "In no cluster: unlike anything that the saved model saw. Such sites are grey on maps.",
        ),
        (int((subject.codes < 0).sum()) if subject.units else 0, "sites", f"{no_unit}."),
        (
            units(skipped & small),
            "units",
            f"Not compared, with fewer than the {least} sites needed to model a unit. A cluster "
            "could resemble one of these and still be called distinct.",
        ),
        (
            units(skipped & ~small),
            "units",
            "Not compared: beyond the setting novelty.max_units, or no feature varies.",
        ),
        (
            [str(name) for name in findings.features if name not in used],
            "features",
            "Recorded in features.csv, but not clustered.",
        ),
    ]
    return [
        (counted(n, say(kind)), say(why), which if isinstance(which, list) else [])
        for which, kind, why in reasons
        if (n := len(which) if isinstance(which, list) else which)
    ]


def _flatten(settings: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _without_folders(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_folders(item) for item in value]
    is_path = isinstance(value, str) and PurePath(value).is_absolute()
    return PurePath(value).name if is_path else value
