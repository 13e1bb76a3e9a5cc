"""Measure the layers."""

from terrasift.ground.layers.measure_layers import measure_layers
from terrasift.ground.options import LayerOptions
from terrasift.ground.sites.plan_file import plan_of
from terrasift.runtime.job import Job
from terrasift.runtime.working import write_store


def main(job: Job) -> None:
    plan = plan_of(job)
    write_store(measure_layers(plan, job.options(LayerOptions)), job.output["layers"])
