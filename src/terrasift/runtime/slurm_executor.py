"""Snakemake's SLURM executor, extended where it has no setting or resource.

It takes a job that has left the queue for one that is running, so without accounting a short
MinJobAge or a hidden partition makes it wait for ever. So does one failed query, after which it
forgets its jobs. It refuses any account on a cluster without accounting. And it cancels the jobs on
a list that is empty during each query, and lacks those that are being submitted.
"""

import shlex
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import snakemake_executor_plugin_slurm as slurm
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from terrasift.runtime.library_internals import keep_off_nodes, named_clusters, stop_submitting
from terrasift.runtime.record import UNCANCELLED
from terrasift.runtime.slurm_queue import ACTIVE, FAILED, Status, accounted, ask, queued

SLOW_DISK_S = 45
LONGEST_REQUEUE_S = 600
LONGEST_SILENCE_S = 3600


def register_slurm_executor(account: str | None) -> None:
    """Offer it under the plugin's own name, so that every ``--slurm-...`` option still applies."""
    plugin = ModuleType(slurm.__name__)
    vars(plugin).update(
        Executor=type("Executor", (SlurmExecutor,), {"account": account}),
        ExecutorSettings=slurm.ExecutorSettings,
        common_settings=slurm.common_settings,
    )
    ExecutorPluginRegistry().register_plugin(slurm.__name__, plugin)


class SlurmExecutor(slurm.Executor):
    """It submits as the plugin does, and follows and cancels jobs by the run's name."""

    account: str | None = None

    def get_account_arg(self, job: Any) -> Iterator[str]:
        """A rule's own account wins."""
        name = job.resources.get("slurm_account") or self.account
        yield f" -A {shlex.quote(str(name))}" if name else ""

    async def check_active_jobs(self, active_jobs: list[Any]) -> AsyncIterator[Any]:
        """Report the jobs that have ended, and yield the rest."""
        queue = queued(self.run_uuid) if active_jobs else {}
        # squeue shows only its own cluster, and a site may send jobs to another.
        is_short = any(each.external_jobid not in (queue or {}) for each in active_jobs)
        accounts = accounted(self.run_uuid) if is_short else {}
        for each in active_jobs:
            if not self._report_if_ended(each, queue, accounts):
                yield each

    def cancel_jobs(self, active_jobs: list[Any]) -> None:
        """Cancel every job of the run, whatever is on the list."""
        local = ["scancel", f"--name={self.run_uuid}"]
        _note_uncancelled([local])
        stop_submitting(self)
        failed = [local] if ask(local) is None else []
        accounts = (accounted(self.run_uuid) or {}).values()
        clusters = {each.cluster for each in accounts if each.state in ACTIVE and each.cluster}
        others = [[*local, f"--clusters={c}"] for c in sorted(clusters | named_clusters(self))]
        _note_uncancelled(failed + others)
        failed += [command for command in others if ask(command) is None]
        _note_uncancelled(failed)
        for command in failed:
            self.logger.warning(f"SLURM did not cancel the jobs. Run: {shlex.join(command)}")

    def _report_if_ended(
        self, each: Any, queue: dict[str, Status] | None, accounts: dict[str, Status] | None
    ) -> bool:
        in_queue = (queue or {}).get(each.external_jobid)
        state, nodes, _ = in_queue or (accounts or {}).get(each.external_jobid, Status())
        now = time.monotonic()
        if state or "seen" not in each.aux:
            each.aux["seen"] = now
            each.aux["is_elsewhere"] = bool(state) and not in_queue and queue is not None
        absent_s = now - each.aux["seen"]
        is_answered = (accounts if each.aux["is_elsewhere"] else queue) is not None
        has_left = absent_s > 0 and is_answered

        if state == "NODE_FAIL" and nodes:
            keep_off_nodes(self, nodes)
        if self._awaits_requeue(each, state, now):
            return False
        if state == "COMPLETED" or (has_left and all(Path(o).exists() for o in each.job.output)):
            self.report_job_success(each)
            self._tidy_log(each)
        elif state in FAILED or (has_left and absent_s > SLOW_DISK_S):
            end = f"ended as {state}" if state else "left the queue without its results"
            log = str(each.aux["slurm_logfile"])
            self.report_job_error(
                each, msg=f"SLURM job {each.external_jobid} {end}.", aux_logs=[log]
            )
        elif absent_s > LONGEST_SILENCE_S:
            self.report_job_error(each, msg="SLURM has not answered for an hour.")
        else:
            return False
        return True

    def _awaits_requeue(self, each: Any, state: str, now: float) -> bool:
        """With --slurm-requeue, SLURM is given some time to start again a job whose node failed."""
        if state != "NODE_FAIL" or not self.workflow.executor_settings.requeue:
            each.aux.pop("node_failed", None)
            return False
        return now - each.aux.setdefault("node_failed", now) < LONGEST_REQUEUE_S

    def _tidy_log(self, each: Any) -> None:
        if not self.workflow.executor_settings.keep_successful_logs:
            with suppress(OSError):
                Path(each.aux["slurm_logfile"]).unlink()


def _note_uncancelled(commands: list[list[str]]) -> None:
    """The command that started the workflow may have to kill it before SLURM answers."""
    with suppress(OSError):  # Another workflow's folder is not a results folder.
        Path(UNCANCELLED).write_text("; ".join(map(shlex.join, commands)), encoding="utf-8")
