"""Find anomalies and unusual places."""

from terrasift.ground.features.record import Features
from terrasift.ground.space.record import Space
from terrasift.ground.units.record import Units
from terrasift.novelty.anomalies.finding import find_anomalies
from terrasift.novelty.anomalies.tables import unusual_table
from terrasift.novelty.nulls.drawn import drawn_for
from terrasift.novelty.nulls.field_record import NullField
from terrasift.novelty.options import AnomalyOptions
from terrasift.runtime.job import Job
from terrasift.runtime.text_files import write_csv
from terrasift.runtime.working import read_store, write_store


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
