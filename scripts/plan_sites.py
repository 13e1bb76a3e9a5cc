"""Lay out the sites and their batches."""

from terrasift.clusters.model_sites import plan_for_model
from terrasift.ground.options import PlanOptions
from terrasift.ground.sites.plan_file import write_plan
from terrasift.ground.sites.plan_sites import named_by_content
from terrasift.runtime.job import Job
from terrasift.study.known_tiles import KnownTiles


def main(job: Job) -> None:
    options = job.options(PlanOptions)
    known = KnownTiles(job.folder.path, options.tiles, options.dem_crs, job.run["checksums"])
    plan = plan_for_model(options, known.tiles)
    method = job.about("compute_features")["method"]
    write_plan(named_by_content(plan, method, job.folder.checksums.of), job.output["plan"])
