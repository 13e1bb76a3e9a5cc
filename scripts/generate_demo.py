"""Generate the synthetic demo planet."""

from terrasift.inputs.demo.export import write_planet
from terrasift.inputs.demo.planet import make_planet
from terrasift.runtime.job import Job
from terrasift.study.options import DemoOptions


def main(job: Job) -> None:
    planet = make_planet(job.options(DemoOptions).seed, cores=job.threads)
    write_planet(planet, **job.output)
