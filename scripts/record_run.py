"""Write run.json."""

from terrasift.inputs.files import find_tiles
from terrasift.job import Job, run_job
from terrasift.provenance import run_record
from terrasift.results import other_inputs


def main(job: Job) -> None:
    inputs = find_tiles(job.settings["dem"]) + other_inputs(job.settings)
    job.output["record"].write_text(run_record(job.settings, inputs), encoding="utf-8")


if __name__ == "__main__":
    run_job(main)
