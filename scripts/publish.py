"""Publish the results, with run.json and their summary."""

from functools import partial

from terrasift.cli.summary import summarise
from terrasift.ground.sites.plan_file import plan_of
from terrasift.novelty.options import ThresholdOptions
from terrasift.runtime.job import Job
from terrasift.study.publish import publish
from terrasift.study.run_record import record_of


def main(job: Job) -> None:
    if not job.run["is_published"]:
        record = record_of(job, plan_of(job).layout.size_km)
        publish(job, record, partial(summarise, job.input, job.options(ThresholdOptions)))
    job.output["receipt"].touch()
