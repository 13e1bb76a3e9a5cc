if "generate_demo" in schedule.steps:

    rule generate_demo:
        """Generate a synthetic planet and a map that leaves out one of its terrains."""
        input:
            **inputs("generate_demo"),
        output:
            **outputs("generate_demo"),
        log:
            "logs/generate_demo.log",
        conda:
            "../envs/terrasift.yaml"
        threads: 1
        resources:
            mem_mb=memory(1200),
            runtime=minutes(10),
        shell:
            script("generate_demo")


rule record_run:
    """Record the settings, the inputs' checksums and the package versions."""
    input:
        **inputs("record_run"),
    output:
        **outputs("record_run"),
    log:
        "logs/record_run.log",
    localrule: True
    conda:
        "../envs/terrasift.yaml"
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=minutes(10 + len(schedule.tiles)),
    shell:
        script("record_run")
