"""``terrasift assess``: analyse a table, and say what came of it."""

from pathlib import Path

from joblib import cpu_count
from rich.console import Console

from terrasift.api.assess_table import assess_table
from terrasift.cli.summary import summary_of
from terrasift.novelty.options import ThresholdOptions
from terrasift.runtime.options import options_from
from terrasift.settings import Settings


def assess_file(
    table: Path,
    classes: str | None,
    clusters: str | None,
    features: list[str],
    settings: Settings,
    cores: int | None,
) -> None:
    """Write the tables and the report, and print the summary."""
    with Console(stderr=True).status("Clustering, and testing the clusters against chance"):
        found = assess_table(
            table, classes, clusters, features, settings, cores or cpu_count(), write=True
        )
    print(
        summary_of(
            options_from(ThresholdOptions, settings),
            found.features,
            found.units,
            found.clusters,
            found.verdicts,
        )
    )
    print(f"Report: {Path(settings['out'], 'report', 'index.html')}")
