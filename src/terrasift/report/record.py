"""What went into a study and what was left out of it."""

import json
import re
from pathlib import PurePath
from typing import Any

import numpy as np

from terrasift.ground.flaws.kinds import FLAWED_GROUND
from terrasift.inputs.rasters.dem import OWN_NOTE, Tile
from terrasift.pages.shown_units import usgs_legend
from terrasift.pages.study import ShownStudy
from terrasift.pages.text.formats import counted, percent
from terrasift.pages.text.measures import called, units_of
from terrasift.pages.text.phrases import phrase, symbol
from terrasift.report.study import ReportedStudy
from terrasift.runtime.options import flat_settings

TABLE_SETTINGS = ("features.scaling", "clustering.", "novelty.", "seed")
NOT_FOR_TABLES = ("clustering.spatial",)


def sources_of(reported: ReportedStudy, dem: list[Tile]) -> dict[str, Any]:
    """The input files by name, and what they say of themselves. Their folders are not told."""
    findings, options = reported.findings, reported.options
    files = [each | {"name": PurePath(each["path"]).name} for each in findings.record["inputs"]]
    tiles = [PurePath(tile.path).name for tile in dem]
    return {
        "files": files,
        "map": PurePath(options.units.geology.path or "").name,
        "tiles": tiles,
        "is_megdr": bool(tiles)
        and all(re.match(r"(?i)megt\d\d[ns]\d{3}[c-h]b\.", t) for t in tiles),
        "is_sim3292": bool(usgs_legend(findings.units)),
        "layers": [(each.name, PurePath(each.path).name) for each in options.layers.layers],
        "notes": [note for note in findings.notes if OWN_NOTE in note],
        "warnings": [note for note in findings.notes if OWN_NOTE not in note],
    }


def features_in_words(study: ShownStudy) -> list[str]:
    """Those that were clustered, with the measures of texture as one."""
    about = [study.features.about[name] for name in study.clusters.feature_names]
    said = [f.description.partition(":")[0] or f.name for f in about if not f.texture]
    said = [w if study.is_table or w.startswith("Hurst") else w[0].lower() + w[1:] for w in said]
    texture = sum(feature.texture for feature in about)
    return said + [f"{counted(texture, 'measures')} of band-passed texture"] * bool(texture)


def settings_of(reported: ReportedStudy) -> list[tuple[str, str]]:
    """Every setting that bears on the results, by dotted key."""
    study = reported.study
    return [
        (key, json.dumps(_without_folders(value), ensure_ascii=False))
        for key, value in flat_settings(reported.findings.record["settings"])
        if not key.startswith(("out", "slurm.", "downloads."))
        and (not study.is_table or (key.startswith(TABLE_SETTINGS) and key not in NOT_FOR_TABLES))
    ]


def features_of(study: ShownStudy) -> list[tuple[str, str, str]]:
    """The name, meaning and units of each feature that was clustered."""
    features = map(study.features.about.__getitem__, study.clusters.feature_names)
    return [(each.name, each.description, units_of(each).strip()) for each in features]


def left_out(reported: ReportedStudy) -> list[tuple[str, str, list[str]]]:
    """What was left out, why, and the names of those that have names."""
    study, judged, options = reported.study, reported.judged, reported.options
    features, words = study.features, study.words
    least, skipped = judged.verdicts.smallest_unit, ~judged.comparison.compared
    small, used = study.unit_sites < least, study.clusters.feature_names

    def units(chosen: np.ndarray) -> list[str]:
        return [
            phrase("{unit} ({sites:,})", unit=symbol(u.symbol), sites=study.unit_sites[u.code])
            for u in study.legend
            if chosen[u.code]
        ]

    no_unit = f"Clustered, but given no {words.unit}"
    if not study.is_table:
        no_unit += f": none covers {percent(options.units.min_share)} of the site"
    flaws = features.survey.flaws if features.survey else None
    flawed = flaws.left_out.flaw if flaws else np.empty(0)
    reasons: list[tuple[int | list[str], str, str]] = [
        (
            features.survey.sites_with_gaps if features.survey else 0,
            words.sites,
            f"Not analysed: under {percent(options.features.min_valid_share)} of the site has "
            "heights, "
            "because of gaps, the DEM's edge or a mask.",
        ),
        *(
            (int((flawed == flaw).sum()), words.sites, f"Not analysed: on {lies}.")
            for flaw, lies in FLAWED_GROUND.items()
        ),
        (
            int((study.labels == 0).sum()),
            words.sites,
            f"In no cluster: unlike anything that the saved model saw. Such {words.sites} are grey "
            "on maps.",
        ),
        (int((study.codes < 0).sum()) if study.units else 0, words.sites, f"{no_unit}."),
        (
            units(skipped & small),
            words.units,
            f"Not compared, with fewer than the {least} {words.sites} needed to model a "
            f"{words.unit}."
            + " A cluster could resemble one of these and still be called distinct."
            * (not skipped.all()),
        ),
        (
            units(skipped & ~small),
            words.units,
            "Not compared: they are not among the largest, or no feature varies.",
        ),
        (
            [called(about) for name, about in features.about.items() if name not in used],
            "features",
            "Measured, but not clustered.",
        ),
    ]
    return [
        (counted(n, kind), why, which if isinstance(which, list) else [])
        for which, kind, why in reasons
        if (n := len(which) if isinstance(which, list) else which)
    ]


def _without_folders(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_folders(item) for item in value]
    if isinstance(value, dict):
        return {key: _without_folders(item) for key, item in value.items()}
    is_path = isinstance(value, str) and PurePath(value).is_absolute()
    return PurePath(value).name if is_path else value
