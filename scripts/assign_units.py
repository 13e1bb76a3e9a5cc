"""Give each site its mapped unit."""

import numpy as np

from terrasift.inputs.geology import open_map
from terrasift.job import Job, run_job
from terrasift.sites.plan import Plan
from terrasift.sites.units import NO_UNIT, assign_units, unit_table
from terrasift.store import read_dataset, write_dataset


def main(job: Job) -> None:
    features = read_dataset(job.input["features"], "features")
    plan = Plan.read(job.input["plan"])
    sites = features["place" if plan.places else "site"].values
    if job.settings["geology"]["path"]:
        geology = open_map(**job.settings["geology"])
        geology.check_body(plan.layout.body)
        units = assign_units(geology, plan, sites, job.settings["sites"]["min_unit_share"])
    else:
        units = unit_table([], np.full(len(sites), NO_UNIT))
    write_dataset(units, job.output["units"], "units")


if __name__ == "__main__":
    run_job(main)
