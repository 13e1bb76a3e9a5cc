"""Read the catalogue of craters."""

from terrasift.ages.catalogue import complete_catalogue
from terrasift.ground.sites.plan_file import plan_of
from terrasift.inputs.layers.crater_source import CraterSource
from terrasift.runtime.job import Job
from terrasift.runtime.working import write_store


def main(job: Job) -> None:
    catalogue = complete_catalogue(job.options(CraterSource), plan_of(job).layout.body)
    write_store(catalogue, job.output["catalogue"])
