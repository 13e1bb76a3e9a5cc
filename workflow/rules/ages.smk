# A study with no catalogue of craters has neither rule.
dated = {}

if settings["craters"]["path"]:
    step = Step(study, "read_craters", "novelty", CraterSource)

    rule read_craters:
        """Read the catalogue, and keep the ground and the diameters at which it is complete."""
        input:
            **step.reads(plan=rules.plan_sites.output.plan, craters=demo.get("craters")),
        output:
            **step.writes(catalogue="catalogue.npy"),
        log:
            step.log,
        # It goes early, so that a catalogue that cannot be read stops the run before long jobs.
        priority: 2
        resources:
            mem_mb=memory(2000),
            runtime=minutes(15),
        message:
            "Reading the craters"
        shell:
            SCRIPT

    step = Step(study, "date_terrains", "novelty", AgeOptions)

    rule date_terrains:
        """Date each cluster, anomaly and unit, and set its craters against those round it."""
        input:
            **step.reads(
                geology=demo.get("geology"),
                legend=demo.get("legend"),
                catalogue=rules.read_craters.output.catalogue,
                features=rules.merge_features.output.features,
                parcels=rules.merge_parcels.output.parcels,
                units=rules.assign_units.output.units,
                verdicts=rules.judge_clusters.output.verdicts,
                outlines=rules.draw_outlines.output.outlines,
            ),
        output:
            **step.writes(
                ages="ages.npy",
                age_table="results/ages.csv",
                outcrop_ages="results/outcrop_ages.csv",
            ),
        log:
            step.log,
        threads: 2
        resources:
            mem_mb=memory(800, 10, 200),
            runtime=minutes(10, 0.1),
        message:
            "Dating the terrains"
        shell:
            SCRIPT

    dated = dict(rules.date_terrains.output.items())
