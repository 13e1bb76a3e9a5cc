"""Shade the relief that lies under the report's map."""

from terrasift.ground.features.record import Features
from terrasift.ground.sites.plan_file import plan_of
from terrasift.pages.maps.relief import draw_relief
from terrasift.pages.options import ReliefOptions
from terrasift.runtime.job import Job
from terrasift.runtime.working import read_store


def main(job: Job) -> None:
    features = read_store(Features, job.input["features"])
    megapixels = job.options(ReliefOptions).megapixels
    draw_relief(features, plan_of(job).tiles, megapixels, job.output["relief"], job.threads)
