"""The files that release 0.1.0 wrote in a results folder, of which it kept no record."""

import json
from pathlib import Path
from typing import Any

# The writers whose results may lie beside a study's or a table's, and are no part of them.
OTHER_COMMANDS = ("landforms", "similar", "compare")
NUMBER = ("[1-9]", "[1-9][0-9]")
CLUSTERS = [f"cluster-{number}" for number in NUMBER]
REPORT_PARTS = [
    *("report.css", "map.js", "sites.js", "regions.csv", "clusters-map.svg", "units-map.svg"),
    *("distances.svg", "overlaps.svg", "indexes.svg", "units-and-clusters.svg"),
    *(f"{cluster}-{figure}.svg" for cluster in CLUSTERS for figure in ("map", "sites", "fisher")),
    *(
        f"{view}-{layer}"
        for view in ("global", "north", "south", "region")
        for layer in [
            "light.jpg",
            *(f"{n}.png" for n in ("relief", "units", "clusters", *CLUSTERS)),
        ]
    ),
]
REPORT = [
    "report/index.html",
    *(f"report/{cluster}.html" for cluster in CLUSTERS),
    *(f"report/terrasift-files/{part}" for part in REPORT_PARTS),
]
RULES = [
    *("workflow", "generate_demo", "record_run", "plan_sites", "merge_features", "assign_units"),
    *("cluster_sites", "tabulate_clusters", "judge_clusters", "write_report", "export_gis"),
    f"compute_features/{16 * '[0-9a-f]'}",
]
ALWAYS = ["run.json", "features.csv", "terrasift-unfinished.txt"]
OF_A_DEM = [
    *("features.nc", ".terrasift/*.nc", ".terrasift/*plan.json", ".terrasift/batches/*.nc"),
    *(f"logs/{rule}.log" for rule in RULES),
]
DEMO = ["dem.tif", "map.gpkg", "legend.csv", "unmapped_terrain.gpkg"]
# Each set was written together, so one file of it alone is the user's.
SETS = [
    ["model.nc", "sites.csv", "indexes.csv", "choices.csv"],
    ["distances.csv", "novelty.csv", "contingency.csv", "power.csv"],
    ["clusters.gpkg", "clusters.tif", "clusters.qml"],
    [f"demo/synthetic_{name}" for name in DEMO],
    REPORT,
]
LANDFORMS = [
    *(f"landforms.{suffix}" for suffix in ("tif", "qml", "csv", "json")),
    *("landforms-confidence.tif", "landforms-report/index.html"),
    *(
        f"landforms-report/terrasift-files/{name}"
        for name in ("report.css", "landforms-map.svg", "confidence-map.svg")
    ),
]


def first_release_files(folder: Path, on_record: set[str]) -> dict[str, list[str]]:
    """Their names, by writer, for those commands that have left no record here since."""

    def present(patterns: list[str]) -> list[str]:
        paths = (path for pattern in patterns for path in folder.glob(pattern))
        return [path.relative_to(folder).as_posix() for path in paths if path.is_file()]

    found = {}
    if "landforms" not in on_record and first_release_record(folder / "landforms.json"):
        found["landforms"] = present(LANDFORMS)
    if not on_record.difference(OTHER_COMMANDS):
        record = first_release_record(folder / "run.json")
        if record or (folder / ".terrasift/last-plan.json").exists():
            writer, own = ("assess", []) if "columns" in record else ("first-release", OF_A_DEM)
            sets = [name for names in map(present, SETS) if len(names) > 1 for name in names]
            found[writer] = present(ALWAYS + own) + sets
    return found


def first_release_record(path: Path) -> dict[str, Any]:
    """The content of its run.json or landforms.json; empty if the file is anything else."""
    try:
        record = json.loads(path.read_bytes())
        return record if record["format_version"] == 1 and record["versions"]["terrasift"] else {}
    except (OSError, ValueError, KeyError, TypeError):
        return {}
