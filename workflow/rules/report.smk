rule write_report:
    """Write the overview and a page for each cluster."""
    input:
        plan=rules.plan_sites.output.plan,
        features=rules.merge_features.output.store,
        clusters=rules.cluster_sites.output.clusters,
        units=rules.assign_units.output.units,
        novelty=rules.judge_clusters.output.store,
        record=rules.record_run.output.record,
    output:
        index="report/index.html",
    log:
        "logs/write_report.log",
    conda:
        "../envs/terrasift.yaml"
    params:
        settings=settings(),
        code=code_digest("write_report", "report"),
        files=files,
    shell:
        script("write_report")
