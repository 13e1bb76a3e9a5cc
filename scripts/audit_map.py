"""Audit the map's units and contacts."""

from terrasift.runtime.job import Job, run_job
from terrasift.stages.audit_map import audit_map
from terrasift.stages.options import AuditOptions
from terrasift.stores.audit_tables import audit_tables
from terrasift.stores.features import read_features
from terrasift.stores.null_field import NullField
from terrasift.stores.nulls import drawn_for
from terrasift.stores.parcels import read_parcels
from terrasift.stores.space import Space
from terrasift.stores.text_files import write_csv
from terrasift.stores.units import Units
from terrasift.stores.working import read_store, write_store


def main(job: Job) -> None:
    features, units = read_features(job.input["features"]), read_store(Units, job.input["units"])
    space, parcels = (
        read_store(Space, job.input["space"]),
        read_parcels(job.input["parcels"], features),
    )
    null_field, drawn = read_store(NullField, job.input["null_field"]), drawn_for(job)
    audit = audit_map(
        features,
        space,
        units,
        job.options(AuditOptions),
        job.threads,
        None,
        null_field,
        drawn,
        parcels,
    )
    write_store(audit, job.output["audit"])
    for name, table in audit_tables(audit, features, parcels, units).items():
        write_csv(table, job.output[name])


if __name__ == "__main__":
    run_job(main)
