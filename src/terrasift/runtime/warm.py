"""Starting the warm process, which imports each script's libraries once for all local jobs.

Starting cold, each of a run's jobs spends one to three seconds on imports. Forking is safe on Linux
only, so elsewhere, and on a cluster, every job starts cold and gives the same result.
"""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

# Runs that are started with this already set share that process, as those of the tests do.
ADDRESS_VARIABLE = "TERRASIFT_WARM"
CLIENT = Path(__file__).with_name("warm_client.py")
# A job takes one core unless it starts workers itself. HDF5's locks fail on cluster file systems,
# and no file here has two writers.
JOB_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "HDF5_USE_FILE_LOCKING": "FALSE",
}
LONGEST_ADDRESS = 100


@contextmanager
def warm_jobs(group: int, expected: Sequence[str]) -> Iterator[dict[str, str]]:
    """What to add to the workflow's environment, so that its jobs are forks in this ``group``.

    The scripts of the ``expected`` steps are loaded, in order, before their jobs ask for them.
    """
    with TemporaryDirectory() as folder:
        address = f"{folder}/jobs"
        if sys.platform != "linux" or len(os.fsencode(address)) > LONGEST_ADDRESS:
            yield {}
            return
        with socket.create_server(address, family=socket.AF_UNIX) as listener:
            server = subprocess.Popen(
                [sys.executable, "-P", "-m", "terrasift.runtime.warm_server", *expected],
                stdin=listener.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | JOB_ENVIRONMENT,
                process_group=group,
            )
        try:
            yield {ADDRESS_VARIABLE: address}
        finally:
            server.kill()
            server.wait()
