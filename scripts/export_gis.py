"""Write clusters.gpkg, and clusters.tif with its QGIS style."""

from terrasift.ground.sites.plan_file import plan_of
from terrasift.report.findings import read_findings
from terrasift.report.gis_files import write_gis
from terrasift.report.options import ReportOptions
from terrasift.report.study import ReportedStudy
from terrasift.runtime.job import Job, run_job
from terrasift.study.run_record import record_of


def main(job: Job) -> None:
    layout = plan_of(job).layout
    findings = read_findings(job.input, record_of(job, layout.size_km))
    study, body = ReportedStudy(findings, job.options(ReportOptions)), layout.body
    write_gis(study, body, job.output["vectors"], job.output["raster"], job.output["style"])


if __name__ == "__main__":
    run_job(main)
