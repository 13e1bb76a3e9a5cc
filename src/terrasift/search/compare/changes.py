"""What differs between two studies of the same ground, in what they were given and found."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from terrasift.pages.text.formats import span
from terrasift.runtime.options import flat_settings, with_paths
from terrasift.search.compare.shared_ground import shared_rows
from terrasift.study.saved_study import SavedStudy
from terrasift.study.study_run import PLACING

LISTED = 6


def what_changed(before: SavedStudy, now: SavedStudy) -> dict[str, str]:
    """What there is to say of the settings, inputs, sites, k, verdicts, findings and units."""
    said = {
        "Settings": _listed(list(_settings(before, now))),
        "Inputs": _listed(list(_inputs(before, now))),
        "Sites": _sites(before, now),
    }
    for title, state in (("Clusters", _k), ("Verdicts", _verdicts), ("Findings", _findings)):
        if (old := state(before)) and (new := state(now)):
            said[title] = f"{new}, as before." if old == new else f"{new}. Before: {old}."
    return {title: text for title, text in (said | {"Units": _units(before, now)}).items() if text}


def _listed(changes: list[str]) -> str:
    more = [f"and {len(changes) - LISTED:,} more"] * (len(changes) > LISTED)
    return f"{'; '.join(changes[:LISTED] + more)}." if changes else ""


def _settings(before: SavedStudy, now: SavedStudy) -> Iterator[str]:
    old, new = (
        dict(flat_settings(with_paths(study.record["settings"], lambda path: PurePath(path).name)))
        for study in (before, now)
    )
    for key, value in new.items():
        if (
            key.partition(".")[0] not in (*PLACING, "version", "dem")
            and old.get(key, value) != value
        ):
            yield f"{key} is {_shown(value)}, and was {_shown(old[key])}"


def _shown(value: Any) -> str:
    return "unset" if value is None else json.dumps(value, ensure_ascii=False).replace('"', "")


def _inputs(before: SavedStudy, now: SavedStudy) -> Iterator[str]:
    old, new = (
        {(PurePath(each["path"]).name, each["sha256"]) for each in study.record["inputs"]}
        for study in (before, now)
    )
    gone, come = ({name for name, _ in files} for files in (old - new, new - old))
    for name in sorted(gone | come):
        yield f"{name} {'is new' if name not in gone else 'changed' if name in come else 'is gone'}"


def _sites(before: SavedStudy, now: SavedStudy) -> str:
    old, new = (span(study.features.dem.scale.size_km) for study in (before, now))
    return "" if old == new else f"{new} wide. Before: {old}."


def _k(study: SavedStudy) -> str:
    labels = study.by_site("cluster")
    return "" if labels is None else f"k = {len(np.setdiff1d(labels, [0]))}"


def _verdicts(study: SavedStudy) -> str:
    if not study.has("novelty"):
        return ""
    clusters = study.table("novelty").sort_values("cluster").groupby("verdict")["cluster"]
    return ", ".join(f"{verdict} ({', '.join(map(str, own))})" for verdict, own in clusters)


def _findings(study: SavedStudy) -> str:
    if not study.has("novelty"):
        return ""
    found = [
        f"novel cluster {row.cluster}"
        for row in study.table("novelty").itertuples()
        if row.verdict == "novel"
    ]
    for row in study.significant_anomalies.itertuples():
        at = f"{abs(row.lat):.1f}°{'NS'[row.lat < 0]} {row.lon % 360:.1f}°E"
        found.append(f"a significant anomaly at {at}")
    return ", ".join(found) or "none"


def _units(before: SavedStudy, now: SavedStudy) -> str:
    old, new = before.by_site("unit"), now.by_site("unit")
    if (old is None and new is None) or not (before.has("sites") and now.has("sites")):
        return ""
    # A wider site takes in other units, though the map is the same.
    if _sites(before, now):
        return ""
    own, other = before.features.footprints(), now.features.footprints()
    assert own is not None and other is not None
    rows = shared_rows(own, other)
    was, now_is = (
        np.full(len(each), "") if units is None else units[each]
        for units, each in zip((old, new), rows, strict=True)
    )
    pairs = pd.DataFrame({"site": rows[1], "was": was, "now": now_is}).drop_duplicates("site")
    moved = pairs[pairs["was"] != pairs["now"]].replace("", "no unit")
    if moved.empty:
        return "no site changed its unit."
    commonest = Counter(zip(moved["was"], moved["now"], strict=True)).most_common(3)
    kinds = ", ".join(f"{count:,} from {a} to {b}" for (a, b), count in commonest)
    return f"{len(moved):,} of {len(pairs):,} sites changed their unit ({kinds})."
