"""Running Snakemake, with its events boiled down to a line a step."""

import json
import os
import shutil
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TimeElapsedColumn

from terrasift.errors import ERROR_PREFIX, NO_SPACE_FIX
from terrasift.runtime.guard import guarded

FULL_DISK_BYTES = 2**20


class Watcher:
    """Runs Snakemake, shows its progress, and remembers what failed."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._rules: dict[int, str] = {}
        self._jobs: dict[str, int] = {}
        self._tasks: dict[str, TaskID] = {}
        self._failed_logs: list[str] = []
        self._errors: list[str] = []
        self._scheduler_said = ""
        self._said_of_job: dict[int | None, str] = {}
        self._console = Console(stderr=True)
        columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
        self._bars = Progress(
            *columns, console=self._console, disable=not self._console.is_terminal
        )

    @property
    def saw_a_job(self) -> bool:
        """Whether there was anything to do."""
        return bool(self._rules)

    def follow(self, command: list[str], log: Path, **options: Any) -> bool:
        """Run the workflow to its end, with its output in ``log``. Returns whether it succeeded.

        The ``options`` are those of ``guarded``.
        """
        log.parent.mkdir(exist_ok=True)
        done, (reading, writing) = threading.Event(), os.pipe()
        command = [*command, "--logger", "terrasift", "--logger-terrasift-pipe", str(writing)]
        with (
            open(reading, encoding="utf-8") as events,  # noqa: PTH123
            log.open("wb") as text,
            self._bars,
            guarded(
                command, self._out, stdout=text, stderr=text, pass_fds=[writing], **options
            ) as run,
        ):
            os.close(writing)
            threading.Thread(target=self._poll, args=[done], daemon=True).start()
            for line in events:
                self.note(json.loads(line))
            done.set()
        return run.returncode == 0

    def note(self, event: dict[str, Any]) -> None:
        """Take in one event of the logger."""
        if event["event"] == "job_info":
            rule = self._rules[event["jobid"]] = event["rule_name"]
            if (title := event["rule_msg"]) and rule not in self._tasks:
                self._tasks[rule] = self._bars.add_task(title, total=None)
                if self._bars.disable:
                    self._console.print(f"{title} ...", highlight=False)
        elif event["event"] == "job_finished":
            if (task := self._tasks.get(rule := self._rules.get(event["job_id"], ""))) is not None:
                self._bars.update(task, total=self._jobs.get(rule, 1), advance=1)
        elif event["event"] == "run_info":
            self._jobs |= event["stats"] or {}
        elif event["event"] == "job_error":
            # A job that failed at first may have passed on a retry, so the last failure is told.
            self._failed_logs[:0] = event["log"][:1]
            # Some versions of Snakemake list each failure again at the end, without its message.
            job = event.get("jobid")
            self._scheduler_said = str(event.get("rule_msg") or self._said_of_job.get(job, ""))
            self._said_of_job[job] = self._scheduler_said
        else:
            self._errors.append(" ".join(event["message"].split()))

    def failure(self, workflow_log: Path) -> str:
        """The cause of a failed run, and the log that says more."""
        log = self._out / self._failed_logs[0] if self._failed_logs else workflow_log
        lines = log.read_text("utf-8", "replace").strip().splitlines() if log.exists() else []
        return f"{self._cause(lines)}\nLog: {log if lines else workflow_log}"

    def _cause(self, lines: list[str]) -> str:
        if stated := [line for line in lines if line.startswith(ERROR_PREFIX)]:
            return stated[-1].removeprefix(ERROR_PREFIX)
        # On a full disk the log itself is cut short.
        if shutil.disk_usage(self._out).free < FULL_DISK_BYTES:
            return f"{self._out}: the disk is full. {NO_SPACE_FIX}"
        if self._scheduler_said.startswith(("SLURM", "Job submission")):
            return _scheduler_cause(self._scheduler_said)
        if any(line.startswith("Traceback") for line in lines) and self._failed_logs:
            return lines[-1]
        if not self._failed_logs and (said := self._errors[:1] or lines[-1:]):
            return said[0]
        return "A step was stopped, perhaps for lack of memory. Run the same command to resume."

    def _poll(self, done: threading.Event) -> None:
        """Long steps end their log with how many of their tasks are done."""
        while not done.wait(0.5):
            for rule, task in list(self._tasks.items()):
                with suppress(OSError, ValueError, IndexError):
                    last = (self._out / "logs" / f"{rule}.log").read_bytes().split()[-1]
                    count, total = map(int, last.split(b"/"))
                    if not self._bars.tasks[task].finished:
                        # One short of the end, as the step still has its results to write.
                        self._bars.update(task, completed=count, total=total + 1)


def _scheduler_cause(message: str) -> str:
    """The executor's message, without the command that it quotes."""
    said = " ".join(message.partition("sbatch call:")[0].split())
    if "sbatch" in said:
        return f"{said} Check slurm.account and slurm.partition, and the cluster's limits."
    return f"{said} If it ran out of memory or time, ask for more with -- --set-resources."
