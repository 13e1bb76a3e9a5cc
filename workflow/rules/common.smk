import atexit
import json
import os
import shlex
import sys
from contextlib import contextmanager
from pathlib import Path

from terrasift.errors import ERROR_PREFIX, InputError, explain
from terrasift.inputs.files import all_parts
from terrasift.inputs.sources import with_preset
from terrasift.runtime.install import PIPELINE
from terrasift.runtime.replicates import SHARE_FILE, share_name
from terrasift.runtime.slurm_executor import adapt_slurm_executor
from terrasift.runtime.warm import ADDRESS_VARIABLE, CLIENT, JOB_ENVIRONMENT
from terrasift.settings import load
from terrasift.stages.schedule import Schedule, recipe_path
from terrasift.stages.steps import PATHS, STAGES, results_of


@contextmanager
def short_errors():
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"{ERROR_PREFIX}{explain(error)}")


with short_errors():
    until = config.pop("until", "report")
    study = with_preset(load(overrides=config.items(), source="config"))
    schedule = Schedule(study, until)
    # A job on a cluster reads this file again, and must find its recipe as it was submitted.
    if workflow.is_main_process:
        schedule.write_recipes()
    # Snakemake runs no module's onstart, onsuccess or onerror.
    is_module = not workflow.modifier.is_main_snakefile()
    if is_module and workflow.is_main_process and not workflow.output_settings.dryrun:
        schedule.begin(schedule.steps)
        schedule.write_recipes()
        atexit.register(lambda: schedule.end(succeeded=not schedule.stale(schedule.steps)))

adapt_slurm_executor(study["slurm"]["account"])

RESULTS = results_of(*STAGES)
NULL_JOBS = min(study["slurm"]["null_jobs"], study["novelty"]["replicates"])

# `step` keeps install paths out of the commands, which Snakemake compares between runs.
python = [sys.executable]
if address := os.environ.get(ADDRESS_VARIABLE):
    python += ["-IS", str(CLIENT), address]
exports = " ".join(f"{name}={value}" for name, value in JOB_ENVIRONMENT.items())
script_file = os.path.join(shlex.quote(str(PIPELINE)), "scripts", '"$1".py')
shell.prefix(
    f"set -euo pipefail; step() ( export {exports}; "
    f'exec {shlex.join(python)} {script_file} "$2" "$3" "$4" ); '
)


onstart:
    with short_errors():
        schedule.begin({job.rule.name for job in workflow.dag.jobs})


onsuccess:
    schedule.end(succeeded=True)


onerror:
    schedule.end(succeeded=False)


def inputs(step):
    """The files that terrasift.stages.steps lists for a step, and its recipe."""
    return {name: PATHS[name] for name in schedule.steps[step].inputs} | {
        "recipe": recipe_path(step)
    }


def outputs(step):
    return schedule.steps[step].outputs


def null_shares(step):
    """The files of a step's null planets, if other jobs draw them."""
    made_from, shares = schedule.recipes[step].made_from, range(NULL_JOBS if NULL_JOBS > 1 else 0)
    return [SHARE_FILE.format(batch=share_name(step, made_from, i, NULL_JOBS)) for i in shares]


def share_inputs(wildcards):
    return inputs(wildcards.batch.partition("-")[0])


def script(step, batch="''"):
    """The command that runs scripts/<step>.py on its recipe."""
    return "step %s {input.recipe:q} {threads} %s >{log:q} 2>&1" % (step, batch)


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


def feature_batches(wildcards):
    with checkpoints.plan_sites.get().output.plan.open() as plan:
        return expand(rules.compute_features.output.batch, batch=json.load(plan)["batches"])
