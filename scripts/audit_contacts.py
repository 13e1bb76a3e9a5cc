"""Trace the map's contacts, and test each against chance."""

from dataclasses import asdict

from terrasift.audit.contacts.testing import tested_contacts
from terrasift.audit.options import ContactOptions
from terrasift.audit.record import Contacts
from terrasift.ground.features.record import Features
from terrasift.ground.parcels.files import read_working_parcels
from terrasift.ground.units.record import Units
from terrasift.inputs.maps.geology import open_map
from terrasift.runtime.job import Job
from terrasift.runtime.working import read_store, write_store


def main(job: Job) -> None:
    features = read_store(Features, job.input["features"])
    units, options = read_store(Units, job.input["units"]), job.options(ContactOptions)
    found = Contacts(())
    if units.sites.any():
        parcels = read_working_parcels(job.input["parcels"], features)
        units_at = open_map(**asdict(options.geology)).units_at
        testing = options.p_value, options.seed, job.threads
        found = Contacts(tested_contacts(features, parcels, units, units_at, *testing))
    write_store(found, job.output["tested_contacts"])
