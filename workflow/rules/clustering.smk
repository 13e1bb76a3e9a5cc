rule assign_units:
    """Give each site the mapped unit that covers most of it."""
    input:
        **inputs("assign_units"),
    output:
        **outputs("assign_units"),
    log:
        "logs/assign_units.log",
    conda:
        "../envs/terrasift.yaml"
    threads: 4
    resources:
        mem_mb=memory(1200, 3, 100),
        runtime=minutes(10, 0.5),
    shell:
        script("assign_units")


rule build_space:
    """Scale the features, and find the mixes of them that persist from site to site."""
    input:
        **inputs("build_space"),
    output:
        **outputs("build_space"),
    log:
        "logs/build_space.log",
    localrule: True
    conda:
        "../envs/terrasift.yaml"
    threads: 1
    resources:
        mem_mb=memory(400, 8),
        runtime=minutes(5, 0.1),
    shell:
        script("build_space")


rule cluster_sites:
    """Merge sites into segments, cluster by every method at every k, score, and choose."""
    input:
        **inputs("cluster_sites"),
    output:
        **outputs("cluster_sites"),
    log:
        "logs/cluster_sites.log",
    conda:
        "../envs/terrasift.yaml"
    threads: 8
    resources:
        mem_mb=memory(500, 15, 400),
        runtime=minutes(10 + len(study["clustering"]["k"]), 0.5),
    shell:
        script("cluster_sites")


rule tabulate_clusters:
    """Write each site's unit and cluster, and the indexes of every partition."""
    input:
        **inputs("tabulate_clusters"),
    output:
        **outputs("tabulate_clusters"),
    log:
        "logs/tabulate_clusters.log",
    localrule: True
    conda:
        "../envs/terrasift.yaml"
    threads: 1
    resources:
        mem_mb=memory(400, 6),
        runtime=minutes(5, 0.1),
    shell:
        script("tabulate_clusters")
