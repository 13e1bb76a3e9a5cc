"""Cluster the sites, and keep the chosen partition and its model."""

from terrasift.job import Job, run_job
from terrasift.store import read_dataset, write_dataset
from terrasift.validity.selection import select_partition


def main(job: Job) -> None:
    features = read_dataset(job.input["features"], "features")
    codes = (
        read_dataset(job.input["units"], "units")["code"].values if "units" in job.input else None
    )
    clusters, model = select_partition(features, job.settings, job.threads, codes)
    write_dataset(clusters, job.output["clusters"], "clusters")
    write_dataset(model, job.output["model"], "model")


if __name__ == "__main__":
    run_job(main)
