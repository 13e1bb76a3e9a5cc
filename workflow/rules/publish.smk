step = Step(study, "publish", None, ThresholdOptions)


rule publish:
    """Put the finished set in the results folder all at once, and keep the set before it.

    Snakemake deletes a rule's outputs before its job, so a receipt stands for the published files.
    """
    input:
        **step.reads(**study.outputs()),
    output:
        **step.writes_at(receipt=RECEIPT),
    log:
        step.log,
    localrule: True
    resources:
        mem_mb=memory(500, 3),
        runtime=minutes(10, 0.05),
    shell:
        SCRIPT


# A job on a cluster reads these rules again, and is to change nothing by that.
if is_main_process(workflow):
    with short_errors():
        study.prepare()
