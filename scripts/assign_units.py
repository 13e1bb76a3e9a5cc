"""Give each site its mapped unit."""

from terrasift.runtime.job import Job, run_job
from terrasift.stages.assign_units import assign_units
from terrasift.stages.options import UnitOptions
from terrasift.stores.features import Features
from terrasift.stores.plan import plan_of
from terrasift.stores.working import read_store, write_store


def main(job: Job) -> None:
    plan, sites = plan_of(job), read_store(Features, job.input["features"]).dem.ids
    write_store(
        assign_units(plan, sites, job.options(UnitOptions), job.threads), job.output["units"]
    )


if __name__ == "__main__":
    run_job(main)
