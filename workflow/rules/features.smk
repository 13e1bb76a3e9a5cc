checkpoint plan_sites:
    """Cut the DEM into equal-area sites, and group them in batches."""
    input:
        **inputs("plan_sites"),
    output:
        **outputs("plan_sites"),
    log:
        "logs/plan_sites.log",
    localrule: True
    conda:
        "../envs/terrasift.yaml"
    threads: 1
    resources:
        mem_mb=memory(600),
        runtime=minutes(10 + len(schedule.tiles) / 10),
    shell:
        script("plan_sites")


rule compute_features:
    """Describe the terrain of one batch of sites.

    A batch's name is a digest of all that it depends on, so a new plan alone reruns nothing.
    """
    input:
        **{name: ancient(path) for name, path in inputs("compute_features").items()},
    output:
        **outputs("compute_features"),
    log:
        "logs/compute_features/{batch}.log",
    conda:
        "../envs/terrasift.yaml"
    threads: 1
    resources:
        mem_mb=memory(1200),
        runtime=batch_minutes,
    shell:
        script("compute_features", "{wildcards.batch}")


if "measure_layers" in schedule.steps:

    rule measure_layers:
        """Give each site the median of each raster, and the count of each catalogue's points."""
        input:
            **inputs("measure_layers"),
        output:
            **outputs("measure_layers"),
        log:
            "logs/measure_layers.log",
        conda:
            "../envs/terrasift.yaml"
        threads: 1
        resources:
            mem_mb=memory(2500),
            runtime=minutes(20 * len(study["layers"])),
        shell:
            script("measure_layers")


rule merge_features:
    """Gather the batches and the layers in one feature store."""
    input:
        feature_batches,
        **inputs("merge_features"),
    output:
        **outputs("merge_features"),
    log:
        "logs/merge_features.log",
    localrule: True
    conda:
        "../envs/terrasift.yaml"
    threads: 4
    resources:
        mem_mb=memory(500, 6, 100),
        runtime=minutes(5, 0.1),
    shell:
        script("merge_features")
