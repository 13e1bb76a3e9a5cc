step = Step(study, "measure_likeness", "report", SpaceOptions)


rule measure_likeness:
    """Describe the sites as terrasift similar does, so that the map can search the same way."""
    input:
        **step.reads(
            features=rules.merge_features.output.features,
            parcels=rules.merge_parcels.output.parcels,
        ),
    output:
        **step.writes(likeness="likeness.npy"),
    log:
        step.log,
    resources:
        mem_mb=memory(500, 4),
        runtime=minutes(5, 0.05),
    shell:
        SCRIPT


step = Step(study, "draw_relief", "report", ReliefOptions)


rule draw_relief:
    """Shade the relief under the report's map. A change of map or of clusters does not redo it."""
    input:
        **step.reads(
            plan=rules.plan_sites.output.plan,
            features=rules.merge_features.output.features,
        ),
    output:
        **step.writes(relief=directory("relief")),
    log:
        step.log,
    resources:
        mem_mb=memory(800, 2),
        runtime=minutes(10 + len(study.tiles) / 4, 0.01),
    shell:
        SCRIPT


if settings["images"]:
    step = Step(study, "draw_images", "report", ImageOptions)

    rule draw_images:
        """Cut the images into tiles for the report's map. Nothing that is measured depends on them."""
        input:
            **step.reads(
                plan=rules.plan_sites.output.plan,
                features=rules.merge_features.output.features,
            ),
        output:
            **step.writes(images=directory("images")),
        log:
            step.log,
        threads: 2
        resources:
            mem_mb=memory(800, 2),
            runtime=minutes(20 * len(settings["images"]), 0.01),
        shell:
            SCRIPT


findings = dict(
    plan=rules.plan_sites.output.plan,
    features=rules.merge_features.output.features,
    space=rules.build_space.output.space,
    units=rules.assign_units.output.units,
    clusters=rules.cluster_sites.output.clusters,
    verdicts=rules.judge_clusters.output.verdicts,
    anomalies=rules.find_anomalies.output.anomalies,
    audit=rules.audit_map.output.audit,
    outlines=rules.draw_outlines.output.outlines,
    ages=dated.get("ages"),
)

step = Step(study, "write_report", "report", ReportOptions, states_run=True)


rule write_report:
    """Write the overview, a page for each cluster, anomaly and unit, and every figure."""
    input:
        **step.reads(
            **findings,
            likeness=rules.measure_likeness.output.likeness,
            relief=rules.draw_relief.output.relief,
            images=settings["images"] and rules.draw_images.output.images,
        ),
    output:
        **step.writes(
            pages=report(
                directory("results/report"),
                patterns=["terrasift-files/{figure}.svg"],
                category="Figures",
            )
        ),
    log:
        step.log,
    threads: 2
    resources:
        mem_mb=memory(700, 6, 500),
        runtime=minutes(10 + len(study.tiles) / 4, 0.05),
    message:
        "Writing the report"
    shell:
        SCRIPT


step = Step(study, "export_gis", "report", ReportOptions, states_run=True)


rule export_gis:
    """Write the sites and clusters for QGIS and ArcGIS, in the colours of the report, and put a copy
    of them and of the tables in the report, so that it can be sent alone.
    """
    input:
        **step.reads(
            **findings,
            sites=rules.draw_outlines.output.sites,
            anomaly_table=rules.draw_outlines.output.anomaly_table,
            mismatches=rules.draw_outlines.output.mismatches,
            indexes=rules.tabulate_clusters.output.indexes,
            novelty=rules.draw_outlines.output.novelty,
            distances=rules.draw_outlines.output.distances,
            contingency=rules.draw_outlines.output.contingency,
            power=rules.draw_outlines.output.power,
            unusual_places=rules.find_anomalies.output.unusual_places,
            unit_table=rules.audit_map.output.unit_table,
            unit_distances=rules.audit_map.output.unit_distances,
            contacts=rules.audit_map.output.contacts,
            age_table=dated.get("age_table"),
            outcrop_ages=dated.get("outcrop_ages"),
        ),
    output:
        **step.writes(
            vectors="results/clusters.gpkg",
            raster="results/clusters.tif",
            style="results/clusters.qml",
            downloads=directory("results/report/terrasift-files/downloads"),
        ),
    log:
        step.log,
    resources:
        mem_mb=memory(600, 12),
        runtime=minutes(10, 0.1),
    message:
        "Writing the GIS layers"
    shell:
        SCRIPT
