rule judge_clusters:
    """Measure each cluster against each unit by KL divergence on their Fisher axis, test the
    distances against chance and the clusters against resampling, and give each a verdict.
    """
    input:
        features=rules.merge_features.output.store,
        clusters=rules.cluster_sites.output.clusters,
        units=rules.assign_units.output.units,
    output:
        store=".terrasift/novelty.nc",
        distances="distances.csv",
        novelty="novelty.csv",
        contingency="contingency.csv",
        power="power.csv",
    log:
        "logs/judge_clusters.log",
    conda:
        "../envs/terrasift.yaml"
    threads: 16
    resources:
        mem_mb=memory(500, 8, 400),
        runtime=minutes(15 + study["novelty"]["replicates"] / 4, 0.2),
    params:
        settings=settings("novelty", "seed"),
        code=code_digest("judge_clusters", "clustering", "validity", "novelty", "tables.py"),
        files=files,
    shell:
        script("judge_clusters")
