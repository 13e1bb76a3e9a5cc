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
    resources:
        mem_mb=memory(600),
        runtime=minutes(10),
    shell:
        SCRIPT


cutting.reads(plan=rules.plan_sites.output.plan, blocks=rules.plan_parcels.output.blocks)


rule cut_parcels:
    """Cut one block into parcels whose edges follow the ground, and measure each."""
    output:
        **cutting.writes_at(block=BLOCK_FILE),
    log:
        cutting.batch_log,
    # Its jobs are the longer, and at first they compile kernels that the features do not wait for.
    priority: 1
    resources:
        mem_mb=memory(1200),
        runtime=minutes(30),
    message:
        "Cutting parcels"
    shell:
        SCRIPT


step = Step(study, "merge_parcels", "features", ParcelOptions)


rule merge_parcels:
    """Gather the blocks in one table of parcels."""
    input:
        parcel_blocks,
        **step.reads(
            plan=rules.plan_sites.output.plan,
            blocks=rules.plan_parcels.output.blocks,
        ),
    output:
        **step.writes(parcels="parcels.npy"),
    log:
        step.log,
    resources:
        mem_mb=memory(500, 3),
        runtime=minutes(5, 0.05),
    shell:
        SCRIPT


step = Step(study, "save_parcels", "features", NoOptions)


# This must stay a job of its own. If a checkpoint ends just as another job does, Snakemake keeps
# only the waiting jobs that follow neither of them directly, and what those need or lead to.
rule save_parcels:
    """Write the parcels in the format that users keep."""
    input:
        **step.reads(parcels=rules.merge_parcels.output.parcels),
    output:
        **step.writes(saved_parcels="results/parcels.nc"),
    log:
        step.log,
    localrule: True
    resources:
        mem_mb=memory(500, 3),
        runtime=minutes(5, 0.05),
    shell:
        SCRIPT
