"""Place the sites where a search by example sees them."""

from terrasift.ground.features.record import Features
from terrasift.ground.options import SpaceOptions
from terrasift.ground.parcels.files import read_working_parcels
from terrasift.runtime.job import Job
from terrasift.runtime.working import read_store, write_store
from terrasift.search.similar.likeness_record import Likeness
from terrasift.search.similar.searched_ground import parcels_by_site, searched_ground


def main(job: Job) -> None:
    features = read_store(Features, job.input["features"])
    parcels = read_working_parcels(job.input["parcels"], features)
    ground = searched_ground([(features, parcels)], job.options(SpaceOptions).use)
    write_store(Likeness(ground.averaged(parcels_by_site(parcels)).z), job.output["likeness"])
