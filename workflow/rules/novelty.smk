rule judge_clusters:
    """Measure each cluster against each unit by KL divergence on their Fisher axis, test the
    distances against chance and the clusters against resampling, and give each a verdict.
    """
    input:
        null_shares("judge_clusters"),
        **inputs("judge_clusters"),
    output:
        **outputs("judge_clusters"),
    log:
        "logs/judge_clusters.log",
    conda:
        "../envs/terrasift.yaml"
    threads: 16
    resources:
        mem_mb=memory(500, 8, 400),
        runtime=minutes(15 + study["novelty"]["replicates"] / 4, 0.2),
    shell:
        script("judge_clusters")


rule find_anomalies:
    """Search for connected regions that are unlike the rest of their unit, test them against the
    same search on null planets, and score how unusual each site is.
    """
    input:
        null_shares("find_anomalies"),
        **inputs("find_anomalies"),
    output:
        **outputs("find_anomalies"),
    log:
        "logs/find_anomalies.log",
    conda:
        "../envs/terrasift.yaml"
    threads: 8
    resources:
        mem_mb=memory(500, 10, 400),
        runtime=minutes(15 + study["novelty"]["replicates"] / 4, 0.2),
    shell:
        script("find_anomalies")


rule audit_map:
    """Predict each site's unit from the rest of the map, measure every two units against each
    other, look for kinds of terrain within each, and test each contact against chance.
    """
    input:
        null_shares("audit_map"),
        **inputs("audit_map"),
    output:
        **outputs("audit_map"),
    log:
        "logs/audit_map.log",
    conda:
        "../envs/terrasift.yaml"
    threads: 8
    resources:
        mem_mb=memory(1000, 14, 400),
        runtime=minutes(15 + study["novelty"]["replicates"] / 4, 0.2),
    shell:
        script("audit_map")


rule draw_nulls:
    """With slurm.null_jobs above 1: draw one share of the null planets of a rule above."""
    input:
        unpack(share_inputs),
    output:
        temp(SHARE_FILE),
    log:
        SHARE_FILE.replace(".npz", ".log"),
    conda:
        "../envs/terrasift.yaml"
    threads: 16
    resources:
        mem_mb=memory(500, 10, 400),
        runtime=minutes(15 + study["novelty"]["replicates"] / 4 / NULL_JOBS, 0.2),
    shell:
        script("draw_nulls", "{wildcards.batch}")
