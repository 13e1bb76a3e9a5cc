"""The workflow's steps: what each reads and writes. The rules and the record both follow this."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from terrasift.inputs.sources import DEMO
from terrasift.runtime.folder import WORK
from terrasift.stages import options

STAGES = ("features", "clusters", "novelty", "report")
FINDINGS = (
    *("plan", "features", "space", "units"),
    *("clusters", "verdicts", "anomalies", "audit", "record"),
)


@dataclass(frozen=True)
class Step:
    """A rule, and the script of the same name. ``--until`` names its ``stage``.

    ``inputs`` name other steps' ``outputs``. With no ``options`` it is given every setting.
    ``title`` is shown while it runs.
    """

    name: str
    stage: str
    options: type | None
    inputs: tuple[str, ...] = ()
    outputs: dict[str, str] = field(default_factory=dict)
    title: str = ""


def _tables(*names: str) -> dict[str, str]:
    return {name: f"{name}.csv" for name in names}


STEPS = (
    Step(
        "generate_demo",
        "features",
        options.DemoOptions,
        outputs=DEMO,
        title="Generating the synthetic demo planet",
    ),
    Step(
        "compute_features",
        "features",
        options.FeatureOptions,
        ("plan",),
        {"batch": f"{WORK}/batches/{{batch}}.npz"},
        "Computing terrain features",
    ),
    Step(
        "plan_sites",
        "features",
        options.PlanOptions,
        ("dem",),
        {"plan": f"{WORK}/plan.json"},
        "Laying out sites",
    ),
    Step(
        "measure_layers",
        "features",
        options.LayerOptions,
        ("plan",),
        {"layers": f"{WORK}/layers.npz"},
        "Reading the layers",
    ),
    Step("record_run", "features", None, ("plan", "geology"), {"record": "run.json"}),
    Step(
        "merge_features",
        "features",
        options.NoOptions,
        ("plan", "layers"),
        {"features": "features.nc", "table": "features.csv"},
    ),
    Step(
        "assign_units",
        "clusters",
        options.UnitOptions,
        ("geology", "legend", "plan", "features"),
        {"units": f"{WORK}/units.npz"},
        "Reading the map",
    ),
    Step(
        "build_space",
        "clusters",
        options.SpaceOptions,
        ("features",),
        {"space": f"{WORK}/space.npz"},
    ),
    Step(
        "cluster_sites",
        "clusters",
        options.ClusterOptions,
        ("features", "space", "units"),
        {"clusters": f"{WORK}/clusters.npz", "model": "model.nc"},
        "Clustering and scoring",
    ),
    Step(
        "find_anomalies",
        "novelty",
        options.AnomalyOptions,
        ("features", "space", "units"),
        {"anomalies": f"{WORK}/anomalies.npz", "anomaly_table": "anomalies.csv"}
        | _tables("unusual_places"),
        "Searching for anomalies",
    ),
    Step(
        "audit_map",
        "novelty",
        options.AuditOptions,
        ("geology", "legend", "features", "space", "units"),
        {"audit": f"{WORK}/audit.npz", "unit_table": "units.csv"}
        | _tables("unit_distances", "contacts", "mismatches"),
        "Auditing the map",
    ),
    Step(
        "tabulate_clusters",
        "clusters",
        options.NoOptions,
        ("features", "units", "clusters", "anomalies", "audit"),
        _tables("sites", "indexes", "choices"),
    ),
    Step(
        "judge_clusters",
        "novelty",
        options.VerdictOptions,
        ("features", "units", "clusters"),
        {"verdicts": f"{WORK}/verdicts.npz"}
        | _tables("distances", "novelty", "contingency", "power"),
        "Testing clusters against the units and against chance",
    ),
    Step(
        "write_report",
        "report",
        options.ReportOptions,
        FINDINGS,
        {"index": "report/index.html", "figures": f"{WORK}/figures"},
        "Writing the report",
    ),
    Step(
        "export_gis",
        "report",
        options.ReportOptions,
        FINDINGS,
        {"vectors": "clusters.gpkg", "raster": "clusters.tif", "style": "clusters.qml"},
        "Writing the GIS layers",
    ),
)
PATHS = {name: path for step in STEPS for name, path in step.outputs.items()}


def steps_of(
    is_demo: bool, is_guided: bool, has_layers: bool, unknown: Collection[str] = ()
) -> dict[str, Step]:
    """A study's steps, by name, each after those that it is made from.

    ``unknown`` are later steps whose columns sites.csv is to leave empty.
    """
    absent = ["generate_demo"] * (not is_demo) + ["measure_layers"] * (not has_layers)

    def outputs_of(names: Collection[str]) -> set[str]:
        return {output for step in STEPS if step.name in names for output in step.outputs}

    def is_read(name: str, step: Step) -> bool:
        # Only a guided search sees the map, so a new map otherwise changes no cluster.
        if (step.name, name) == ("cluster_sites", "units"):
            return is_guided
        if step.name == "tabulate_clusters" and name in outputs_of(unknown):
            return False
        return name not in outputs_of(absent)

    return {
        step.name: replace(step, inputs=tuple(n for n in step.inputs if is_read(n, step)))
        for step in STEPS
        if step.name not in absent
    }


def results_of(*stages: str) -> list[str]:
    """The files that users see of these stages, but for the demo's own inputs."""
    paths = (path for step in STEPS if step.stage in stages for path in step.outputs.values())
    return [path for path in paths if not path.startswith(WORK) and path not in DEMO.values()]


def stages_until(stage: str) -> tuple[str, ...]:
    """This stage and those before it."""
    return STAGES[: STAGES.index(stage) + 1]
