"""Cluster the sites, and keep the chosen partition and its model."""

from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.model_file import write_model
from terrasift.clusters.options import ClusterOptions
from terrasift.ground.features.record import Features
from terrasift.ground.space.record import Space
from terrasift.ground.units.record import Units
from terrasift.runtime.job import Job
from terrasift.runtime.working import read_store, write_store


def main(job: Job) -> None:
    features = read_store(Features, job.input["features"])
    space = read_store(Space, job.input["space"])
    codes = read_store(Units, job.input["units"]).codes if "units" in job.input else None
    clusters, model = cluster_sites(
        features, space, job.options(ClusterOptions), job.threads, codes
    )
    write_store(clusters, job.output["clusters"])
    write_model(model, job.output["model"])
