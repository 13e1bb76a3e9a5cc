import os

import pytest

from terrasift.cli.workflow import local_options


@pytest.mark.parametrize(
    ("cores", "threads", "of_one_job"), [(1, 1, 1), (3, 3, 3), (4, 6, 4), (None, 6, 4), (9, 9, 9)]
)
def test_more_threads_than_cores_run_only_with_the_whole_machine(
    monkeypatch, cores, threads, of_one_job
):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(4), raising=False)
    words = local_options(cores)
    given = dict(zip(words[::2], words[1::2], strict=True))
    assert int(given["--cores"]) == threads
    assert int(given.get("--max-threads", threads)) == of_one_job
