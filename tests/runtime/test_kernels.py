import os
import subprocess
import sys

ROUTE = """
import numpy as np
from terrasift.ground.terrain import routing
routing.accumulate(np.array([-1, 0]), np.arange(2), 2, area := np.zeros(2), np.zeros(2))
print(area.max(), sum(routing.accumulate.stats.cache_misses.values()))
"""


def run(count, prelude="", **environment):
    command = [sys.executable, "-c", prelude + ROUTE]
    options = {"env": os.environ | environment, "stdout": subprocess.PIPE, "text": True}
    jobs = [subprocess.Popen(command, **options) for _ in range(count)]
    return sorted(job.communicate()[0].strip() for job in jobs)


def test_concurrent_jobs_compile_once_between_them(tmp_path):
    assert run(3, NUMBA_CACHE_DIR=str(tmp_path)) == ["2.0 0", "2.0 0", "2.0 1"]


def test_a_read_only_install_uses_the_users_cache_or_none(tmp_path):
    # Root can write anywhere, so the refusal is imitated.
    read_only = """
import os
def makedirs(path, *args, real=os.makedirs, **options):
    if "__pycache__" in str(path):
        raise PermissionError(path)
    real(path, *args, **options)
os.makedirs = makedirs
"""
    assert run(2, read_only, XDG_CACHE_HOME=str(tmp_path)) == ["2.0 0", "2.0 1"]
    assert run(1, read_only, XDG_CACHE_HOME=os.devnull) == ["2.0 1"]


def test_a_kernel_is_compiled_again_when_a_constant_from_another_file_changes(tmp_path):
    (tmp_path / "using.py").write_text(
        "from terrasift.runtime.compiled import kernel\n"
        "from stating import SIDE\n"
        "@kernel()\n"
        "def side(): return SIDE\n"
        "print(side())"
    )
    for side in ("3", "40"):
        (tmp_path / "stating.py").write_text(f"SIDE = {side}")
        said = subprocess.check_output([sys.executable, "using.py"], cwd=tmp_path, text=True)
        assert said.strip() == side
