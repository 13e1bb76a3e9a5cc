REPLICATES = settings["novelty"]["replicates"] or MOST_REPLICATES
NULL_JOBS = min(settings["slurm"]["null_jobs"], REPLICATES)

step = Step(study, "fit_nulls", "novelty", NoOptions)


rule fit_nulls:
    """Fit the random field from which the null planets of verdicts, anomalies and kinds are made."""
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
    resources:
        mem_mb=memory(500, 8),
        runtime=minutes(10, 0.1),
    shell:
        SCRIPT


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
        **step.writes(verdicts="verdicts.npy"),
    log:
        step.log,
    threads: 16
    resources:
        mem_mb=memory(500, 8, 400),
        runtime=minutes(15 + REPLICATES / 4, 0.2),
    message:
        "Testing clusters against the units and against chance"
    shell:
        SCRIPT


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
    message:
        "Searching for anomalies"
    shell:
        SCRIPT


step = Step(study, "draw_nulls", None, NoOptions)


rule draw_nulls:
    """With slurm.null_jobs above 1: draw one share of the null planets of another rule."""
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
    shell:
        SCRIPT
