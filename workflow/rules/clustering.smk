rule cluster_sites:
    """Cluster by every method at every k, score each partition, and choose one."""
    input:
        features=rules.merge_features.output.store,
    output:
        clusters=".terrasift/clusters.nc",
        model="model.nc",
    log:
        "logs/cluster_sites.log",
    conda:
        "../envs/terrasift.yaml"
    threads: 8
    params:
        settings=settings("features.use", "features.scaling", "clustering", "seed"),
        code=code_digest("cluster_sites", "clustering", "validity"),
        files=files,
    shell:
        script("cluster_sites")


rule assign_units:
    """Give each site the mapped unit that covers most of it."""
    input:
        **demo_files("geology", "legend"),
        features=rules.merge_features.output.store,
    output:
        units=".terrasift/units.nc",
    log:
        "logs/assign_units.log",
    conda:
        "../envs/terrasift.yaml"
    params:
        settings=settings("geology", "sites.min_unit_share"),
        inputs=fingerprint([], "geology.path", "geology.legend"),
        code=code_digest("assign_units", "inputs", "sites"),
        files=files,
    shell:
        script("assign_units")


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
    conda:
        "../envs/terrasift.yaml"
    params:
        settings=settings(),
        code=code_digest("tabulate_clusters", "tables.py", "validity"),
        files=files,
    shell:
        script("tabulate_clusters")
