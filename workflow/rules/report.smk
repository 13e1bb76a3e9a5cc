# run.json changes with any setting or input file, so these rules need no settings of their own.
FINDINGS = {
    "plan": rules.plan_sites.output.plan,
    "features": rules.merge_features.output.store,
    "clusters": rules.cluster_sites.output.clusters,
    "units": rules.assign_units.output.units,
    "novelty": rules.judge_clusters.output.store,
    "record": rules.record_run.output.record,
}


rule write_report:
    """Write the overview, a page for each cluster, and every figure as a file of its own."""
    input:
        **FINDINGS,
    output:
        report(directory("report/terrasift-files"), patterns=["{figure}.svg"], category="Figures"),
        index="report/index.html",
    log:
        "logs/write_report.log",
    conda:
        "../envs/terrasift.yaml"
    # Workers take seconds to start, which only a large DEM repays.
    threads: 2 if sum(size for _, size, _ in stamp(DEM_FILES)) > 1e8 else 1
    resources:
        mem_mb=memory(700, 6, 500),
        runtime=minutes(10 + len(DEM_FILES) / 4, 0.05),
    params:
        settings=settings(),
        code=code_digest("write_report", "report"),
        files=files,
    shell:
        script("write_report")


rule export_gis:
    """Write the sites and clusters for QGIS and ArcGIS, in the colours of the report."""
    input:
        **FINDINGS,
    output:
        vectors="clusters.gpkg",
        raster="clusters.tif",
        style="clusters.qml",
    log:
        "logs/export_gis.log",
    conda:
        "../envs/terrasift.yaml"
    threads: 1
    resources:
        mem_mb=memory(600, 12),
        runtime=minutes(10, 0.1),
    params:
        settings=settings(),
        code=code_digest("export_gis", "report"),
        files=files,
    shell:
        script("export_gis")
