"""Date the clusters, anomalies and units."""

from terrasift.ages.catalogue import CompleteCatalogue
from terrasift.ages.date_study import date_study
from terrasift.ages.legend import legend_ages
from terrasift.ages.options import AgeOptions
from terrasift.ages.tables import ages_table, outcrops_table
from terrasift.ground.features.record import Features
from terrasift.ground.outlines.record import Outlines
from terrasift.ground.parcels.files import read_working_parcels
from terrasift.ground.units.record import Units
from terrasift.novelty.verdicts.record import Verdicts
from terrasift.runtime.job import Job
from terrasift.runtime.text_files import write_csv
from terrasift.runtime.working import read_store, write_store


def main(job: Job) -> None:
    features = read_store(Features, job.input["features"])
    verdicts = read_store(Verdicts, job.input["verdicts"])
    ages = date_study(
        features=features,
        parcels=read_working_parcels(job.input["parcels"], features),
        outlines=read_store(Outlines, job.input["outlines"]),
        distinct=verdicts.numbers[verdicts.distinct].tolist(),
        catalogue=read_store(CompleteCatalogue, job.input["catalogue"]),
        options=job.options(AgeOptions),
        cores=job.threads,
    )
    write_store(ages, job.output["ages"])
    of_legend = legend_ages(read_store(Units, job.input["units"]))
    write_csv(ages_table(ages, of_legend), job.output["age_table"])
    write_csv(outcrops_table(ages), job.output["outcrop_ages"])
