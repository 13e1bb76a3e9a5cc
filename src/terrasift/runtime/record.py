"""The record of which files in a results folder are terrasift's, with an entry for each command."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from terrasift.errors import InputError

WORK, RECORD, PREVIOUS = ".terrasift", "terrasift-record", "terrasift-previous"
SUMMARY = f"{RECORD}/summary.txt"
BATCH_FILE = f"{WORK}/batches/{{batch}}.npy"
BLOCK_FILE = f"{WORK}/batches/{{batch}}.parcels"
# The commands that are yet to cancel a stopped run's jobs on a cluster.
UNCANCELLED = f"{WORK}/uncancelled"
FORMAT_VERSION = 2
RUN = "run"
# In place of a checksum, for a log.
ANY_CONTENT = "*"
# Format 1 had an entry for each step of a run. These are the stages that they completed.
STEPS_OF_FORMAT_1 = {
    "merge_features": "features",
    "cluster_sites": "clusters",
    "judge_clusters": "novelty",
    "write_report": "report",
} | dict.fromkeys(
    [
        *("generate_demo", "plan_sites", "measure_layers", "record_run", "assign_units"),
        *("tabulate_clusters", "find_anomalies", "audit_map", "export_gis", "unfinished"),
    ],
    "",
)


@dataclass(frozen=True)
class Entry:
    """One command's files, with their checksums.

    A run also has the digest of its settings and inputs (``study``), that of the steps of each
    stage that it reached, in order, and the names of its working files.
    """

    files: dict[str, str] = field(default_factory=dict)
    study: str = ""
    stages: dict[str, str] = field(default_factory=dict)
    work: list[str] = field(default_factory=list)

    def encode(self) -> bytes:
        """As it is stored."""
        return json.dumps({"format_version": FORMAT_VERSION} | asdict(self), indent=1).encode()


def entry_name(writer: str) -> str:
    """Where a command's entry is, within the results folder."""
    return f"{RECORD}/files/{writer}.json"


def read_entries(folder: Path) -> dict[str, Entry]:
    """By command, from a record of any format."""
    found = {path.stem: _read(path) for path in folder.glob(entry_name("[!.]*"))}
    if steps := {step: found.pop(step) for step in STEPS_OF_FORMAT_1 if step in found}:
        reached = (STEPS_OF_FORMAT_1[step] for step, entry in steps.items() if entry.files)
        files = {name: known for entry in steps.values() for name, known in entry.files.items()}
        found[RUN] = Entry(
            files={name: known for name, known in files.items() if not name.startswith(WORK)}
            | {entry_name(step): ANY_CONTENT for step in steps},
            stages=dict.fromkeys(filter(None, reached), ""),
        )
    return found


def is_inside(name: str) -> bool:
    """A record comes with a folder, from anyone, and must not reach outside it."""
    return not Path(name).is_absolute() and ".." not in Path(name).parts


def _read(path: Path) -> Entry:
    try:
        stored = json.loads(path.read_bytes())
        if (version := stored.pop("format_version")) == 1:
            stored = {"files": {name: known[0] for name, known in stored["files"].items()}}
        if version <= FORMAT_VERSION:
            files = {name: known for name, known in stored["files"].items() if is_inside(name)}
            return Entry(**stored | {"files": files})
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path}: is damaged, so it is not known which files are terrasift's. Restore it, or "
            "give another folder with --out."
        ) from error
    raise InputError(f"{path}: was written by a newer terrasift. Upgrade to use this folder.")
