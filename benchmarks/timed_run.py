"""A command's time by the clock, and the memory of each of its jobs."""

import os
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

POLL_S = 0.2


@dataclass(frozen=True)
class Timing:
    """``peak_mb`` is by rule: a job's resident memory, and what its workers hold of their own."""

    started: float
    seconds: float
    cpu_seconds: float
    peak_mb: dict[str, float]
    rule_seconds: dict[str, float]

    def seconds_to(self, result: Path) -> float:
        """From the start of the command until this file was written."""
        return result.stat().st_mtime - self.started


def timed_run(
    folder: Path,
    words: list[str],
    environment: dict[str, str] | None = None,
    cores: int = 2,
    by_rule: bool = True,
    python: str = sys.executable,
) -> Timing:
    """Run terrasift in ``folder``. Watching its jobs ``by_rule`` takes some of a core."""
    command = [python, "-m", "terrasift", *words, "--cores", str(cores)]
    started, peaks, seen = time.time(), defaultdict(float), defaultdict(list)
    quiet, before = subprocess.DEVNULL, _children_cpu_s()
    with psutil.Popen(command, cwd=folder, env=environment, stdout=quiet, stderr=quiet) as run:
        while run.poll() is None:
            with suppress(psutil.Error, OSError):
                for rule, megabytes in _jobs(run) if by_rule else ():
                    peaks[rule] = max(peaks[rule], megabytes)
                    seen[rule].append(time.time())
            with suppress(psutil.TimeoutExpired):
                run.wait(POLL_S)
    if run.returncode:
        raise SystemExit(f"Failed in {folder}: terrasift {' '.join(words)}")
    spans = {rule: times[-1] - times[0] + POLL_S for rule, times in seen.items()}
    return Timing(started, time.time() - started, _children_cpu_s() - before, dict(peaks), spans)


def _children_cpu_s() -> float:
    return os.times().children_user + os.times().children_system


def _jobs(run: psutil.Process) -> list[tuple[str, float]]:
    """A job is known by the log that it writes to. Anything else counts as the command."""
    logs = defaultdict(list)
    for process in [run, *run.children(recursive=True)]:
        with suppress(OSError):  # It has ended.
            logs[Path(f"/proc/{process.pid}/fd/2").readlink()].append(process)
    found = []
    for log, processes in logs.items():
        *workers, job = sorted(processes, key=lambda process: process.memory_info().rss)
        used = job.memory_info().rss + sum(each.memory_full_info().uss for each in workers)
        rule = log.stem if log.parent.name == "logs" else log.parent.name
        found.append((rule if "logs" in log.parts else "command", used / 1e6))
    return found
