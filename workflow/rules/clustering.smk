step = Step(study, "assign_units", "clusters", UnitOptions)


rule assign_units:
    """Give each site the mapped unit that covers most of it."""
    input:
        **step.reads(
            geology=demo.get("geology"),
            legend=demo.get("legend"),
            plan=rules.plan_sites.output.plan,
            features=rules.merge_features.output.features,
        ),
    output:
        **step.writes(units="units.npy"),
    log:
        step.log,
    threads: 4
    resources:
        mem_mb=memory(1200, 3, 100),
        runtime=minutes(10, 0.5),
    message:
        "Reading the map"
    shell:
        SCRIPT


step = Step(study, "build_space", "clusters", SpaceOptions)


rule build_space:
    """Scale the features, and find each site's neighbours and the factors that persist among them."""
    input:
        **step.reads(features=rules.merge_features.output.features),
    output:
        **step.writes(space="space.npy"),
    log:
        step.log,
    localrule: True
    resources:
        mem_mb=memory(400, 8),
        runtime=minutes(5, 0.1),
    shell:
        SCRIPT


step = Step(study, "cluster_sites", "clusters", ClusterOptions)


rule cluster_sites:
    """Merge sites into segments, cluster by every method at every k, score, and choose.

    Only a guided search sees the map, so a new map otherwise changes no cluster.
    """
    input:
        **step.reads(
            features=rules.merge_features.output.features,
            space=rules.build_space.output.space,
            units=settings["clustering"]["guidance"] and rules.assign_units.output.units,
        ),
    output:
        **step.writes(
            clusters="clusters.npy",
            model="results/model.nc",
        ),
    log:
        step.log,
    threads: 8
    resources:
        mem_mb=memory(500, 15, 400),
        runtime=minutes(10 + len(settings["clustering"]["k"]), 0.5),
    message:
        "Clustering and scoring"
    shell:
        SCRIPT


step = Step(study, "tabulate_clusters", "clusters", NoOptions)


rule tabulate_clusters:
    """Score every partition against the map, and list each site's unit and cluster."""
    input:
        **step.reads(
            features=rules.merge_features.output.features,
            units=rules.assign_units.output.units,
            clusters=rules.cluster_sites.output.clusters,
        ),
    output:
        **step.writes(
            sites="results/sites.csv",
            indexes="results/indexes.csv",
            choices="results/choices.csv",
        ),
    log:
        step.log,
    localrule: True
    resources:
        mem_mb=memory(400, 6),
        runtime=minutes(5, 0.1),
    shell:
        SCRIPT
