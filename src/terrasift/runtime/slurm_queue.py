"""What SLURM says of one run's jobs, all of which have the run's name."""

import subprocess
from datetime import datetime, timedelta
from typing import NamedTuple

ANSWER_S = 120
FAILED = {"BOOT_FAIL", "CANCELLED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "TIMEOUT"}
ACTIVE = {"COMPLETING", "CONFIGURING", "PENDING", "REQUEUED", "RESIZING", "RUNNING", "SUSPENDED"}
# sacct looks back only to midnight, and the cluster's clock may be in another zone.
SINCE = f"{datetime.now() - timedelta(days=1):%Y-%m-%dT%H:%M}"


class Status(NamedTuple):
    """Of one job. Only the accounts name its ``cluster``."""

    state: str = ""
    nodes: str = ""
    cluster: str = ""


def queued(run: str) -> dict[str, Status] | None:
    """By their numbers, the jobs in the queue, or None if SLURM does not answer."""
    options = ["--all", "--array", "--states=all", "--noheader", f"--name={run}"]
    return _statuses(ask(["squeue", *options, "--format=%i|%T|%N"]))


def accounted(run: str) -> dict[str, Status] | None:
    """The same from the accounts of all clusters, if there are any."""
    options = ["--clusters=all", "--allocations", "--parsable2", "--noheader", f"--name={run}"]
    columns = "--format=JobID,State,NodeList,Cluster"
    found = _statuses(ask(["sacct", *options, f"--starttime={SINCE}", columns]))
    if found is None:
        return None
    known = {"COMPLETED", *ACTIVE, *FAILED}
    return {job: status for job, status in found.items() if status.state in known}


def ask(command: list[str]) -> list[str] | None:
    """The lines that one of SLURM's commands prints, or None if it fails."""
    try:
        answer = subprocess.check_output(
            command, stderr=subprocess.DEVNULL, text=True, timeout=ANSWER_S
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return answer.splitlines()


def _statuses(lines: list[str] | None) -> dict[str, Status] | None:
    if lines is None:
        return None
    rows = (line.split("|") for line in lines if "|" in line)
    # A state may go on, as in "CANCELLED by 1000".
    return {job: Status(state.partition(" ")[0], *rest[:2]) for job, state, *rest in rows}
