"""A process that imports each script's libraries once, and forks for each local job.

Starting cold, each of a run's dozen jobs spends one to three seconds on imports. Forking is safe on
Linux only, so elsewhere, and on a cluster, every job starts cold and gives the same result.
"""

import gc
import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from terrasift.runtime.job import job_of, run_job, script_of

ADDRESS_VARIABLE, CLIENT = "TERRASIFT_WARM", Path(__file__).with_name("warm_client.py")
# A job takes one core unless it starts workers itself. HDF5's locks fail on cluster file systems,
# and no file here has two writers.
JOB_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "HDF5_USE_FILE_LOCKING": "FALSE",
}
IMPORTED_LATE = ("h5netcdf", "terrasift.runtime.netcdf", "terrasift.inputs.maps.geology")
LONGEST_ADDRESS, LONGEST_REQUEST = 100, 2**16


@contextmanager
def warm_jobs(wanted: bool) -> Iterator[tuple[dict[str, str], Callable[[int], None]]]:
    """The environment for the workflow, and what starts the server in the workflow's group."""
    with TemporaryDirectory() as folder:
        address = f"{folder}/jobs"
        if sys.platform != "linux" or len(os.fsencode(address)) > LONGEST_ADDRESS or not wanted:
            yield dict(os.environ), lambda _: None
            return
        servers = []

        def start(workflow: int) -> None:
            command = [sys.executable, "-P", "-m", __name__]
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            environment, group = os.environ | JOB_ENVIRONMENT, os.getpgid(workflow)
            servers.append(
                subprocess.Popen(
                    command,
                    stdin=listener,
                    env=environment,
                    process_group=group,
                    **quiet,  # type: ignore[call-overload]
                )
            )
            listener.close()

        with socket.create_server(address, family=socket.AF_UNIX) as listener:
            try:
                yield os.environ | {ADDRESS_VARIABLE: address}, start
            finally:
                for server in servers:
                    server.kill()
                    server.wait()


def _serve() -> None:
    listener = socket.socket(fileno=0)
    gc.disable()
    _load("compute_features")
    while True:
        client, _ = listener.accept()
        request, streams, _, _ = socket.recv_fds(client, LONGEST_REQUEST, 2)
        folder, *arguments = json.loads(request)
        step, _ = job_of(log=arguments[1])
        _load(step)
        if not os.fork():
            listener.close()
            os.open(os.devnull, os.O_RDONLY)
            _become(folder, arguments, streams, client)
        client.close()
        for stream in streams:
            os.close(stream)
        with suppress(ChildProcessError):
            os.waitpid(-1, os.WNOHANG)


@cache
def _load(step: str) -> None:
    # The job that needs a broken library will say so in its own log.
    with suppress(Exception):
        script_of(step)
        for module in IMPORTED_LATE:
            import_module(module)
        import_module("terrasift.runtime.compiled").start_compiler()


def _become(folder: str, arguments: list[str], streams: list[int], client: socket.socket) -> None:
    """Run the job that a client asks for, and tell it whether that failed."""
    failed = True
    try:
        gc.freeze()
        gc.enable()
        for own, stream in enumerate(streams, 1):
            os.dup2(stream, own)
        os.chdir(folder)
        run_job(*arguments)
        failed = False
    except SystemExit as stop:
        print(stop.code, file=sys.stderr)
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        with suppress(OSError):
            sys.stdout.flush()
            client.send(bytes([failed]))
        os._exit(0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    _serve()
