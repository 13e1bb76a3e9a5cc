"""Write run.json."""

from pathlib import Path

from terrasift.inputs.files import all_parts
from terrasift.inputs.sources import other_inputs
from terrasift.runtime.job import Job, run_job
from terrasift.runtime.provenance import run_record
from terrasift.stores.plan import read_plan
from terrasift.stores.text_files import write_json


def main(job: Job) -> None:
    settings, plan = dict(job.recipe.settings), read_plan(job.input["plan"])
    del settings["resolved"]
    files = all_parts([Path(tile.path) for tile in plan.tiles] + other_inputs(settings))
    record = run_record(settings, files, job.folder.checksums)
    write_json(record | {"site_size_km": plan.layout.size_km}, job.output["record"])


if __name__ == "__main__":
    run_job(main)
