"""Amendments to Snakemake's SLURM executor (2.0 to 2.8), which has no settings for them.

It takes a job that has left the queue for one that is running, so without accounting a short
MinJobAge or a hidden partition makes it wait for ever. So does one failed query, after which it
forgets its jobs. And it reads the account 012345 as a number.
"""

import os
import shlex
import subprocess
import time
from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path
from typing import Any

LONGEST_PAUSE_S, SLOW_DISK_S, LONGEST_SILENCE_S, ANSWER_S = 20, 45, 3600, 120


def amend_executor(executor: Any, account: str | None, partition: str | None) -> None:
    """Change the executor's class in place. A rule's own account or partition still wins."""
    check, account_of, partition_of = (
        executor.check_active_jobs,
        executor.get_account_arg,
        executor.get_partition_arg,
    )
    last_seen: dict[str, float] = {}
    reported: set[str] = set()
    os.environ["SQUEUE_ALL"] = "1"

    def noting(report: Callable[..., None]) -> Callable[..., None]:
        def noted(self: Any, job_info: Any, *arguments: Any, **options: Any) -> None:
            reported.add(job_info.external_jobid)
            report(self, job_info, *arguments, **options)

        return noted

    async def check_active_jobs(self: Any, jobs: list[Any]) -> AsyncIterator[Any]:
        async for _ in check(self, jobs):
            pass
        unfinished = [each for each in jobs if each.external_jobid not in reported]
        pause = self.next_seconds_between_status_checks
        self.next_seconds_between_status_checks = min(pause, LONGEST_PAUSE_S)
        queued, now = _queued(self.run_uuid) if unfinished else set(), time.monotonic()
        for each in unfinished:
            if each.external_jobid in (queued or ()) or each.external_jobid not in last_seen:
                last_seen[each.external_jobid] = now
            absent_s = now - last_seen[each.external_jobid]
            if absent_s and queued is not None and all(Path(o).exists() for o in each.job.output):
                self.report_job_success(each)
            elif absent_s > (LONGEST_SILENCE_S if queued is None else SLOW_DISK_S):
                cause = (
                    "SLURM has not answered for an hour."
                    if queued is None
                    else (f"SLURM job {each.external_jobid} left the queue without its results.")
                )
                self.report_job_error(each, msg=cause)
            else:
                yield each

    def get_account_arg(self: Any, job: Any) -> Iterator[str]:
        if job.resources.get("slurm_account"):
            yield from account_of(self, job)
        else:
            yield f" -A {shlex.quote(account)}" if account else ""

    def get_partition_arg(self: Any, job: Any) -> str:
        if partition and not job.resources.get("slurm_partition"):
            return f" -p {shlex.quote(partition)}"
        return partition_of(self, job)

    executor.check_active_jobs = check_active_jobs
    executor.report_job_success = noting(executor.report_job_success)
    executor.report_job_error = noting(executor.report_job_error)
    executor.get_account_arg, executor.get_partition_arg = get_account_arg, get_partition_arg


def _queued(run: str) -> set[str] | None:
    """The run's jobs that have not ended, or None if SLURM does not say."""
    command = ["squeue", "--all", "--array", "--noheader", "--format=%i", f"--name={run}"]
    try:
        answer = subprocess.run(
            command, capture_output=True, text=True, check=True, timeout=ANSWER_S
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return set(answer.stdout.split())
