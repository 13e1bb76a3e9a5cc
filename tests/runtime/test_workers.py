import subprocess
import sys

import pytest

SCRIPT = """
import os, time, numpy as np
from terrasift.runtime.workers import allow_forks, run_seeded, run_tasks
{prelude}
def product(size, rng):
    x = rng.normal(size=(size, size))
    return (x @ x).tobytes()
"""


def run(prelude, line):
    command = [sys.executable, "-c", SCRIPT.format(prelude=prelude) + line]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("prelude", ["allow_forks()", ""])
def test_results_are_the_same_on_any_number_of_cores(prelude):
    line = "print(len({tuple(run_seeded(product, [(300,), (9,), (99,)], [0], n)) for n in (1, 2)}))"
    assert run(prelude, line).stdout == "1\n"


IN_A_FORK = "me = os.getpid(); run_tasks(lambda: time.sleep(0.2) if os.getpid() == me else {}, "


def test_a_killed_worker_ends_the_job():
    done = run("allow_forks()", IN_A_FORK.format("os.kill(os.getpid(), 9)") + "[()] * 50, 2)")
    assert "terminated abruptly" in done.stderr


def test_a_task_that_fails_in_a_worker_stops_the_rest():
    done = run("allow_forks()", IN_A_FORK.format("1 / 0") + "[()] * 5000, 2)")
    assert "ZeroDivisionError" in done.stderr
