"""Build the space in which terrain is compared."""

from terrasift.ground.features.record import Features
from terrasift.ground.options import SpaceOptions
from terrasift.ground.space.build_space import build_space
from terrasift.runtime.job import Job
from terrasift.runtime.working import read_store, write_store


def main(job: Job) -> None:
    space = build_space(read_store(Features, job.input["features"]), job.options(SpaceOptions))
    write_store(space, job.output["space"])
