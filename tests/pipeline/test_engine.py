"""Snakemake as terrasift starts it."""

import subprocess
import sys

import pytest

from terrasift.runtime import engine


def run(folder, command, *options):
    (folder / "Snakefile").write_text(f"rule one:\n    output: 'made'\n    shell: '{command}'\n")
    words = [sys.executable, "-m", engine.__name__, "--cores", "1", "--verbose", *options]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("options", [(), ("--max-jobs-per-timespan", "5/1s")])
def test_the_rate_of_jobs_is_limited_only_if_a_user_asks(tmp_path, options):
    done = run(tmp_path, "touch made", *options)
    assert done.returncode == 0 and (tmp_path / "made").exists()
    assert ("Submitting maximum" in done.stderr + done.stdout) == bool(options)


def test_a_failed_job_fails_the_command(tmp_path):
    assert run(tmp_path, "false").returncode == 1
