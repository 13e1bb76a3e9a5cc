"""Compare the clusters with the units, and give each a verdict."""

from terrasift.job import Job, run_job
from terrasift.novelty.judgement import judge
from terrasift.store import read_dataset, write_csv, write_dataset
from terrasift.tables import novelty_tables


def main(job: Job) -> None:
    features, units, clusters = (
        read_dataset(job.input[name], name) for name in ("features", "units", "clusters")
    )
    novelty = judge(features, units, clusters, job.settings, job.threads)
    write_dataset(novelty, job.output["store"], "novelty")
    for name, table in novelty_tables(novelty, units).items():
        write_csv(table, job.output[name])


if __name__ == "__main__":
    run_job(main)
