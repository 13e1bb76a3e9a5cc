"""Every use of a private part of Snakemake, its SLURM plugin or numba.

Each says why no public setting serves. tests/runtime/test_library_internals.py names the part that
an upgrade has changed. Each library is imported only by the process that needs it.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

# No kernel is called from C, and numba's wrapper for that takes time to compile.
NUMBA_OPTIONS = {"no_cfunc_wrapper": True}


def run_snakemake(words: list[str]) -> bool:
    """Snakemake's command, with no limit on the rate of jobs unless one is set.

    Its options can change that limit, but not lift it. Under one, each job that ends starts another
    timer that reschedules all waiting jobs every second. That cost grows with the square of their
    number, and the last timer delays the exit.
    """
    from snakemake.cli import args_to_api, parse_args

    parser, arguments = parse_args(words)
    # This parser has read the profiles, so a limit that one of them sets is seen too.
    parser.set_defaults(max_jobs_per_timespan=None)
    stated, _ = parser.parse_known_args(words[: words.index("--")] if "--" in words else words)
    arguments.max_jobs_per_timespan = stated.max_jobs_per_timespan
    return args_to_api(arguments, parser)


def is_main_process(workflow: Any) -> bool:
    """False where Snakemake reads the rules again, to run one job on a cluster."""
    return workflow.is_main_process


def keep_off_nodes(executor: Any, nodes: str) -> None:
    """Exclude them from later jobs. The plugin's option for that is read only as it starts."""
    executor._failed_nodes.add(nodes)


def stop_submitting(executor: Any) -> None:
    """Drop the jobs that the plugin's threads are yet to submit, and wait for those under way."""
    executor._job_submission_executor.shutdown(cancel_futures=True)


def named_clusters(executor: Any) -> set[str]:
    """Those to which the resources of the plugin's jobs sent them."""
    return {name for each in executor._submitted_job_clusters for name in str(each).split(",")}


def compile_within(dispatcher: Any, lock: Callable[[], AbstractContextManager]) -> None:
    """Hold ``lock`` while numba looks for a function in its cache, compiles it and saves it.

    numba's events name the function only between the looking and the saving.
    """
    from numba.core.compiler_lock import global_compiler_lock

    compile_for = dispatcher.compile

    def compile_locked(signature: Any) -> Any:
        # numba's own lock comes first, or two threads could each wait for the other's.
        with global_compiler_lock, lock():
            return compile_for(signature)

    dispatcher.compile = compile_locked
