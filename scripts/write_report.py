"""Write the report."""

from terrasift.job import Job, run_job
from terrasift.report.pages import write_report
from terrasift.report.stored import read_findings
from terrasift.sites.plan import Plan


def main(job: Job) -> None:
    findings, plan = read_findings(job.input), Plan.read(job.input["plan"])
    write_report(findings, plan, job.output["index"], job.threads)


if __name__ == "__main__":
    run_job(main)
