"""Generate the synthetic demo planet."""

from terrasift.ages.demo import demo_craters
from terrasift.inputs.demo.export import write_planet
from terrasift.inputs.demo.planet import make_planet
from terrasift.runtime.job import Job
from terrasift.runtime.text_files import write_csv
from terrasift.study.options import DemoOptions


def main(job: Job) -> None:
    seed, files = job.options(DemoOptions).seed, dict(job.output)
    planet = make_planet(seed, cores=job.threads)
    write_csv(demo_craters(planet, seed), files.pop("craters"))
    write_planet(planet, **files)
