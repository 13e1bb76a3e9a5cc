"""Write sites.csv, indexes.csv and choices.csv."""

from terrasift.job import Job, run_job
from terrasift.store import read_dataset, write_csv
from terrasift.tables import cluster_tables


def main(job: Job) -> None:
    features, units, clusters = (
        read_dataset(job.input[name], name) for name in ("features", "units", "clusters")
    )
    for name, table in cluster_tables(features, units, clusters).items():
        write_csv(table, job.output[name])


if __name__ == "__main__":
    run_job(main)
