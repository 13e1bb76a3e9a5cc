"""Lay out the sites and their batches."""

from pathlib import Path

from terrasift.job import Job, run_job, whole_files
from terrasift.study import LAST_PLAN, plan_study


def main(job: Job) -> None:
    plan = plan_study(job.settings, Path())
    plan.write(job.output["plan"])
    with whole_files({"last": LAST_PLAN}) as partial:
        plan.write(partial["last"])


if __name__ == "__main__":
    run_job(main)
