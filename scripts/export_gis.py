"""Write clusters.gpkg, and clusters.tif with its QGIS style."""

from terrasift.report.gis.files import write_gis
from terrasift.report.study import ReportedStudy
from terrasift.runtime.job import Job, run_job
from terrasift.stages.options import ReportOptions
from terrasift.stores.findings import read_findings
from terrasift.stores.plan import read_plan


def main(job: Job) -> None:
    study = ReportedStudy(read_findings(job.input), job.options(ReportOptions))
    body = read_plan(job.input["plan"]).layout.body
    write_gis(study, body, job.output["vectors"], job.output["raster"], job.output["style"])


if __name__ == "__main__":
    run_job(main)
