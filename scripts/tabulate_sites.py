"""Write the tables that draw on several kinds of finding: sites.csv and anomalies.csv."""

from terrasift.runtime.job import Job, run_job
from terrasift.stores.anomaly_tables import anomalies_table, same_as_clusters
from terrasift.stores.findings import read_stores
from terrasift.stores.tables import sites_table
from terrasift.stores.text_files import write_csv


def main(job: Job) -> None:
    stores = read_stores(job.input)
    anomalies, features, verdicts = stores["anomalies"], stores["features"], stores.pop("verdicts")
    same_as = same_as_clusters(anomalies, features, stores["clusters"], verdicts)
    table = anomalies_table(anomalies, features, stores["units"], same_as)
    write_csv(table, job.output["anomaly_table"])
    write_csv(sites_table(**stores), job.output["sites"])


if __name__ == "__main__":
    run_job(main)
