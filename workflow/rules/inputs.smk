# The user's files are no rule's input: they count by their content, in the name of a step's folder.
demo = {}

if not study.tiles:
    step = Step(study, "generate_demo", "features", DemoOptions)

    rule generate_demo:
        """Generate a synthetic planet and a map that leaves out one of its terrains."""
        output:
            **step.writes(**{name: f"results/{path}" for name, path in DEMO.items()}),
        log:
            step.log,
        threads: 1
        resources:
            mem_mb=memory(1200),
            runtime=minutes(10),
        params:
            command=step.command,
        message:
            "Generating the synthetic demo planet"
        shell:
            "{params.command} >{log:q} 2>&1"

    demo = dict(rules.generate_demo.output.items())
    step = Step(study, "compile_ahead", "clusters", NoOptions)

    rule compile_ahead:
        """The demo is most often the first run, and leaves a core free to compile meanwhile."""
        output:
            **step.writes(compiled="compiled"),
        log:
            step.log,
        localrule: True
        threads: 1
        resources:
            mem_mb=memory(500),
            runtime=minutes(10),
        params:
            command=step.command,
        shell:
            "{params.command} >{log:q} 2>&1"
