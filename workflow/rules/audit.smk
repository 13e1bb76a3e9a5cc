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
    # Jobs of one core go first, as those of many can fill the time that they leave.
    priority: 1
    resources:
        mem_mb=memory(1000, 14),
        runtime=minutes(15, 0.2),
    message:
        "Auditing the map"
    shell:
        SCRIPT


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
    priority: 1
    resources:
        mem_mb=memory(1000, 14),
        runtime=minutes(15, 0.2),
    message:
        "Testing the contacts"
    shell:
        SCRIPT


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
    message:
        "Looking for kinds of terrain in each unit"
    shell:
        SCRIPT
