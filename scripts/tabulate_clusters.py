"""Write sites.csv, indexes.csv and choices.csv."""

from terrasift.report.findings import read_stores
from terrasift.report.tables import cluster_tables
from terrasift.runtime.job import Job
from terrasift.runtime.text_files import write_csv


def main(job: Job) -> None:
    for name, table in cluster_tables(**read_stores(job.input)).items():
        write_csv(table, job.output[name])
