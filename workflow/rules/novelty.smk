rule compare_units:
    """Measure each cluster against each unit, by KL divergence on their Fisher axis."""
    input:
        clusters=rules.cluster_sites.output.clusters,
        units=rules.assign_units.output.units,
    output:
        novelty=".terrasift/novelty.nc",
        distances="distances.csv",
        table="novelty.csv",
    log:
        "logs/compare_units.log",
    conda:
        "../envs/terrasift.yaml"
    params:
        settings=settings("novelty"),
        code=code_digest("compare_units", "novelty", "tables.py"),
        files=files,
    shell:
        script("compare_units")
