"""Compute the features of one batch of sites."""

from terrasift.features import compute_features
from terrasift.job import Job, run_job
from terrasift.sites.plan import Plan
from terrasift.store import write_dataset
from terrasift.study import open_mask


def main(job: Job) -> None:
    plan = Plan.read(job.input["plan"])
    batch = plan.batches[job.wildcards["batch"]]
    features = compute_features(
        [plan.tiles[i] for i in batch.tiles],
        plan.layout,
        batch.sites,
        job.settings["features"]["families"],
        job.settings["sites"]["min_valid_share"],
        open_mask(job.settings, plan.layout),
        plan.centres(batch.sites),
    )
    write_dataset(features, job.output["batch"], "batch")


if __name__ == "__main__":
    run_job(main)
