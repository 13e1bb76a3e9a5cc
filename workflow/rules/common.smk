# A rule's SCRIPT calls main() in scripts/<its name>.py. Its Step puts its outputs in a working folder
# that is named by all that they are made from, so a file is current if it exists. The last rule
# publishes those in results/. A step's stage is what --until knows it by.

import json
import sys
from contextlib import contextmanager
from pathlib import Path

from terrasift.errors import ERROR_PREFIX, InputError, explain
from terrasift.inputs.layers.crater_source import CraterSource
from terrasift.inputs.sources import DEMO, with_preset
from terrasift.runtime.library_internals import is_main_process
from terrasift.runtime.record import BATCH_FILE, BLOCK_FILE
from terrasift.runtime.replicates import MOST_REPLICATES, SHARE_FILE
from terrasift.runtime.slurm_executor import register_slurm_executor
from terrasift.settings import load
from terrasift.ages.options import AgeOptions
from terrasift.audit.options import AuditOptions, ContactOptions, KindOptions
from terrasift.clusters.options import ClusterOptions
from terrasift.ground.options import (
    FeatureOptions,
    LayerOptions,
    ParcelOptions,
    PlanOptions,
    SpaceOptions,
    UnitOptions,
)
from terrasift.novelty.options import AnomalyOptions, ThresholdOptions, VerdictOptions
from terrasift.pages.options import ImageOptions, ReliefOptions
from terrasift.report.options import OutlineOptions, ReportOptions
from terrasift.study.options import DemoOptions, NoOptions
from terrasift.study.steps import Step, script_command
from terrasift.study.study_run import RECEIPT, StudyRun


@contextmanager
def short_errors():
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"{ERROR_PREFIX}{explain(error)}")


with short_errors():
    stated = [(key, value) for key, value in config.items() if key != "until"]
    study = StudyRun(with_preset(load(overrides=stated, source="config")), config.get("until"))
    settings = study.settings

SCRIPT = script_command(study)

register_slurm_executor(settings["slurm"]["account"])


def memory(base_mb, per_input_mb=0, per_thread_mb=0):
    """Megabytes: a base, more for each megabyte of input and each thread, and more on a retry."""
    return lambda wildcards, input, threads, attempt: attempt * round(
        base_mb + per_input_mb * input.size_mb + per_thread_mb * threads
    )


def minutes(base, per_input_mb=0):
    """The same for time."""
    return lambda wildcards, input, attempt: attempt * round(base + per_input_mb * input.size_mb)


def batch_minutes(wildcards, attempt):
    """Time follows the pixels that the batch's sites cover."""
    plan = json.loads(Path(rules.plan_sites.output.plan).read_bytes())
    runs = plan["batches"].get(wildcards.batch, {"runs": []})["runs"]
    cells = sum(stop - start for start, stop in runs) * plan["layout"]["cells"] ** 2
    return attempt * round(10 + cells / 1e6)


def feature_batches(wildcards):
    with checkpoints.plan_sites.get().output.plan.open() as plan:
        return ancient(
            expand(rules.compute_features.output.batch, batch=json.load(plan)["batches"])
        )


def parcel_blocks(wildcards):
    checkpoints.plan_sites.get()
    with checkpoints.plan_parcels.get().output.blocks.open() as plan:
        return ancient(expand(rules.cut_parcels.output.block, batch=json.load(plan)["batches"]))
