"""The plan as JSON, which the workflow's own rules read too."""

import json
from dataclasses import asdict, replace
from pathlib import Path

from terrasift.errors import InputError
from terrasift.ground.sites.plan import Batch, Layout, Plan
from terrasift.inputs.body import Body
from terrasift.inputs.maps.mask import DrawnMask
from terrasift.inputs.places import Places
from terrasift.inputs.rasters.dem import Tile
from terrasift.runtime.job import Job

FORMAT_VERSION = 3


def write_plan(plan: Plan, path: Path) -> None:
    """Store a plan."""
    stored = asdict(replace(plan, tiles=[])) | {"tiles": [tile.as_dict() for tile in plan.tiles]}
    path.write_text(json.dumps({"format_version": FORMAT_VERSION} | stored), encoding="utf-8")


def read_plan(path: Path, tile_paths: list[str] | None = None) -> Plan:
    """Load what ``write_plan`` stored, perhaps with other paths for its tiles."""
    stored = json.loads(path.read_bytes())
    if stored.get("format_version") != FORMAT_VERSION:
        raise InputError(f"{path}: is from another terrasift. Run the study again.")
    for tile, moved in zip(stored["tiles"], tile_paths or [], strict=bool(tile_paths)):
        tile["path"] = moved
    layout = Layout(**stored["layout"] | {"body": Body(**stored["layout"]["body"])})
    batches = {name: Batch(**batch) for name, batch in stored["batches"].items()}
    places = Places(**stored["places"]) if stored["places"] else None
    mask = DrawnMask(**stored["mask"]) if stored.get("mask") else None
    return Plan(layout, [Tile.from_dict(tile) for tile in stored["tiles"]], batches, places, mask)


def plan_of(job: Job) -> Plan:
    """The job's plan, with its tiles where they are now: it outlives a move of the DEM."""
    return read_plan(job.input["plan"], job.tiles)
