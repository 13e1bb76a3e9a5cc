"""Running Snakemake, with its output boiled down to a line a step."""

import json
import os
import re
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TimeElapsedColumn

from terrasift.job import ERROR_PREFIX, NO_SPACE_FIX
from terrasift.results import WORK

# Waits for its standard input to close, as it does however the command ends, and then kills its
# own process group.
GUARD = ["sh", "-c", "trap '' INT TERM HUP; read -r _; kill -s KILL 0"]
SECONDS_TO_STOP = 20
FULL_DISK_BYTES = 2**20
STEPS = {
    "generate_demo": "Generating the synthetic demo planet",
    "plan_sites": "Laying out sites",
    "compute_features": "Computing terrain features",
    "assign_units": "Reading the map",
    "cluster_sites": "Clustering and scoring",
    "judge_clusters": "Testing clusters against the units and against chance",
    "write_report": "Writing the report",
    "export_gis": "Writing the GIS layers",
}


@contextmanager
def guarded(
    command: list[str], folder: Path, lock: int, **options: Any
) -> Iterator[subprocess.Popen]:
    """Start ``command`` in a process group that dies with this process, even after ``kill -9``.

    A job left over from a killed run would write into the results of the next. The guard holds
    ``lock`` until the whole group is gone.
    """
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        # A script's background job ignores SIGINT. The command would inherit that, and could not
        # be asked to stop. A handler is not inherited.
        signal.signal(signal.SIGINT, lambda *_: None)
    with subprocess.Popen(GUARD, stdin=subprocess.PIPE, pass_fds=[lock], process_group=0) as guard:
        process = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, process_group=guard.pid, **options
        )
        try:
            yield process
            process.wait()
        except KeyboardInterrupt:
            # Snakemake needs a moment to cancel any jobs that it gave to a cluster.
            os.killpg(guard.pid, signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=SECONDS_TO_STOP)
            raise
        finally:
            process.kill()
            process.wait()
            if process.stdout:
                process.stdout.close()


class Watcher:
    """Runs Snakemake, shows its progress, and remembers which job failed."""

    def __init__(self, out: Path) -> None:
        self.started = False
        self._out = out
        self._tasks: dict[str, TaskID] = {}
        self._failed: list[str] = []
        self._console = Console(stderr=True)
        columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
        self._bars = Progress(
            *columns, console=self._console, disable=not self._console.is_terminal
        )

    def follow(self, command: list[str], lock: int, log: Path) -> bool:
        """Run the workflow to its end, with its output in ``log``. Returns whether it succeeded."""
        log.parent.mkdir(exist_ok=True)
        done = threading.Event()
        with (
            log.open("w", encoding="utf-8", buffering=1) as copy,
            self._bars,
            guarded(
                command,
                self._out,
                lock,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
            ) as process,
        ):
            threading.Thread(target=self._poll, args=[done], daemon=True).start()
            assert process.stdout is not None
            for line in process.stdout:
                copy.write(line)
                self._read(line)
            done.set()
        return process.returncode == 0

    def failure(self, workflow_log: Path) -> str:
        """The cause of a failed run, and the log that says more."""
        log = self._out / self._failed[0] if self._failed else workflow_log
        lines = log.read_text("utf-8", "replace").strip().splitlines() if log.exists() else []
        return f"{self._cause(lines)}\nLog: {log}"

    def _cause(self, lines: list[str]) -> str:
        if stated := [line for line in lines if line.startswith(ERROR_PREFIX)]:
            return stated[-1].removeprefix(ERROR_PREFIX)
        # On a full disk the log itself is cut short.
        if shutil.disk_usage(self._out).free < FULL_DISK_BYTES:
            return f"{self._out}: the disk is full. {NO_SPACE_FIX}"
        for line, following in reversed(list(pairwise([*lines, ""]))):
            if re.match(r"[\w.]*(Error|Exception)\b", line):
                # Snakemake puts the message on the line below the error's name.
                return f"{line} {following.strip()}" if line.endswith(":") else line
        return "A step was stopped, perhaps for lack of memory. Run the same command to resume."

    def _read(self, line: str) -> None:
        if found := re.match(r"(?:local)?(?:rule|checkpoint) (\w+):", line):
            self.started = True
            if (rule := found[1]) in STEPS and rule not in self._tasks:
                total = self._batches() if rule == "compute_features" else None
                self._tasks[rule] = self._bars.add_task(STEPS[rule], total=total)
                if self._bars.disable:
                    self._console.print(f"{STEPS[rule]} ...", highlight=False)
        elif found := re.search(r"Finished jobid: \d+ \(Rule: (\w+)\)", line):
            if found[1] == "compute_features":
                self._bars.advance(self._tasks[found[1]])
            elif found[1] in self._tasks:
                self._bars.update(self._tasks[found[1]], total=1, completed=1)
        elif found := re.match(r"\s*log: (logs/\S+?\.log).*\(check log file", line):
            self._failed.append(found[1])

    def _batches(self) -> int:
        names = json.loads((self._out / WORK / "plan.json").read_text("utf-8"))["batches"]
        return sum(not (self._out / WORK / "batches" / f"{name}.nc").exists() for name in names)

    def _poll(self, done: threading.Event) -> None:
        """Long steps log how many of their tasks are done."""
        while not done.wait(0.5):
            for rule, task in list(self._tasks.items()):
                with suppress(OSError):
                    text = (self._out / "logs" / f"{rule}.log").read_text("utf-8", "replace")
                    counts = re.findall(r"^(\d+)/(\d+)$", text, re.MULTILINE)
                    if counts and not self._bars.tasks[task].finished:
                        # One short of the end, as the step still has its results to write.
                        self._bars.update(
                            task, completed=int(counts[-1][0]), total=int(counts[-1][1]) + 1
                        )
