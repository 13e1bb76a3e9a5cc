"""Merge the batches."""

from terrasift.runtime.job import Job, run_job
from terrasift.runtime.record import BATCH_FILE
from terrasift.runtime.workers import run_tasks
from terrasift.stages.merge_features import merge_features
from terrasift.stores.batches import MeasuredBatch
from terrasift.stores.feature_table import features_table
from terrasift.stores.features import write_features
from terrasift.stores.layer_values import LayerValues
from terrasift.stores.plan import plan_of
from terrasift.stores.text_files import write_csv
from terrasift.stores.working import read_store, write_store


def main(job: Job) -> None:
    plan, out = plan_of(job), job.folder.path
    files = [(MeasuredBatch, out / BATCH_FILE.format(batch=name)) for name in plan.batches]
    batches = run_tasks(read_store, files, job.threads)
    layers = read_store(LayerValues, job.input["layers"]) if "layers" in job.input else None
    features = merge_features(batches, plan, layers)
    write_store(features, job.output["features"])
    write_features(features, job.output["saved_features"])
    write_csv(features_table(features), job.output["table"], job.threads)


if __name__ == "__main__":
    run_job(main)
