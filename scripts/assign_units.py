"""Give each site its mapped unit."""

import numpy as np

from terrasift.inputs.body import Body
from terrasift.inputs.geology import open_map
from terrasift.job import Job, run_job
from terrasift.sites.grid import SiteGrid
from terrasift.sites.units import NO_UNIT, assign_units, unit_table
from terrasift.store import read_dataset, write_dataset


def main(job: Job) -> None:
    features = read_dataset(job.input["features"], "features")
    sites = features["site"].values
    if job.settings["geology"]["path"]:
        geology = open_map(**job.settings["geology"])
        geology.check_body(Body(features.body, features.radius_m))
        grid = SiteGrid(features.radius_m, features.size_km)
        units = assign_units(geology, grid, sites, job.settings["sites"]["min_unit_share"])
    else:
        units = unit_table([], np.full(len(sites), NO_UNIT))
    write_dataset(units, job.output["units"], "units")


if __name__ == "__main__":
    run_job(main)
