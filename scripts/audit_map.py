"""Compare and split the map's units, and write the whole audit."""

from dataclasses import replace

from terrasift.audit.options import KindOptions
from terrasift.audit.record import Audit, Contacts
from terrasift.audit.tables import audit_tables
from terrasift.audit.units import audit_map
from terrasift.ground.features.record import Features
from terrasift.ground.parcels.files import read_working_parcels
from terrasift.ground.space.record import Space
from terrasift.ground.units.record import Units
from terrasift.novelty.nulls.drawn import drawn_for
from terrasift.novelty.nulls.field_record import NullField
from terrasift.runtime.job import Job
from terrasift.runtime.text_files import write_csv
from terrasift.runtime.working import read_store, write_store


def main(job: Job) -> None:
    features = read_store(Features, job.input["features"])
    space, units = read_store(Space, job.input["space"]), read_store(Units, job.input["units"])
    contacts = read_store(Contacts, job.input["tested_contacts"]).each
    audit = replace(read_store(Audit, job.input["by_parcel"]), contacts=contacts)
    null_field, options = read_store(NullField, job.input["null_field"]), job.options(KindOptions)
    audit = audit_map(
        audit, features, space, units, options, job.threads, null_field, drawn_for(job)
    )
    parcels = read_working_parcels(job.input["parcels"], features)
    write_store(audit, job.output["audit"])
    for name, table in audit_tables(audit, features, parcels, units).items():
        write_csv(table, job.output[name])
