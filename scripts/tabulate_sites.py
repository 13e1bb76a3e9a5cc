"""Write sites.csv with the columns of the anomalies and of the audit."""

from terrasift.runtime.job import Job, run_job
from terrasift.stores.findings import read_stores
from terrasift.stores.tables import sites_table
from terrasift.stores.text_files import write_csv


def main(job: Job) -> None:
    write_csv(sites_table(**read_stores(job.input)), job.output["sites"])


if __name__ == "__main__":
    run_job(main)
