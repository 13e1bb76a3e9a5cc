"""Write the tables that draw on several stores: of sites, anomalies and mismatches."""

from terrasift.audit.tables import mismatches_table
from terrasift.novelty.anomalies.tables import anomalies_table, same_as_clusters
from terrasift.report.findings import read_stores
from terrasift.report.tables import sites_table
from terrasift.runtime.job import Job, run_job
from terrasift.runtime.text_files import write_csv


def main(job: Job) -> None:
    stores = read_stores(job.input)
    anomalies, features, verdicts = stores["anomalies"], stores["features"], stores.pop("verdicts")
    same_as = same_as_clusters(anomalies, features, stores["clusters"], verdicts)
    table = anomalies_table(anomalies, features, stores["units"], same_as)
    outlines = stores.pop("outlines")
    write_csv(outlines.anomalies.with_areas(table, "anomaly"), job.output["anomaly_table"])
    table = mismatches_table(stores["audit"], stores["units"])
    write_csv(outlines.mismatches.with_areas(table, "mismatch"), job.output["mismatches"])
    write_csv(sites_table(**stores), job.output["sites"])


if __name__ == "__main__":
    run_job(main)
