"""Write the report."""

from terrasift.ground.sites.plan_file import plan_of
from terrasift.report.findings import read_findings
from terrasift.report.options import ReportOptions
from terrasift.report.writing import write_report
from terrasift.runtime.job import Job
from terrasift.study.run_record import record_of


def main(job: Job) -> None:
    plan, index = plan_of(job), job.output["pages"] / "index.html"
    findings = read_findings(job.input, record_of(job, plan.layout.size_km))
    options = job.options(ReportOptions)
    relief, images = job.input["relief"], job.input.get("images")
    write_report(findings, options, plan, index, job.threads, relief, images)
