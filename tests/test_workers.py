import subprocess
import sys

import pytest

SCRIPT = """
import os, numpy as np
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


def test_a_killed_worker_ends_the_job():
    done = run("allow_forks()", "run_tasks(lambda: os.kill(os.getpid(), 9), [(), ()], 2)")
    assert "terminated abruptly" in done.stderr
