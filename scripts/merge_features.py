"""Merge the batches."""

from terrasift.ground.features.batches import MeasuredBatch
from terrasift.ground.features.merge_features import merge_features
from terrasift.ground.features.record import write_features
from terrasift.ground.features.table import features_table
from terrasift.ground.layers.record import LayerValues
from terrasift.ground.sites.plan_file import plan_of
from terrasift.runtime.job import Job
from terrasift.runtime.record import BATCH_FILE
from terrasift.runtime.text_files import write_csv
from terrasift.runtime.workers import run_tasks
from terrasift.runtime.working import read_store, write_store


def main(job: Job) -> None:
    plan, out = plan_of(job), job.folder.path
    files = [(MeasuredBatch, out / BATCH_FILE.format(batch=name)) for name in plan.batches]
    batches = run_tasks(read_store, files, job.threads)
    layers = read_store(LayerValues, job.input["layers"]) if "layers" in job.input else None
    features = merge_features(batches, plan, layers)
    write_store(features, job.output["features"])
    write_features(features, job.output["saved_features"])
    write_csv(features_table(features), job.output["table"], job.threads)
