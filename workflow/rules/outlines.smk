step = Step(study, "draw_outlines", "novelty", OutlineOptions)


rule draw_outlines:
    """Carry clusters, anomalies, mismatches and kinds from the sites to the parcels, and outline them.
    Name each and measure its shares of the units there, and list all that is now known of it.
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
            distances="results/distances.csv",
            novelty="results/novelty.csv",
            contingency="results/contingency.csv",
            power="results/power.csv",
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
