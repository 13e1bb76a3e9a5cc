"""Write sites.csv, indexes.csv and choices.csv."""

from terrasift.runtime.job import Job, run_job
from terrasift.stores.anomalies import Anomalies
from terrasift.stores.audit import Audit
from terrasift.stores.clusters import Clusters
from terrasift.stores.features import read_features
from terrasift.stores.tables import cluster_tables
from terrasift.stores.text_files import write_csv
from terrasift.stores.units import Units
from terrasift.stores.working import read_store


def main(job: Job) -> None:
    features, units = read_features(job.input["features"]), read_store(Units, job.input["units"])
    clusters = read_store(Clusters, job.input["clusters"])
    anomalies = read_store(Anomalies, job.input["anomalies"]) if "anomalies" in job.input else None
    audit = read_store(Audit, job.input["audit"]) if "audit" in job.input else None
    for name, table in cluster_tables(features, units, clusters, anomalies, audit).items():
        write_csv(table, job.output[name])


if __name__ == "__main__":
    run_job(main)
