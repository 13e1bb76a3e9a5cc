"""Draw one share of the null planets of the step that its batch names."""

from dataclasses import replace

from terrasift.audit.options import KindOptions
from terrasift.audit.units import audit_nulls
from terrasift.clusters.record import Clusters
from terrasift.ground.features.record import Features
from terrasift.ground.space.record import Space
from terrasift.ground.units.record import Units
from terrasift.novelty.anomalies.finding import anomaly_nulls
from terrasift.novelty.nulls.drawn import NullShare
from terrasift.novelty.nulls.field_record import NullField
from terrasift.novelty.options import AnomalyOptions, VerdictOptions
from terrasift.novelty.verdicts.judging import verdict_nulls
from terrasift.runtime.job import Job
from terrasift.runtime.replicates import Replicates
from terrasift.runtime.working import read_store, write_store


def nulls_of(job: Job) -> Replicates | None:
    features, units = (
        read_store(Features, job.input["features"]),
        read_store(Units, job.input["units"]),
    )
    null_field = read_store(NullField, job.input["null_field"])
    if "space" in job.input:
        space = read_store(Space, job.input["space"])
        if job.step == "find_anomalies":
            return anomaly_nulls(features, space, units, job.options(AnomalyOptions), null_field)
        return audit_nulls(features, space, units, job.options(KindOptions), null_field)
    clusters = read_store(Clusters, job.input["clusters"])
    options = job.options(VerdictOptions)
    return verdict_nulls(features, units, clusters, options, job.threads, null_field)


def main(job: Job) -> None:
    step, _, share, shares = job.batch.split("-")
    nulls = nulls_of(replace(job, step=step))
    drawn = nulls.some(range(int(share), nulls.count, int(shares)), job.threads) if nulls else {}
    write_store(NullShare(tuple(drawn), tuple(drawn.values())), job.output["share"])
