"""Cut the images into tiles for the report's map."""

from terrasift.ground.features.record import Features
from terrasift.ground.sites.plan_file import plan_of
from terrasift.inputs.images import open_images
from terrasift.pages.maps.image_tiles import draw_images
from terrasift.pages.options import ImageOptions
from terrasift.runtime.job import Job
from terrasift.runtime.working import read_store


def main(job: Job) -> None:
    features = read_store(Features, job.input["features"])
    options = job.options(ImageOptions)
    images = open_images(options.paths, plan_of(job).layout.body)
    draw_images(features, images, options.megapixels, job.output["images"], job.threads)
