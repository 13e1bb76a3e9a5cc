measuring = Step(study, "compute_features", None, FeatureOptions)
step = Step(study, "plan_sites", "features", PlanOptions, plans=[measuring])


checkpoint plan_sites:
    """Cut the DEM into equal-area sites, and group them in batches, each named by what it reads."""
    input:
        **step.reads(dem=demo.get("dem")),
    output:
        **step.writes(plan="plan.json"),
    log:
        step.log,
    localrule: True
    resources:
        mem_mb=memory(600),
        runtime=minutes(10 + len(study.tiles) / 10),
    message:
        "Laying out sites"
    shell:
        SCRIPT


# The plan names the batches, so it is there first. As an input, a new one would rerun them all.
measuring.reads(plan=rules.plan_sites.output.plan)


rule compute_features:
    """Describe the terrain of one batch of sites."""
    output:
        **measuring.writes_at(batch=BATCH_FILE),
    log:
        measuring.batch_log,
    resources:
        mem_mb=memory(1200),
        runtime=batch_minutes,
    message:
        "Computing terrain features"
    shell:
        SCRIPT


if settings["layers"]:
    step = Step(study, "measure_layers", "features", LayerOptions)

    rule measure_layers:
        """Give each site the median of each raster, and the count of each catalogue's points."""
        input:
            **step.reads(plan=rules.plan_sites.output.plan),
        output:
            **step.writes(layers="layers.npy"),
        log:
            step.log,
        resources:
            mem_mb=memory(2500),
            runtime=minutes(20 * len(settings["layers"])),
        message:
            "Reading the layers"
        shell:
            SCRIPT


step = Step(study, "merge_features", "features", NoOptions)


rule merge_features:
    """Gather the batches and the layers in one table of features."""
    input:
        feature_batches,
        **step.reads(
            plan=rules.plan_sites.output.plan,
            layers=settings["layers"] and rules.measure_layers.output.layers,
        ),
    output:
        **step.writes(
            features="features.npy",
            saved_features="results/features.nc",
            table="results/features.csv",
        ),
    log:
        step.log,
    localrule: True
    threads: 4
    resources:
        mem_mb=memory(500, 6, 100),
        runtime=minutes(5, 0.1),
    shell:
        SCRIPT
