"""Write clusters.gpkg, and clusters.tif with its QGIS style."""

from terrasift.job import Job, run_job
from terrasift.report.gis import write_gis
from terrasift.report.stored import read_findings
from terrasift.report.subject import Subject
from terrasift.sites.plan import Plan


def main(job: Job) -> None:
    subject, body = Subject(read_findings(job.input)), Plan.read(job.input["plan"]).layout.body
    write_gis(subject, body, job.output["vectors"], job.output["raster"], job.output["style"])


if __name__ == "__main__":
    run_job(main)
