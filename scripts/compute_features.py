"""Compute the features of one batch of sites."""

from terrasift.ground.features.compute_features import compute_features
from terrasift.ground.options import FeatureOptions
from terrasift.ground.sites.plan_file import plan_of
from terrasift.runtime.job import Job
from terrasift.runtime.working import write_store


def main(job: Job) -> None:
    plan = plan_of(job)
    measured = compute_features(plan, plan.batches[job.batch], job.options(FeatureOptions))
    write_store(measured, job.output["batch"])
