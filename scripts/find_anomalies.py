"""Find anomalies and unusual places."""

from terrasift.runtime.job import Job, run_job
from terrasift.stages.find_anomalies import find_anomalies
from terrasift.stages.options import AnomalyOptions
from terrasift.stores.anomaly_tables import unusual_table
from terrasift.stores.features import Features
from terrasift.stores.null_field import NullField
from terrasift.stores.nulls import drawn_for
from terrasift.stores.space import Space
from terrasift.stores.text_files import write_csv
from terrasift.stores.units import Units
from terrasift.stores.working import read_store, write_store


def main(job: Job) -> None:
    features, units = (
        read_store(Features, job.input["features"]),
        read_store(Units, job.input["units"]),
    )
    space = read_store(Space, job.input["space"])
    null_field, drawn = read_store(NullField, job.input["null_field"]), drawn_for(job)
    found = find_anomalies(
        features, space, units, job.options(AnomalyOptions), job.threads, null_field, drawn
    )
    write_store(found, job.output["anomalies"])
    write_csv(unusual_table(found, features, units), job.output["unusual_places"])


if __name__ == "__main__":
    run_job(main)
