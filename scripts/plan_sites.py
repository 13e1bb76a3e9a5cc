"""Lay out the sites and their batches."""

from terrasift.runtime.job import Job, run_job
from terrasift.stages.known_tiles import KnownTiles
from terrasift.stages.options import PlanOptions
from terrasift.stages.plan_sites import named_by_content, plan_sites
from terrasift.stores.plan import write_plan


def main(job: Job) -> None:
    options = job.options(PlanOptions)
    known = KnownTiles(job.folder.path, options.tiles, options.dem_crs, job.run["checksums"])
    plan, method = plan_sites(options, known.tiles), job.about("compute_features")["method"]
    write_plan(named_by_content(plan, method, job.folder.checksums.of), job.output["plan"])


if __name__ == "__main__":
    run_job(main)
