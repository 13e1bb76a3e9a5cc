"""The two things that Snakemake's SLURM executor has no setting or resource for.

It takes a job that has left the queue for one that is running, so without accounting a short
MinJobAge or a hidden partition makes it wait for ever. So does one failed query, after which it
forgets its jobs. And it refuses any account on a cluster without accounting.
"""

import shlex
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

SLOW_DISK_S, LONGEST_SILENCE_S, ANSWER_S = 45, 3600, 120
FAILED = {"BOOT_FAIL", "CANCELLED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "TIMEOUT"}


def adapt_slurm_executor(account: str | None) -> None:
    """Change the executor's class in place, if it is loaded. A rule's own account still wins."""
    if not (plugin := sys.modules.get("snakemake_executor_plugin_slurm")):
        return

    def get_account_arg(self: Any, job: Any) -> Iterator[str]:
        name = job.resources.get("slurm_account") or account
        yield f" -A {shlex.quote(str(name))}" if name else ""

    plugin.Executor.get_account_arg = get_account_arg
    plugin.Executor.check_active_jobs = check_active_jobs


async def check_active_jobs(executor: Any, jobs: list[Any]) -> AsyncIterator[Any]:
    """Report the jobs that have ended, and yield the rest."""
    states, now = _states(executor.run_uuid) if jobs else {}, time.monotonic()
    for each in jobs:
        state = (states or {}).get(each.external_jobid)
        if state or "seen" not in each.aux:
            each.aux["seen"] = now
        absent_s = now - each.aux["seen"]
        has_left = absent_s > 0 and states is not None
        if state == "COMPLETED" or (has_left and all(Path(o).exists() for o in each.job.output)):
            executor.report_job_success(each)
        elif state in FAILED or (has_left and absent_s > SLOW_DISK_S):
            end = f"ended as {state}" if state else "left the queue without its results"
            cause, log = f"SLURM job {each.external_jobid} {end}.", str(each.aux["slurm_logfile"])
            executor.report_job_error(each, msg=cause, aux_logs=[log])
        elif absent_s > LONGEST_SILENCE_S:
            executor.report_job_error(each, msg="SLURM has not answered for an hour.")
        else:
            yield each


def _states(run: str) -> dict[str, str] | None:
    """The state of each of the run's jobs that SLURM remembers, or None if it does not answer."""
    command = ["squeue", "--all", "--array", "--states=all", "--noheader", "--format=%i %T"]
    try:
        answer = subprocess.check_output(
            [*command, f"--name={run}"], stderr=subprocess.DEVNULL, text=True, timeout=ANSWER_S
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return dict(line.partition(" ")[::2] for line in answer.splitlines())
