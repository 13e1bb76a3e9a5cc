"""Compare the clusters with the units, and give each a verdict."""

from terrasift.runtime.job import Job, run_job
from terrasift.stages.judge_clusters import judge_clusters
from terrasift.stages.options import VerdictOptions
from terrasift.stores.clusters import Clusters
from terrasift.stores.features import Features
from terrasift.stores.null_field import NullField
from terrasift.stores.nulls import drawn_for
from terrasift.stores.tables import novelty_tables
from terrasift.stores.text_files import write_csv
from terrasift.stores.units import Units
from terrasift.stores.working import read_store, write_store


def main(job: Job) -> None:
    features, units = (
        read_store(Features, job.input["features"]),
        read_store(Units, job.input["units"]),
    )
    clusters = read_store(Clusters, job.input["clusters"])
    null_field, drawn = read_store(NullField, job.input["null_field"]), drawn_for(job)
    verdicts = judge_clusters(
        features, units, clusters, job.options(VerdictOptions), job.threads, null_field, drawn
    )
    write_store(verdicts, job.output["verdicts"])
    for name, table in novelty_tables(verdicts, units).items():
        write_csv(table, job.output[name])


if __name__ == "__main__":
    run_job(main)
