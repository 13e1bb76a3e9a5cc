checkpoint plan_sites:
    """Cut the DEM into equal-area sites, and group them in batches."""
    input:
        **demo_files("dem"),
    output:
        plan=".terrasift/plan.json",
    log:
        "logs/plan_sites.log",
    localrule: True
    conda:
        "../envs/terrasift.yaml"
    threads: 1
    resources:
        mem_mb=memory(600),
        runtime=minutes(10 + len(DEM_FILES) / 10),
    params:
        settings=settings(
            "dem",
            "dem_crs",
            "region",
            "mask",
            "sites.size_km",
            "sites.path",
            "clustering.model",
            "sites.min_valid_share",
            "features.families",
        ),
        inputs=fingerprint(DEM_FILES, "mask", "sites.path", "clustering.model"),
        code=code_digest("plan_sites", "inputs", "sites", "terrain", "study.py", "features.py"),
        files=files,
    shell:
        script("plan_sites")


rule compute_features:
    """Describe the terrain of one batch of sites.

    A batch's name is a digest of all that it depends on, so a new plan alone reruns nothing.
    """
    input:
        plan=ancient(rules.plan_sites.output.plan),
    output:
        batch=".terrasift/batches/{batch}.nc",
    log:
        "logs/compute_features/{batch}.log",
    conda:
        "../envs/terrasift.yaml"
    threads: 1
    resources:
        mem_mb=memory(1200),
        runtime=batch_minutes,
    params:
        settings=settings("mask", "sites.min_valid_share", "features.families"),
        files=files,
    shell:
        script("compute_features")


rule merge_features:
    """Gather the batches in one feature store."""
    input:
        feature_batches,
        plan=rules.plan_sites.output.plan,
    output:
        store="features.nc",
        table="features.csv",
    log:
        "logs/merge_features.log",
    localrule: True
    conda:
        "../envs/terrasift.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, 6),
        runtime=minutes(5, 0.1),
    params:
        settings=settings(),
        code=code_digest("merge_features", "features.py", "tables.py"),
        files=files,
    shell:
        script("merge_features")
