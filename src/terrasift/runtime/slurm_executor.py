"""What Snakemake's SLURM executor has no setting or resource for.

It takes a job that has left the queue for one that is running, so without accounting a short
MinJobAge or a hidden partition makes it wait for ever. So does one failed query, after which it
forgets its jobs. It refuses any account on a cluster without accounting. And it cancels the jobs on
a list that is empty during each query, and lacks those that are being submitted.
"""

import shlex
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from terrasift.runtime.record import WORK

SLOW_DISK_S, LONGEST_SILENCE_S, ANSWER_S = 45, 3600, 120
FAILED = {"BOOT_FAIL", "CANCELLED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "TIMEOUT"}
ACTIVE = {"COMPLETING", "CONFIGURING", "PENDING", "REQUEUED", "RESIZING", "RUNNING", "SUSPENDED"}
# Within the results folder. It holds the commands that are yet to cancel a stopped run's jobs.
UNCANCELLED = f"{WORK}/uncancelled"
# sacct looks back only to midnight, and the cluster's clock may be in another zone.
SINCE = f"{datetime.now() - timedelta(days=1):%Y-%m-%dT%H:%M}"


def adapt_slurm_executor(account: str | None) -> None:
    """Change the executor's class in place, if it is loaded. A rule's own account still wins."""
    if not (plugin := sys.modules.get("snakemake_executor_plugin_slurm")):
        return

    def get_account_arg(self: Any, job: Any) -> Iterator[str]:
        name = job.resources.get("slurm_account") or account
        yield f" -A {shlex.quote(str(name))}" if name else ""

    plugin.Executor.get_account_arg = get_account_arg
    plugin.Executor.check_active_jobs = check_active_jobs
    plugin.Executor.cancel_jobs = cancel_jobs


async def check_active_jobs(executor: Any, jobs: list[Any]) -> AsyncIterator[Any]:
    """Report the jobs that have ended, and yield the rest."""
    queue, now = _queued(executor.run_uuid) if jobs else {}, time.monotonic()
    # squeue shows only its own cluster, and a site may send jobs to another.
    is_short = any(each.external_jobid not in (queue or {}) for each in jobs)
    accounts = _accounted(executor.run_uuid) if is_short else {}
    for each in jobs:
        queued = (queue or {}).get(each.external_jobid)
        state = queued or (accounts or {}).get(each.external_jobid, ("", ""))[0]
        if state or "seen" not in each.aux:
            each.aux |= {
                "seen": now,
                "is_elsewhere": bool(state and not queued and queue is not None),
            }
        absent_s = now - each.aux["seen"]
        has_left = absent_s > 0 and (accounts if each.aux["is_elsewhere"] else queue) is not None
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


def cancel_jobs(executor: Any, jobs: list[Any]) -> None:
    """Cancel by the run's name, which every job has, whatever is on the list of ``jobs``."""
    local = ["scancel", f"--name={executor.run_uuid}"]
    _note_uncancelled([local])
    # Newer versions of the plugin submit from a pool of threads, and know of other clusters.
    if submitting := getattr(executor, "_job_submission_executor", None):
        submitting.shutdown(cancel_futures=True)
    failed = [local] * (_ask(local) is None)
    accounts = (_accounted(executor.run_uuid) or {}).values()
    clusters = {cluster for state, cluster in accounts if state in ACTIVE and cluster}
    for stated in getattr(executor, "_submitted_job_clusters", ()):
        clusters |= set(str(stated).split(","))
    others = [[*local, f"--clusters={cluster}"] for cluster in sorted(clusters)]
    _note_uncancelled(failed + others)
    failed += [command for command in others if _ask(command) is None]
    _note_uncancelled(failed)
    for command in failed:
        executor.logger.warning(f"SLURM did not cancel the jobs. Run: {shlex.join(command)}")


def _note_uncancelled(commands: list[list[str]]) -> None:
    """The command that started the workflow may have to kill it before SLURM answers."""
    with suppress(OSError):  # Another workflow's folder is not a results folder.
        Path(UNCANCELLED).write_text("; ".join(map(shlex.join, commands)), encoding="utf-8")


def _queued(run: str) -> dict[str, str] | None:
    """The state of each of the run's jobs in the queue, or None if SLURM does not answer."""
    options = ["--all", "--array", "--states=all", "--noheader", "--format=%i %T", f"--name={run}"]
    lines = _ask(["squeue", *options])
    return None if lines is None else dict(line.partition(" ")[::2] for line in lines)


def _accounted(run: str) -> dict[str, tuple[str, str]] | None:
    """The same with each job's cluster, from the accounts of all clusters, if there are any."""
    options = ["--clusters=all", "--allocations", "--parsable2", "--noheader", f"--name={run}"]
    lines = _ask(["sacct", *options, f"--starttime={SINCE}", "--format=JobID,State,Cluster"])
    if lines is None:
        return None
    rows = ([*line.split("|"), "", ""][:3] for line in lines)
    # A state may go on, as in "CANCELLED by 1000".
    found = ((job, state.partition(" ")[0], cluster) for job, state, cluster in rows)
    return {job: (s, cluster) for job, s, cluster in found if s in {"COMPLETED", *ACTIVE, *FAILED}}


def _ask(command: list[str]) -> list[str] | None:
    try:
        answer = subprocess.check_output(
            command, stderr=subprocess.DEVNULL, text=True, timeout=ANSWER_S
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return answer.splitlines()
