"""Put the tables and the GIS files that the pages offer inside the report."""

from terrasift.pages.downloads import pack_downloads
from terrasift.runtime.job import Job, run_job


def main(job: Job) -> None:
    pack_downloads(list(job.input.values()), job.output["downloads"])


if __name__ == "__main__":
    run_job(main)
