"""Outline the findings, and measure the outlines."""

from terrasift.ground.parcels.record import read_parcels
from terrasift.report.draw_outlines import draw_outlines
from terrasift.report.findings import read_stores
from terrasift.runtime.job import Job, run_job
from terrasift.runtime.working import write_store


def main(job: Job) -> None:
    found = read_stores({name: path for name, path in job.input.items() if name != "parcels"})
    parcels = read_parcels(job.input["parcels"], found["features"])
    write_store(draw_outlines(parcels=parcels, cores=job.threads, **found), job.output["outlines"])


if __name__ == "__main__":
    run_job(main)
