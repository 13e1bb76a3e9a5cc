rule write_report:
    """Write the overview, a page for each cluster, anomaly and unit, and every figure."""
    input:
        **inputs("write_report"),
    output:
        report(directory(PATHS["figures"]), patterns=["{figure}.svg"], category="Figures"),
        index=PATHS["index"],
    log:
        "logs/write_report.log",
    conda:
        "../envs/terrasift.yaml"
    threads: 4
    resources:
        mem_mb=memory(700, 6, 500),
        runtime=minutes(10 + len(schedule.tiles) / 4, 0.05),
    shell:
        script("write_report")


rule export_gis:
    """Write the sites and clusters for QGIS and ArcGIS, in the colours of the report."""
    input:
        **inputs("export_gis"),
    output:
        **outputs("export_gis"),
    log:
        "logs/export_gis.log",
    conda:
        "../envs/terrasift.yaml"
    threads: 1
    resources:
        mem_mb=memory(600, 12),
        runtime=minutes(10, 0.1),
    shell:
        script("export_gis")
