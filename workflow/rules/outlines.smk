step = Step(study, "draw_outlines", "novelty", NoOptions)


rule draw_outlines:
    """Carry clusters, anomalies, mismatches and kinds from the sites to the parcels, outline them,
    and list the sites, anomalies and mismatches with all that is now known of each.
    """
    input:
        **step.reads(
            features=rules.merge_features.output.features,
            parcels=rules.merge_parcels.output.parcels,
            units=rules.assign_units.output.units,
            clusters=rules.cluster_sites.output.clusters,
            verdicts=rules.judge_clusters.output.verdicts,
            anomalies=rules.find_anomalies.output.anomalies,
            audit=rules.audit_map.output.audit,
        ),
    output:
        **step.writes(
            outlines="outlines.npy",
            sites="results/sites.csv",
            anomaly_table="results/anomalies.csv",
            mismatches="results/mismatches.csv",
        ),
    log:
        step.log,
    threads: 2
    resources:
        mem_mb=memory(600, 8, 200),
        runtime=minutes(10, 0.1),
    message:
        "Drawing the outlines"
    shell:
        SCRIPT
