"""What ``--slurm`` tells Snakemake."""

import os
import shutil

from terrasift.bundle import PIPELINE
from terrasift.errors import InputError
from terrasift.settings import Settings

PROFILE = PIPELINE / "workflow" / "profiles" / "slurm"
CORES_PER_JOB = 8


def slurm_options(settings: Settings, cores: int | None) -> list[str]:
    """The profile, the account and partition, and the most cores that one job may ask for."""
    if not shutil.which("sbatch"):
        raise InputError("--slurm: sbatch was not found. Run this on the cluster's login node.")
    # The login node is the best guess at what a compute node has.
    cores = cores or min(CORES_PER_JOB, os.cpu_count() or 1)
    options = ["--profile", str(PROFILE), "--max-threads", str(cores), "--local-cores", "1"]
    # Snakemake evaluates these as Python, so they are quoted.
    chosen = [f"slurm_{key}='{name}'" for key, name in settings["slurm"].items() if name]
    options += ["--default-resources", *chosen] if chosen else []
    return options + ([] if settings["slurm"]["account"] else ["--slurm-no-account"])
