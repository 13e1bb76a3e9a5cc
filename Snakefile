# terrasift: DEM -> sites -> features -> segments -> clusters -> verdicts, anomalies, audit -> report

from snakemake.utils import min_version

min_version("9.27")


# config.yaml is not read here: which of its defaults hold depends on the study's version.
include: "workflow/rules/common.smk"


workdir: study["out"]


include: "workflow/rules/inputs.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/clustering.smk"
include: "workflow/rules/novelty.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        RESULTS,
