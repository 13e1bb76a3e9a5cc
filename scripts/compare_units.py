"""Compare the clusters with the units."""

from terrasift.job import Job, run_job
from terrasift.novelty.comparison import compare, smallest_group
from terrasift.store import read_dataset, write_csv, write_dataset
from terrasift.tables import distances_table, novelty_table


def main(job: Job) -> None:
    clusters, units = (read_dataset(job.input[name], name) for name in ("clusters", "units"))
    options = job.settings["novelty"]
    novelty = compare(
        clusters["scaled"].values,
        clusters["cluster"].values,
        units["code"].values,
        units.sizes["unit"],
        smallest_group(clusters.sizes["feature"], options["min_sites"]),
        options["max_units"],
    )
    write_dataset(novelty, job.output["novelty"], "novelty")
    write_csv(distances_table(novelty, units), job.output["distances"])
    write_csv(novelty_table(novelty, units), job.output["table"])


if __name__ == "__main__":
    run_job(main)
