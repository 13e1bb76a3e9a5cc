"""The warm process. It listens on its standard input, and forks for each job that it is sent."""

import gc
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from select import select

from terrasift.runtime.job import job_of, run_job, script_of

IMPORTED_LATE = ("h5netcdf", "terrasift.runtime.netcdf", "terrasift.inputs.maps.geology")
LONGEST_REQUEST = 2**16
# This script is no rule's. It is run from here, beside the jobs.
COMPILE_AHEAD = "compile_ahead"


def serve(expected: list[str]) -> None:
    """Load the scripts of the ``expected`` steps whenever no job is waiting."""
    listener = socket.socket(fileno=0)
    gc.disable()
    while True:
        while expected and not select([listener], [], [], 0)[0]:
            _load(step := expected.pop(0))
            if step == COMPILE_AHEAD and not os.fork():
                listener.close()
                _compile_ahead()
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


def _compile_ahead() -> None:
    try:
        script_of(COMPILE_AHEAD)()
    finally:
        os._exit(0)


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
    serve(sys.argv[1:])
