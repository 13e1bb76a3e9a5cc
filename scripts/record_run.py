"""Write run.json."""

from terrasift.inputs.files import find_tiles
from terrasift.job import Job, run_job
from terrasift.provenance import run_record
from terrasift.sources import other_inputs
from terrasift.store import write_json


def main(job: Job) -> None:
    inputs = find_tiles(job.settings["dem"]) + other_inputs(job.settings)
    write_json(run_record(job.settings, inputs), job.output["record"])


if __name__ == "__main__":
    run_job(main)
