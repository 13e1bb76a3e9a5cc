"""Say what each parcel looks like, from the rest of the map."""

from terrasift.audit.options import AuditOptions
from terrasift.audit.parcels import audit_parcels
from terrasift.ground.features.record import Features
from terrasift.ground.parcels.files import read_working_parcels
from terrasift.ground.space.record import Space
from terrasift.ground.units.record import Units
from terrasift.runtime.job import Job
from terrasift.runtime.working import read_store, write_store


def main(job: Job) -> None:
    features = read_store(Features, job.input["features"])
    space, units = read_store(Space, job.input["space"]), read_store(Units, job.input["units"])
    parcels = read_working_parcels(job.input["parcels"], features)
    audit = audit_parcels(features, space, parcels, units, job.options(AuditOptions))
    write_store(audit, job.output["by_parcel"])
