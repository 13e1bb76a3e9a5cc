REPLICATES = settings["novelty"]["replicates"] or MOST_REPLICATES
NULL_JOBS = min(settings["slurm"]["null_jobs"], REPLICATES)

step = Step(study, "fit_nulls", "novelty", NoOptions)


rule fit_nulls:
    """Fit the random field from which the null planets of the three rules below are made."""
    input:
        **step.reads(
            features=rules.merge_features.output.features,
            space=rules.build_space.output.space,
            units=rules.assign_units.output.units,
        ),
    output:
        **step.writes(null_field="null_field.npy"),
    log:
        step.log,
    threads: 1
    resources:
        mem_mb=memory(500, 8),
        runtime=minutes(10, 0.1),
    params:
        command=step.command,
    shell:
        "{params.command} >{log:q} 2>&1"


step = Step(study, "judge_clusters", "novelty", VerdictOptions)


rule judge_clusters:
    """Measure each cluster against each unit by KL divergence on their Fisher axis, test the
    distances against chance and the clusters against resampling, and give each a verdict.
    """
    input:
        step.null_shares(NULL_JOBS),
        **step.reads(
            null_field=rules.fit_nulls.output.null_field,
            features=rules.merge_features.output.features,
            units=rules.assign_units.output.units,
            clusters=rules.cluster_sites.output.clusters,
        ),
    output:
        **step.writes(
            verdicts="verdicts.npy",
            distances="results/distances.csv",
            novelty="results/novelty.csv",
            contingency="results/contingency.csv",
            power="results/power.csv",
        ),
    log:
        step.log,
    threads: 16
    resources:
        mem_mb=memory(500, 8, 400),
        runtime=minutes(15 + REPLICATES / 4, 0.2),
    params:
        command=step.command,
    message:
        "Testing clusters against the units and against chance"
    shell:
        "{params.command} >{log:q} 2>&1"


step = Step(study, "find_anomalies", "novelty", AnomalyOptions)


rule find_anomalies:
    """Search for connected regions that are unlike the rest of their unit, test them against the
    same search on null planets, and score how unusual each site is.
    """
    input:
        step.null_shares(NULL_JOBS),
        **step.reads(
            null_field=rules.fit_nulls.output.null_field,
            features=rules.merge_features.output.features,
            space=rules.build_space.output.space,
            units=rules.assign_units.output.units,
        ),
    output:
        **step.writes(
            anomalies="anomalies.npy",
            unusual_places="results/unusual_places.csv",
        ),
    log:
        step.log,
    threads: 8
    resources:
        mem_mb=memory(500, 10, 400),
        runtime=minutes(15 + REPLICATES / 4, 0.2),
    params:
        command=step.command,
    message:
        "Searching for anomalies"
    shell:
        "{params.command} >{log:q} 2>&1"


step = Step(study, "audit_parcels", "novelty", AuditOptions)


rule audit_parcels:
    """Predict each parcel's unit from the rest of the map, and find the mismatches."""
    input:
        **step.reads(
            geology=demo.get("geology"),
            legend=demo.get("legend"),
            features=rules.merge_features.output.features,
            space=rules.build_space.output.space,
            units=rules.assign_units.output.units,
            parcels=rules.merge_parcels.output.parcels,
        ),
    output:
        **step.writes(by_parcel="by_parcel.npy"),
    log:
        step.log,
    threads: 1
    resources:
        mem_mb=memory(1000, 14),
        runtime=minutes(15, 0.2),
    params:
        command=step.command,
    message:
        "Auditing the map"
    shell:
        "{params.command} >{log:q} 2>&1"


step = Step(study, "audit_contacts", "novelty", ContactOptions)


rule audit_contacts:
    """Trace each contact, and test it against the same line laid elsewhere."""
    input:
        **step.reads(
            geology=demo.get("geology"),
            legend=demo.get("legend"),
            features=rules.merge_features.output.features,
            units=rules.assign_units.output.units,
            parcels=rules.merge_parcels.output.parcels,
        ),
    output:
        **step.writes(tested_contacts="contacts.npy"),
    log:
        step.log,
    threads: 1
    resources:
        mem_mb=memory(1000, 14),
        runtime=minutes(15, 0.2),
    params:
        command=step.command,
    message:
        "Testing the contacts"
    shell:
        "{params.command} >{log:q} 2>&1"


step = Step(study, "audit_map", "novelty", KindOptions)


rule audit_map:
    """Measure every two units against each other, look for kinds of terrain within each, and gather
    the whole audit.
    """
    input:
        step.null_shares(NULL_JOBS),
        **step.reads(
            null_field=rules.fit_nulls.output.null_field,
            by_parcel=rules.audit_parcels.output.by_parcel,
            tested_contacts=rules.audit_contacts.output.tested_contacts,
            features=rules.merge_features.output.features,
            space=rules.build_space.output.space,
            units=rules.assign_units.output.units,
            parcels=rules.merge_parcels.output.parcels,
        ),
    output:
        **step.writes(
            audit="audit.npy",
            unit_table="results/units.csv",
            unit_distances="results/unit_distances.csv",
            looks_like="results/looks_like.csv",
            parcel_table="results/parcels.csv",
            contacts="results/contacts.csv",
            contact_stretches="results/contact_stretches.csv",
        ),
    log:
        step.log,
    threads: 8
    resources:
        mem_mb=memory(500, 10, 400),
        runtime=minutes(15 + REPLICATES / 4, 0.2),
    params:
        command=step.command,
    message:
        "Looking for kinds of terrain in each unit"
    shell:
        "{params.command} >{log:q} 2>&1"


step = Step(study, "draw_nulls", None, NoOptions)


rule draw_nulls:
    """With slurm.null_jobs above 1: draw one share of the null planets of a rule above."""
    input:
        step.inputs_of_share,
    output:
        **step.writes_at(share=temp(SHARE_FILE)),
    log:
        step.batch_log,
    threads: 16
    resources:
        mem_mb=memory(500, 10, 400),
        runtime=minutes(15 + REPLICATES / 4 / NULL_JOBS, 0.2),
    params:
        command=step.command,
    shell:
        "{params.command} >{log:q} 2>&1"


step = Step(study, "draw_outlines", "novelty", NoOptions)


rule draw_outlines:
    """Carry clusters, anomalies, mismatches and kinds from the sites to the parcels, outline them,
    and measure the outlines.
    """
    input:
        **step.reads(
            features=rules.merge_features.output.features,
            parcels=rules.merge_parcels.output.parcels,
            units=rules.assign_units.output.units,
            clusters=rules.cluster_sites.output.clusters,
            anomalies=rules.find_anomalies.output.anomalies,
            audit=rules.audit_map.output.audit,
        ),
    output:
        **step.writes(outlines="outlines.npy"),
    log:
        step.log,
    threads: 2
    resources:
        mem_mb=memory(600, 8, 200),
        runtime=minutes(10, 0.1),
    params:
        command=step.command,
    message:
        "Drawing the outlines"
    shell:
        "{params.command} >{log:q} 2>&1"


step = Step(study, "tabulate_sites", "novelty", NoOptions)


rule tabulate_sites:
    """Write the table of sites again, with what the anomalies and the audit say of each, and those
    of anomalies and mismatches, with their areas.
    """
    input:
        **step.reads(
            features=rules.merge_features.output.features,
            units=rules.assign_units.output.units,
            clusters=rules.cluster_sites.output.clusters,
            verdicts=rules.judge_clusters.output.verdicts,
            anomalies=rules.find_anomalies.output.anomalies,
            audit=rules.audit_map.output.audit,
            outlines=rules.draw_outlines.output.outlines,
        ),
    output:
        **step.writes(
            sites="results/sites.csv",
            anomaly_table="results/anomalies.csv",
            mismatches="results/mismatches.csv",
        ),
    log:
        step.log,
    localrule: True
    threads: 1
    resources:
        mem_mb=memory(400, 6),
        runtime=minutes(5, 0.1),
    params:
        command=step.command,
    shell:
        "{params.command} >{log:q} 2>&1"
