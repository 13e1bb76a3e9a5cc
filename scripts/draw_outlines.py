"""Outline the findings, and write the tables of sites, clusters, anomalies and mismatches."""

from terrasift.audit.tables import mismatches_table
from terrasift.ground.parcels.files import read_working_parcels
from terrasift.ground.sites.named_places import names_for
from terrasift.novelty.anomalies.tables import anomalies_table, same_as_clusters
from terrasift.novelty.verdicts.tables import novelty_tables
from terrasift.report.draw_outlines import draw_outlines
from terrasift.report.findings import read_stores
from terrasift.report.options import OutlineOptions
from terrasift.report.tables import sites_table
from terrasift.runtime.job import Job
from terrasift.runtime.text_files import write_csv
from terrasift.runtime.working import write_store


def main(job: Job) -> None:
    found = read_stores(job.input)
    verdicts = found.pop("verdicts")
    features = found["features"]
    parcels = read_working_parcels(job.input["parcels"], features)
    names = names_for(features, job.options(OutlineOptions).names)
    outlines = draw_outlines(parcels=parcels, names=names, cores=job.threads, **found)
    write_store(outlines, job.output["outlines"])

    units, anomalies = found["units"], found["anomalies"]
    same_as = same_as_clusters(anomalies, features, found["clusters"], verdicts)
    tables = novelty_tables(verdicts, units, outlines.clusters.overlay) | {
        "anomaly_table": anomalies_table(anomalies, outlines.anomalies, features, units, same_as),
        "mismatches": mismatches_table(found["audit"], outlines.mismatches, units),
    }
    for name, table in tables.items():
        write_csv(table, job.output[name])
    write_csv(sites_table(**found), job.output["sites"], job.threads)
