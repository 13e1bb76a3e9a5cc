# The user's files are no rule's input: they count by their content, in the name of a step's folder.
demo = {}

if not study.tiles:
    step = Step(study, "generate_demo", "features", DemoOptions)

    rule generate_demo:
        """Generate a synthetic planet, its craters, and a map that leaves out one of its terrains."""
        output:
            **step.writes(**{name: f"results/{path}" for name, path in DEMO.items()}),
        log:
            step.log,
        threads: 4
        resources:
            mem_mb=memory(1200),
            runtime=minutes(10),
        message:
            "Generating the synthetic demo planet"
        shell:
            SCRIPT

    demo = dict(rules.generate_demo.output.items())
