"""What ``--slurm`` tells Snakemake."""

import shutil
import subprocess

from terrasift.errors import InputError
from terrasift.runtime.install import PIPELINE

PROFILE = PIPELINE / "workflow" / "profiles" / "slurm"
CORES_PER_JOB = 8


def slurm_options(cores: int | None, partition: str | None) -> list[str]:
    """The partition, the profile, and the most cores that one job may ask for."""
    if not shutil.which("sinfo"):
        raise InputError("--slurm: SLURM was not found. Run this on the cluster's login node.")
    # A job that asks for more cores than any node has would wait in the queue for ever.
    cores = min(cores or CORES_PER_JOB, _largest_node(partition))
    options = ["--profile", str(PROFILE), "--max-threads", str(cores), "--local-cores", "1"]
    if partition:
        options = ["--default-resources", f"slurm_partition={str(partition)!r}", *options]
    return options


def _largest_node(partitions: str | None) -> int:
    """The most cores that a node has, in these partitions or else in the default one."""
    command = ["sinfo", "--all", "--exact", "--noheader", "--format", "%P %c"]
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    if answer.returncode:
        cause = answer.stderr.strip().rpartition("\n")[2]
        raise InputError(f"--slurm: the cluster does not answer ({cause}). Try again later.")
    nodes = [line.split() for line in answer.stdout.splitlines()]
    cores = [
        int(count.rstrip("+"))
        for name, count in nodes
        if (name.rstrip("*") in str(partitions).split(",") if partitions else name.endswith("*"))
    ]
    if not cores:
        known = ", ".join(dict.fromkeys(name.rstrip("*") for name, _ in nodes))
        lacking = f"partition {partitions}" if partitions else "default partition"
        raise InputError(
            f"slurm.partition: the cluster has no {lacking}. Set it to one of: {known}."
        )
    return max(cores)
