"""The command line as a user calls it, without the seconds that each call would spend on imports.

A command is a fork of a process that has imported the libraries, and its jobs are forks of one warm
process that all of a worker's tests share.
"""

import atexit
import multiprocessing
import os
import subprocess
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from terrasift.cli.main import main
from terrasift.runtime.guard import process_group
from terrasift.runtime.warm import warm_jobs

IMPORTED = [
    *("pytest", "terrasift.cli.workflow", "terrasift.cli.checks", "terrasift.cli.inspection"),
    *("terrasift.inputs.maps.geology", "terrasift.api.studies", "h5netcdf"),
]
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(IMPORTED)


def terrasift(folder, *arguments, ok=True, fresh=False):
    """With ``fresh`` every process starts as a user's does, and so sees all of the environment."""
    words = list(map(str, arguments))
    if fresh or sys.platform != "linux":
        command = [sys.executable, "-m", "terrasift", *words]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    else:
        done = _forked(folder, words)
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    return done


@cache
def shared_jobs():
    """What to add to a workflow's environment, so that its jobs use the shared warm process."""
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(warm_jobs(stack.enter_context(process_group()), []))


def _forked(folder, words):
    variables = os.environ | (shared_jobs() if words[0] == "run" else {})
    with TemporaryDirectory() as scratch:
        streams = [Path(scratch, "stdout"), Path(scratch, "stderr")]
        command = FORKS.Process(target=_command, args=(folder, words, variables, streams))
        command.start()
        try:
            command.join()
        finally:
            command.kill()
        said = [path.read_text() for path in streams]
    return subprocess.CompletedProcess(words, command.exitcode, *said)


def _command(folder, words, variables, streams):
    for number, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    os.chdir(folder)
    os.environ.update(variables)
    sys.argv = ["terrasift", *words]
    main()
