import json
import shlex
import sys
from pathlib import Path

from terrasift import InputError
from terrasift.digest import code_digest, digest
from terrasift.inputs.files import find_tiles, stamp
from terrasift.results import results_until
from terrasift.settings import load, select
from terrasift.sources import DEMO, INPUT_KEYS, other_inputs, with_demo, with_preset

try:
    given = with_preset(load(overrides=config.items(), source="config"))
    study, IS_DEMO, DEM_FILES = with_demo(given), not given["dem"], find_tiles(given["dem"])
except InputError as error:
    sys.exit(f"error: {error}")

RESULTS = results_until("report")

# A job takes one core unless it starts workers itself. HDF5's locks fail on cluster file systems,
# and no file here has two writers. `step` keeps install paths out of the commands, which
# Snakemake compares between runs.
shell.prefix(
    "set -euo pipefail; export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 "
    "HDF5_USE_FILE_LOCKING=FALSE; "
    f'step() ( exec {shlex.quote(sys.executable)} {shlex.quote(workflow.basedir)}/scripts/"$1".py ); '
)


def script(name):
    """The command that runs scripts/<name>.py on a rule's settings and files."""
    return "printf '%%s\\n' {params.settings:q} {params.files:q} | step %s >{log:q} 2>&1" % name


def settings(*keys):
    """The settings that a rule may read. It reruns when they change, and for no others."""
    chosen = json.dumps(select(study, keys), sort_keys=True)
    return lambda wildcards: chosen


def files(wildcards, input, output, threads):
    named = {
        "input": {name: path for name, path in input.items() if isinstance(path, str)},
        "output": dict(output.items()),
    }
    return json.dumps(named | {"wildcards": dict(wildcards.items()), "threads": threads})


def memory(base_mb, per_input_mb=0, per_thread_mb=0):
    """Megabytes: a base, more for each megabyte of input and each thread, and more on a retry."""
    return lambda wildcards, input, threads, attempt: attempt * round(
        base_mb + per_input_mb * input.size_mb + per_thread_mb * threads
    )


def minutes(base, per_input_mb=0):
    """The same for time."""
    return lambda wildcards, input, attempt: attempt * round(base + per_input_mb * input.size_mb)


def batch_minutes(wildcards, input, attempt):
    """Time follows the pixels that the batch's sites cover."""
    plan = json.loads(Path(input.plan).read_text(encoding="utf-8"))
    runs = plan["batches"].get(wildcards.batch, {"runs": []})["runs"]
    cells = sum(stop - start for start, stop in runs) * plan["layout"]["cells"] ** 2
    return attempt * round(10 + cells / 1e6)


def fingerprint(tiles, *keys):
    """Stands in for the user's files as inputs: it also sees sidecars, and swaps for older files."""
    return digest(stamp(tiles + other_inputs(given, keys)))


def demo_files(*names):
    return {f"demo_{name}": DEMO[name] for name in names if IS_DEMO}


def feature_batches(wildcards):
    with checkpoints.plan_sites.get().output.plan.open() as plan:
        return expand(rules.compute_features.output.batch, batch=json.load(plan)["batches"])
