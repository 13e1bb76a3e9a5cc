"""Write clusters.gpkg, clusters.tif with its QGIS style, and the downloads that the pages offer."""

from terrasift.ground.sites.plan_file import plan_of
from terrasift.pages.downloads import pack_downloads
from terrasift.report.findings import read_findings
from terrasift.report.gis_files import write_gis
from terrasift.report.options import ReportOptions
from terrasift.report.study import ReportedStudy
from terrasift.runtime.job import Job
from terrasift.study.run_record import record_of


def main(job: Job) -> None:
    layout = plan_of(job).layout
    findings = read_findings(job.input, record_of(job, layout.size_km))
    study, body = ReportedStudy(findings, job.options(ReportOptions)), layout.body
    gis_files = [job.output[name] for name in ("vectors", "raster", "style")]
    write_gis(study, body, *gis_files)
    tables = [path for path in job.input.values() if path.suffix == ".csv"]
    pack_downloads([*gis_files, *tables], job.output["downloads"], len(findings.features))
