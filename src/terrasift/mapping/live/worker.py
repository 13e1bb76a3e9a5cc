"""A second process for whole drafts and exports, so that drawing never waits for one.

This module is light, so that the process can load its libraries while the server loads its own.
"""

import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from threadpoolctl import threadpool_limits

from terrasift.errors import InputError, explain
from terrasift.runtime.garbage import collect_seldom

STAGE, DONE, FAILED = "stage", "done", "failed"
NICENESS = 5
# What is told of each stage, with the share of the job that is done.
Begins = Callable[[str, float], None]


class Worker:
    """It does one job at a time. A job's first argument is what it tells of each stage."""

    def __init__(self) -> None:
        self._is_closed = False
        self._start()

    def do(self, job: Callable[..., Any], begins: Begins, *arguments: object) -> Any:
        """Any failure is an InputError, whose words are for the mapper."""
        try:
            self._pipe.send((job, arguments))
            kind, value = self._pipe.recv()
            while kind == STAGE:
                begins(*value)
                kind, value = self._pipe.recv()
        except (EOFError, OSError) as error:
            if not self._is_closed:
                self._start()
            raise InputError(
                "The process that drafts has stopped, perhaps for lack of memory. Your marks are "
                "saved, and the next one starts it again."
            ) from error
        if kind == FAILED:
            raise InputError(value)
        return value

    def close(self) -> None:
        """A job may be killed at any moment without loss."""
        self._is_closed = True
        self._process.kill()
        self._process.join()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()


def _serve(pipe: Connection) -> None:
    """Until the server's end of the pipe closes, as it does however the server ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.nice(NICENESS)
    collect_seldom()
    import_module("terrasift.mapping.live.jobs")
    threadpool_limits(1)
    with suppress(EOFError, ConnectionError):
        while True:
            job, arguments = pipe.recv()
            try:
                answer = DONE, job(lambda *stage: pipe.send((STAGE, stage)), *arguments)
            except (InputError, OSError, MemoryError) as error:
                answer = FAILED, explain(error)
            except Exception as error:
                traceback.print_exc()
                answer = FAILED, f"terrasift failed ({error!r}). Your marks are saved."
            pipe.send(answer)
