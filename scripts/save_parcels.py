"""Write parcels.nc."""

from terrasift.ground.parcels.files import save_working_parcels
from terrasift.runtime.job import Job


def main(job: Job) -> None:
    save_working_parcels(job.input["parcels"], job.output["saved_parcels"])
