"""Measure the layers."""

from terrasift.runtime.job import Job, run_job
from terrasift.stages.measure_layers import measure_layers
from terrasift.stages.options import LayerOptions
from terrasift.stores.plan import plan_of
from terrasift.stores.working import write_store


def main(job: Job) -> None:
    plan = plan_of(job)
    write_store(measure_layers(plan, job.options(LayerOptions)), job.output["layers"])


if __name__ == "__main__":
    run_job(main)
