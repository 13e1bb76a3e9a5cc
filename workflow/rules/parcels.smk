cutting = Step(study, "cut_parcels", None, ParcelOptions)
step = Step(study, "plan_parcels", "features", ParcelOptions, plans=[cutting])


checkpoint plan_parcels:
    """Divide the ground into fixed blocks, each named by what it reads."""
    input:
        **step.reads(plan=rules.plan_sites.output.plan),
    output:
        **step.writes(blocks="block-plan.json"),
    log:
        step.log,
    priority: 1
    localrule: True
    threads: 1
    resources:
        mem_mb=memory(600),
        runtime=minutes(10),
    params:
        command=step.command,
    shell:
        "{params.command} >{log:q} 2>&1"


cutting.reads(plan=rules.plan_sites.output.plan, blocks=rules.plan_parcels.output.blocks)


rule cut_parcels:
    """Cut one block into parcels whose edges follow the ground, and measure each."""
    output:
        **cutting.writes_at(block=BLOCK_FILE),
    log:
        cutting.batch_log,
    # Its jobs are the longer, and at first they compile kernels that the features do not wait for.
    priority: 1
    threads: 1
    resources:
        mem_mb=memory(1200),
        runtime=minutes(30),
    params:
        command=cutting.command,
    message:
        "Cutting parcels"
    shell:
        "{params.command} >{log:q} 2>&1"


step = Step(study, "merge_parcels", "features", ParcelOptions)


rule merge_parcels:
    """Gather the blocks in one parcel store."""
    input:
        parcel_blocks,
        **step.reads(
            plan=rules.plan_sites.output.plan,
            blocks=rules.plan_parcels.output.blocks,
        ),
    output:
        **step.writes(parcels="results/parcels.nc"),
    log:
        step.log,
    threads: 1
    resources:
        mem_mb=memory(500, 3),
        runtime=minutes(5, 0.05),
    params:
        command=step.command,
    shell:
        "{params.command} >{log:q} 2>&1"
