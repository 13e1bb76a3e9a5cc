"""How jobs are followed, and cancelled, with scripts in place of SLURM's commands."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from terrasift import InputError
from terrasift.cli.workflow import _stopping
from terrasift.runtime import slurm_executor
from terrasift.runtime.folder import ResultsFolder

SILENT = None
SNAKEFILE = """
from terrasift.runtime.slurm_executor import register_slurm_executor
register_slurm_executor(None)
rule one:
    output: "one.txt"
    resources: slurm_partition="test", runtime=1, mem_mb=1
    shell: "true"
"""
# The command's own handling of Ctrl-C, round a workflow of one job.
DRIVER = """
import pathlib, sys
from terrasift.cli.workflow import _stopping
from terrasift.runtime.guard import guarded
words = "--executor slurm --jobs 1 --slurm-init-seconds-before-status-checks 1"
words += " --seconds-between-status-checks 1 --scheduler greedy"
command, here = [sys.executable, "-m", "snakemake", *words.split()], pathlib.Path()
with _stopping(here), guarded(command, here) as run:
    run.wait()
"""


def stand_in(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


def executor_with(requeue=False, keep_successful_logs=False):
    """One that has started no thread, and belongs to no workflow."""
    executor = object.__new__(slurm_executor.SlurmExecutor)
    settings = SimpleNamespace(requeue=requeue, keep_successful_logs=keep_successful_logs)
    vars(executor).update(
        run_uuid="run",
        workflow=SimpleNamespace(executor_settings=settings),
        logger=SimpleNamespace(warning=print),
        _failed_nodes=set(),
        _submitted_job_clusters=set(),
        _job_submission_executor=ThreadPoolExecutor(),
    )
    return executor


def follow(executor, answers, folder, monkeypatch):
    """What becomes of job 7 at each second, as squeue, or squeue and sacct, give their answers."""
    monkeypatch.setenv("PATH", str(folder))
    outcomes = []
    rule = SimpleNamespace(output=[folder / "result"])
    job = SimpleNamespace(external_jobid="7", job=rule, aux={"slurm_logfile": folder / "7.log"})
    executor.report_job_success = lambda job: outcomes.append("done")
    executor.report_job_error = lambda job, msg, **_: outcomes.append(msg)

    async def check():
        async for _ in executor.check_active_jobs([job]):
            outcomes.append("waiting")

    for second, answer in answers.items():
        replies = answer if isinstance(answer, tuple) else (answer, SILENT)
        for name, reply in zip(("squeue", "sacct"), replies, strict=True):
            stand_in(folder, name, "exit 1" if reply is SILENT else f"echo '{reply}'")
        monkeypatch.setattr(slurm_executor, "time", SimpleNamespace(monotonic=lambda s=second: s))
        # The browser of other tests may be running a loop in this thread.
        with ThreadPoolExecutor() as thread:
            thread.submit(asyncio.run, check()).result()
    return outcomes


@pytest.mark.parametrize(
    ("answers", "has_result", "outcome"),
    [
        ({0: "7|PENDING|n1", 5000: "7|RUNNING|n1"}, False, "waiting"),
        ({0: "7|RUNNING|n1", 10: "7|COMPLETED|n1"}, False, "done"),
        ({0: "7|OUT_OF_MEMORY|n1"}, True, "SLURM job 7 ended as OUT_OF_MEMORY."),
        ({0: "7|RUNNING|n1", 10: ""}, True, "done"),
        ({0: "7|RUNNING|n1", 10: ""}, False, "waiting"),
        ({0: "", 60: "8|RUNNING|n1"}, False, "SLURM job 7 left the queue without its results."),
        ({0: "7|RUNNING|n1", 600: SILENT}, True, "waiting"),
        ({0: "7|RUNNING|n1", 4000: SILENT}, False, "SLURM has not answered for an hour."),
        ({0: ("", "7|PENDING|n1|far"), 100: ("", "7|RUNNING|n1|far")}, False, "waiting"),
        ({0: ("", "7|RUNNING|n1|far"), 100: ("", SILENT)}, False, "waiting"),
        ({0: ("", "7|RUNNING|n1|far"), 100: ("", "7|COMPLETED|n1|far")}, False, "done"),
        ({0: ("", "7|CANCELLED by 5|n1|far")}, False, "SLURM job 7 ended as CANCELLED."),
        (
            {0: "", 60: ("", "7|PREEMPTED|n1|far")},
            False,
            "SLURM job 7 left the queue without its results.",
        ),
    ],
)
def test_a_job_ends_once_slurm_or_its_result_says_so(
    tmp_path, monkeypatch, answers, has_result, outcome
):
    if has_result:
        (tmp_path / "result").touch()
    outcomes = follow(executor_with(), answers, tmp_path, monkeypatch)
    assert outcomes == ["waiting"] * (len(answers) - 1) + [outcome]


NODE_FAILED = "SLURM job 7 ended as NODE_FAIL."


@pytest.mark.parametrize(
    ("requeue", "answers", "outcome"),
    [
        (False, {0: "7|NODE_FAIL|n1"}, NODE_FAILED),
        (False, {0: ("", "7|NODE_FAIL|n1|far")}, NODE_FAILED),
        (True, {0: "7|NODE_FAIL|n1", 9: "7|PENDING|", 900: "7|COMPLETED|n2"}, "done"),
        (True, {0: "7|NODE_FAIL|n1", 9: "7|RUNNING|n2", 900: "7|NODE_FAIL|n1"}, "waiting"),
        (True, {0: "7|NODE_FAIL|n1", 900: "7|NODE_FAIL|n1"}, NODE_FAILED),
    ],
)
def test_a_failed_node_is_kept_off_and_a_requeue_awaited(
    tmp_path, monkeypatch, requeue, answers, outcome
):
    executor = executor_with(requeue=requeue)
    outcomes = follow(executor, answers, tmp_path, monkeypatch)
    assert outcomes == ["waiting"] * (len(answers) - 1) + [outcome]
    assert executor._failed_nodes == {"n1"}


@pytest.mark.parametrize(
    ("state", "keep", "is_kept"),
    [("COMPLETED", False, False), ("COMPLETED", True, True), ("FAILED", False, True)],
)
def test_slurms_own_log_goes_once_a_job_has_succeeded(tmp_path, monkeypatch, state, keep, is_kept):
    (tmp_path / "7.log").touch()
    follow(executor_with(keep_successful_logs=keep), {0: f"7|{state}|n1"}, tmp_path, monkeypatch)
    assert (tmp_path / "7.log").exists() == is_kept


@pytest.mark.slow
def test_ctrl_c_during_a_poll_cancels_the_jobs_on_every_cluster(tmp_path):
    for name, script in {
        "sinfo": "echo 'test* 2'",
        "scontrol": "true",
        "sacctmgr": "exit 1",
        "sbatch": 'echo "$@" > submitted; echo "7;far"',
        "squeue": "[ -e submitted ] || exit 0; touch polling; exec sleep 60",
        "sacct": "echo '7|RUNNING|n1|far'",
        "scancel": 'echo "$@" >> cancelled',
    }.items():
        stand_in(tmp_path, name, script)
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    (tmp_path / ".terrasift").mkdir()
    options = {"env": os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}, "cwd": tmp_path}
    command = [sys.executable, "-c", DRIVER]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as run:
        deadline = time.monotonic() + 120
        while not (tmp_path / "polling").exists() and run.poll() is None:
            if time.monotonic() > deadline:
                break
            time.sleep(0.1)
        run.send_signal(signal.SIGINT)
        said = run.communicate()[1]
    assert (tmp_path / "polling").exists() and "Stopped." in said, said
    local, far = (tmp_path / "cancelled").read_text().splitlines()
    assert local.removeprefix("--name=") in (tmp_path / "submitted").read_text()
    assert far == f"{local} --clusters=far"


def test_jobs_that_could_not_be_cancelled_are_not_said_to_have_stopped(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".terrasift").mkdir()
    stand_in(tmp_path, "scancel", "exit 1")
    with pytest.raises(KeyboardInterrupt), _stopping(tmp_path):
        executor_with().cancel_jobs([])
        raise KeyboardInterrupt
    said = capsys.readouterr().err
    assert "may still run" in said and "scancel --name=run" in said and "Stopped" not in said


def test_a_folder_held_on_another_login_node_is_not_taken(tmp_path):
    """The holder's process is unknown on this node, and no flock of its own reaches here."""
    script = (
        "import os, pathlib, platform, socket, sys\n"
        "socket.gethostname = platform.node = lambda: 'other-login-node'\n"
        "from terrasift.runtime.folder import ResultsFolder\n"
        "with ResultsFolder(pathlib.Path(sys.argv[1])).locked(): os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
    assert "other-login-node" in (tmp_path / ".terrasift/lock.held").read_text()
    with pytest.raises(InputError, match="another machine"), ResultsFolder(tmp_path).locked():
        pass
