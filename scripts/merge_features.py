"""Merge the batches, and delete those of earlier plans."""

from pathlib import Path

from terrasift.features import merge_features
from terrasift.job import Job, run_job
from terrasift.sites.plan import Plan
from terrasift.store import read_dataset, write_csv, write_dataset
from terrasift.tables import features_table


def main(job: Job) -> None:
    plan, folder = Plan.read(job.input["plan"]), job.input["plan"].with_name("batches")
    batches = [read_dataset(folder / f"{name}.nc", "batch") for name in plan.batches]
    features = merge_features(batches, plan)
    write_dataset(features, job.output["store"], "features")
    write_csv(features_table(features), job.output["table"])
    for path in [*folder.iterdir(), *Path("logs/compute_features").glob("*.log")]:
        if path.stem not in plan.batches:
            path.unlink()


if __name__ == "__main__":
    run_job(main)
