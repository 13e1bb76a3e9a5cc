"""Draw one share of the null planets of the step that its batch names."""

from dataclasses import replace

from terrasift.runtime.job import Job, run_job
from terrasift.runtime.replicates import Replicates
from terrasift.stages.audit_map import audit_nulls
from terrasift.stages.find_anomalies import anomaly_nulls
from terrasift.stages.judge_clusters import verdict_nulls
from terrasift.stages.options import AnomalyOptions, KindOptions, VerdictOptions
from terrasift.stores.clusters import Clusters
from terrasift.stores.features import Features
from terrasift.stores.null_field import NullField
from terrasift.stores.nulls import NullShare
from terrasift.stores.space import Space
from terrasift.stores.units import Units
from terrasift.stores.working import read_store, write_store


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


if __name__ == "__main__":
    run_job(main)
