"""Place the sites where a search by example sees them."""

from terrasift.runtime.job import Job, run_job
from terrasift.stages.options import SpaceOptions
from terrasift.stores.features import Features
from terrasift.stores.likeness import Likeness
from terrasift.stores.parcels import read_parcels
from terrasift.stores.searched_ground import parcels_by_site, searched_ground
from terrasift.stores.working import read_store, write_store


def main(job: Job) -> None:
    features = read_store(Features, job.input["features"])
    parcels = read_parcels(job.input["parcels"], features)
    ground = searched_ground([(features, parcels)], job.options(SpaceOptions).use)
    write_store(Likeness(ground.averaged(parcels_by_site(parcels)).z), job.output["likeness"])


if __name__ == "__main__":
    run_job(main)
