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
from terrasift.cli.run import _stopping
from terrasift.runtime import slurm_executor
from terrasift.runtime.folder import ResultsFolder

SILENT = None
SNAKEFILE = """
from terrasift.runtime.slurm_executor import adapt_slurm_executor
adapt_slurm_executor(None)
rule one:
    output: "one.txt"
    resources: slurm_partition="test", runtime=1, mem_mb=1
    shell: "true"
"""
# The command's own handling of Ctrl-C, round a workflow of one job.
DRIVER = """
import pathlib, sys
from terrasift.cli.run import _stopping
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


@pytest.mark.parametrize(
    ("answers", "has_result", "outcome"),
    [
        ({0: "7 PENDING", 5000: "7 RUNNING"}, False, "waiting"),
        ({0: "7 RUNNING", 10: "7 COMPLETED"}, False, "done"),
        ({0: "7 OUT_OF_MEMORY"}, True, "SLURM job 7 ended as OUT_OF_MEMORY."),
        ({0: "7 RUNNING", 10: ""}, True, "done"),
        ({0: "7 RUNNING", 10: ""}, False, "waiting"),
        ({0: "", 60: "8 RUNNING"}, False, "SLURM job 7 left the queue without its results."),
        ({0: "7 RUNNING", 600: SILENT}, True, "waiting"),
        ({0: "7 RUNNING", 4000: SILENT}, False, "SLURM has not answered for an hour."),
        ({0: ("", "7|PENDING|far"), 100: ("", "7|RUNNING|far")}, False, "waiting"),
        ({0: ("", "7|RUNNING|far"), 100: ("", SILENT)}, False, "waiting"),
        ({0: ("", "7|RUNNING|far"), 100: ("", "7|COMPLETED|far")}, False, "done"),
        ({0: ("", "7|CANCELLED by 5|far")}, False, "SLURM job 7 ended as CANCELLED."),
        (
            {0: "", 60: ("", "7|PREEMPTED|far")},
            False,
            "SLURM job 7 left the queue without its results.",
        ),
    ],
)
def test_a_job_ends_once_slurm_or_its_result_says_so(
    tmp_path, monkeypatch, answers, has_result, outcome
):
    monkeypatch.setenv("PATH", str(tmp_path))
    if has_result:
        (tmp_path / "result").touch()
    outcomes, rule = [], SimpleNamespace(output=[tmp_path / "result"])
    job = SimpleNamespace(external_jobid="7", job=rule, aux={"slurm_logfile": "7.log"})
    executor = SimpleNamespace(
        run_uuid="run",
        report_job_success=lambda job: outcomes.append("done"),
        report_job_error=lambda job, msg, **_: outcomes.append(msg),
    )

    async def check():
        async for _ in slurm_executor.check_active_jobs(executor, [job]):
            outcomes.append("waiting")

    for second, answer in answers.items():
        replies = answer if isinstance(answer, tuple) else (answer, SILENT)
        for name, reply in zip(("squeue", "sacct"), replies, strict=True):
            stand_in(tmp_path, name, "exit 1" if reply is SILENT else f"echo '{reply}'")
        monkeypatch.setattr(slurm_executor, "time", SimpleNamespace(monotonic=lambda s=second: s))
        # The browser of other tests may be running a loop in this thread.
        with ThreadPoolExecutor() as thread:
            thread.submit(asyncio.run, check()).result()
    assert outcomes == ["waiting"] * (len(answers) - 1) + [outcome]


@pytest.mark.slow
def test_ctrl_c_during_a_poll_cancels_the_jobs_on_every_cluster(tmp_path):
    for name, script in {
        "sinfo": "echo 'test* 2'",
        "scontrol": "true",
        "sacctmgr": "exit 1",
        "sbatch": 'echo "$@" > submitted; echo "7;far"',
        "squeue": "[ -e submitted ] || exit 0; touch polling; exec sleep 60",
        "sacct": "echo '7|RUNNING|far'",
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
    executor = SimpleNamespace(run_uuid="run", logger=SimpleNamespace(warning=print))
    with pytest.raises(KeyboardInterrupt), _stopping(tmp_path):
        slurm_executor.cancel_jobs(executor, [])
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
