"""Fit the random field of the null planets."""

from terrasift.ground.features.record import Features
from terrasift.ground.space.record import Space
from terrasift.ground.units.record import Units
from terrasift.novelty.nulls.fitting import fit_nulls
from terrasift.runtime.job import Job
from terrasift.runtime.working import read_store, write_store


def main(job: Job) -> None:
    features, units = (
        read_store(Features, job.input["features"]),
        read_store(Units, job.input["units"]),
    )
    found = fit_nulls(features, read_store(Space, job.input["space"]), units)
    write_store(found, job.output["null_field"])
