"""Compare the clusters with the units, and give each a verdict."""

from terrasift.clusters.record import Clusters
from terrasift.ground.features.record import Features
from terrasift.ground.units.record import Units
from terrasift.novelty.nulls.drawn import drawn_for
from terrasift.novelty.nulls.field_record import NullField
from terrasift.novelty.options import VerdictOptions
from terrasift.novelty.verdicts.judging import judge_clusters
from terrasift.runtime.job import Job
from terrasift.runtime.working import read_store, write_store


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
