"""Outline the findings, and write the tables of sites, anomalies and mismatches."""

from terrasift.audit.tables import mismatches_table
from terrasift.ground.parcels.record import read_parcels
from terrasift.novelty.anomalies.tables import anomalies_table, same_as_clusters
from terrasift.report.draw_outlines import draw_outlines
from terrasift.report.findings import read_stores
from terrasift.report.tables import sites_table
from terrasift.runtime.job import Job
from terrasift.runtime.text_files import write_csv
from terrasift.runtime.working import write_store


def main(job: Job) -> None:
    found = read_stores(job.input)
    verdicts = found.pop("verdicts")
    features = found["features"]
    parcels = read_parcels(job.input["parcels"], features)
    outlines = draw_outlines(parcels=parcels, cores=job.threads, **found)
    write_store(outlines, job.output["outlines"])

    same_as = same_as_clusters(found["anomalies"], features, found["clusters"], verdicts)
    anomalies = anomalies_table(found["anomalies"], features, found["units"], same_as)
    write_csv(outlines.anomalies.with_areas(anomalies, "anomaly"), job.output["anomaly_table"])
    mismatches = mismatches_table(found["audit"], found["units"])
    write_csv(outlines.mismatches.with_areas(mismatches, "mismatch"), job.output["mismatches"])
    write_csv(sites_table(**found), job.output["sites"], job.threads)
