if IS_DEMO:

    rule generate_demo:
        """Generate a synthetic planet and a map that leaves out one of its terrains."""
        output:
            **DEMO,
        log:
            "logs/generate_demo.log",
        conda:
            "../envs/terrasift.yaml"
        threads: 1
        resources:
            mem_mb=memory(1200),
            runtime=minutes(10),
        params:
            settings=settings("seed"),
            code=code_digest("generate_demo", "inputs/demo"),
            files=files,
        shell:
            script("generate_demo")


rule record_run:
    """Record the settings, the inputs' checksums and the package versions."""
    input:
        **demo_files("dem", "geology", "legend"),
    output:
        record="run.json",
    log:
        "logs/record_run.log",
    localrule: True
    conda:
        "../envs/terrasift.yaml"
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=minutes(10 + len(DEM_FILES)),
    params:
        settings=settings(*study),
        inputs=fingerprint(DEM_FILES, *INPUT_KEYS),
        code=code_digest("record_run", "."),
        files=files,
    shell:
        script("record_run")
