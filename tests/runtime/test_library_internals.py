"""A failure here means that an upgrade changed a part that runtime/library_internals.py uses."""

import inspect
import os
import subprocess
import sys
from contextlib import contextmanager

import numba
import pytest
import snakemake.cli
import snakemake_executor_plugin_slurm as slurm
from snakemake.workflow import Workflow

from terrasift.runtime import library_internals

CHANGED = "{} has changed; mend runtime/library_internals.py, or cap it in pyproject.toml"
ONE_JOB = """
from terrasift.runtime.slurm_executor import register_slurm_executor
register_slurm_executor("mine")
rule one:
    output: "one.txt"
    resources: slurm_partition="test", runtime=1, mem_mb=1
    shell: "true"
"""
# The first job's node fails, and the second makes the rule's output.
SLURM = {
    "sinfo": "echo 'test* 2'",
    "scontrol": "true",
    "sacctmgr": "exit 1",
    "sacct": "exit 1",
    "sbatch": '[ -e submitted ] && touch one.txt; echo "$@" >> submitted; wc -l < submitted',
    "squeue": "echo '1|NODE_FAIL|n1'; echo '2|COMPLETED|n2'",
}


@pytest.mark.parametrize(
    ("words", "most_jobs"),
    [
        ([], None),
        (["--max-jobs-per-timespan", "5/1s"], 5),
        (["--max-jobs-per-timespan", "100/1s"], 100),
        (["--max-jobs-per-timespan=100/1s", "--", "target"], 100),
        (["--profile", "limited"], 100),
    ],
)
def test_the_rate_of_jobs_is_limited_only_if_a_user_asks(tmp_path, monkeypatch, words, most_jobs):
    (tmp_path / "limited").mkdir()
    (tmp_path / "limited/config.yaml").write_text("max-jobs-per-timespan: 100/1s")
    monkeypatch.chdir(tmp_path)
    passed_on = "args.max_jobs_per_timespan" in inspect.getsource(snakemake.cli.args_to_api)
    assert passed_on, CHANGED.format("Snakemake's command")
    monkeypatch.setattr(snakemake.cli, "args_to_api", lambda given, _: given.max_jobs_per_timespan)
    limit = library_internals.run_snakemake(words)
    assert (limit and limit.max_jobs) == most_jobs, CHANGED.format("Snakemake's command")


def test_a_workflow_says_whether_it_is_the_main_one():
    assert hasattr(Workflow, "is_main_process"), CHANGED.format("Snakemake's Workflow")


@pytest.mark.parametrize(
    "part",
    ["_failed_nodes = set", "_submitted_job_clusters = set", "_job_submission_executor = Thread"],
)
def test_the_slurm_plugin_keeps_its_state_where_it_is_looked_for(part):
    made = inspect.getsource(slurm.Executor.__post_init__)
    assert f"self.{part}" in made, CHANGED.format("The SLURM plugin")


@pytest.mark.slow
def test_the_slurm_plugin_submits_with_our_account_and_keeps_off_a_failed_node(tmp_path):
    for name, script in SLURM.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "Snakefile").write_text(ONE_JOB)
    command = [sys.executable, "-m", "terrasift.runtime.engine", "--executor=slurm", "--jobs=1"]
    command += ["--retries=1", "--seconds-between-status-checks=1", "--scheduler=greedy"]
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    first, second = (tmp_path / "submitted").read_text().splitlines()
    assert "-A mine" in first and "--exclude" not in first, CHANGED.format("The SLURM plugin")
    assert "--exclude=n1" in second, CHANGED.format("The SLURM plugin")


def test_numba_compiles_within_our_lock():
    compiled_so_far = []

    @contextmanager
    def lock():
        compiled_so_far.append(len(doubled.signatures))
        yield
        compiled_so_far.append(len(doubled.signatures))

    doubled = numba.njit(**library_internals.NUMBA_OPTIONS)(lambda x: 2 * x)
    library_internals.compile_within(doubled, lock)
    assert doubled(2) == 4
    assert compiled_so_far == [0, 1], CHANGED.format("numba's dispatcher")
