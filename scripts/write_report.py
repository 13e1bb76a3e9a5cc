"""Write the report."""

import json

from terrasift.findings import Findings
from terrasift.job import Job, run_job
from terrasift.report.pages import write_report
from terrasift.sites.plan import Plan
from terrasift.store import read_dataset


def main(job: Job) -> None:
    stores = {
        name: read_dataset(job.input[name], name)
        for name in ("features", "units", "clusters", "novelty")
    }
    record = json.loads(job.input["record"].read_text(encoding="utf-8"))
    write_report(
        Findings(**stores, record=record), Plan.read(job.input["plan"]), job.output["index"]
    )


if __name__ == "__main__":
    run_job(main)
