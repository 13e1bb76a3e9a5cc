rule assign_units:
    """Give each site the mapped unit that covers most of it."""
    input:
        **demo_files("geology", "legend"),
        plan=rules.plan_sites.output.plan,
        features=rules.merge_features.output.store,
    output:
        units=".terrasift/units.nc",
    log:
        "logs/assign_units.log",
    conda:
        "../envs/terrasift.yaml"
    threads: 1
    resources:
        mem_mb=memory(1200, 3),
        runtime=minutes(10, 0.5),
    params:
        settings=settings("geology", "sites.min_unit_share"),
        inputs=fingerprint([], "geology.path", "geology.legend"),
        code=code_digest("assign_units", "inputs", "sites"),
        files=files,
    shell:
        script("assign_units")


rule cluster_sites:
    """Cluster by every method at every k, score each partition, and choose one."""
    input:
        # Only a guided search sees the map, so a new map otherwise changes no cluster.
        **({"units": rules.assign_units.output.units} if study["clustering"]["guidance"] else {}),
        features=rules.merge_features.output.store,
    output:
        clusters=".terrasift/clusters.nc",
        model="model.nc",
    log:
        "logs/cluster_sites.log",
    conda:
        "../envs/terrasift.yaml"
    threads: 8
    resources:
        mem_mb=memory(500, 15, 400),
        runtime=minutes(10 + len(study["clustering"]["k"]), 0.5),
    params:
        settings=settings("features.use", "features.scaling", "clustering", "seed"),
        inputs=fingerprint([], "clustering.model"),
        code=code_digest("cluster_sites", "clustering", "validity"),
        files=files,
    shell:
        script("cluster_sites")


rule tabulate_clusters:
    """Write each site's unit and cluster, and the indexes of every partition."""
    input:
        features=rules.merge_features.output.store,
        clusters=rules.cluster_sites.output.clusters,
        units=rules.assign_units.output.units,
    output:
        sites="sites.csv",
        indexes="indexes.csv",
        choices="choices.csv",
    log:
        "logs/tabulate_clusters.log",
    localrule: True
    conda:
        "../envs/terrasift.yaml"
    threads: 1
    resources:
        mem_mb=memory(400, 6),
        runtime=minutes(5, 0.1),
    params:
        settings=settings(),
        code=code_digest("tabulate_clusters", "tables.py", "validity"),
        files=files,
    shell:
        script("tabulate_clusters")
