"""Write sites.csv and indexes.csv."""

from terrasift.job import Job, run_job
from terrasift.store import read_dataset, write_csv
from terrasift.tables import indexes_table, sites_table


def main(job: Job) -> None:
    features, units, clusters = (
        read_dataset(job.input[name], name) for name in ("features", "units", "clusters")
    )
    write_csv(sites_table(features, units, clusters), job.output["sites"])
    write_csv(indexes_table(clusters), job.output["indexes"])


if __name__ == "__main__":
    run_job(main)
