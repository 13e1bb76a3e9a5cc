"""Give each site its mapped unit."""

from terrasift.ground.features.record import Features
from terrasift.ground.options import UnitOptions
from terrasift.ground.sites.plan_file import plan_of
from terrasift.ground.units.assign_units import assign_units
from terrasift.runtime.job import Job
from terrasift.runtime.working import read_store, write_store


def main(job: Job) -> None:
    plan, sites = plan_of(job), read_store(Features, job.input["features"]).dem.ids
    write_store(
        assign_units(plan, sites, job.options(UnitOptions), job.threads), job.output["units"]
    )
