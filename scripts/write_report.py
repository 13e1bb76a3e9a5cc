"""Write the report."""

import shutil

from terrasift.report.pages.writing import write_report
from terrasift.runtime.job import Job, run_job
from terrasift.stages.options import ReportOptions
from terrasift.stores.findings import read_findings
from terrasift.stores.plan import read_plan


def main(job: Job) -> None:
    findings, plan = read_findings(job.input), read_plan(job.input["plan"])
    write_report(findings, job.options(ReportOptions), plan, job.output["index"], job.threads)
    # Snakemake's own report takes a folder of figures, which it deletes whole before a rerun.
    job.output["figures"].mkdir()
    for figure in job.output["index"].parent.rglob("*.svg"):
        shutil.copy(figure, job.output["figures"])


if __name__ == "__main__":
    run_job(main)
