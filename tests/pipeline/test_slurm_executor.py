"""How jobs are followed, with a script in place of squeue."""

import asyncio
from types import SimpleNamespace

import pytest

from terrasift.runtime import slurm_executor

SILENT = None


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
        reply = "exit 1" if answer is SILENT else f"echo {answer}"
        (tmp_path / "squeue").write_text(f"#!/bin/sh\n{reply}\n")
        (tmp_path / "squeue").chmod(0o755)
        monkeypatch.setattr(slurm_executor, "time", SimpleNamespace(monotonic=lambda s=second: s))
        asyncio.run(check())
    assert outcomes == ["waiting"] * (len(answers) - 1) + [outcome]
