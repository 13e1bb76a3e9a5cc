"""The closing summary of a run."""

from pathlib import Path

import pandas as pd
import xarray as xr

from terrasift.novelty.artefacts import WARNINGS
from terrasift.novelty.statements import headline, power_statement
from terrasift.results import STAGES, WORK
from terrasift.store import notes_of, read_dataset
from terrasift.tables import novelty_table, power_table, ranked

COLUMNS = [
    *("cluster", "sites", "verdict", "distinct", "p_value"),
    *("stability", "distance", "nearest_unit", "lies_on"),
]


def summarise(out: Path, until: str) -> str:
    """The summary of the stored results as far as the stage ``until``, and where to look."""
    names = {"features": [], "clusters": ["units", "clusters"]}.get(
        until, ["units", "clusters", "novelty"]
    )
    stores = [read_dataset(out / WORK / f"{name}.nc", name) for name in names]
    text = summary_of(read_dataset(out / "features.nc", "features"), *stores)
    if until == "report":
        return f"{text}\nReport: {out / 'report' / 'index.html'}"
    return f"{text}\nResults in {out}: {', '.join(STAGES[until])}"


def summary_of(
    features: xr.Dataset,
    units: xr.Dataset | None = None,
    clusters: xr.Dataset | None = None,
    novelty: xr.Dataset | None = None,
) -> str:
    """What was analysed, what was found, and what to bear in mind."""
    lines = [""]
    if features.synthetic:
        lines.append("SYNTHETIC DATA: this terrain was generated, and is not a real planet.")
    kind = f"sites of {features.size_km:g} km" if "size_km" in features.attrs else "rows"
    lines.append(f"{features.body}: {features.sizes['site']:,} {kind}.")
    if clusters is not None:
        lines.append(f"{clusters.method} with k = {clusters.k}, chosen by {clusters.chosen_by}.")
    if novelty is not None and units is not None:
        table = ranked(novelty_table(novelty, units))
        lines += ["", _print(table), "", headline(table), power_statement(power_table(novelty))]
        lines += [
            f"Warning on cluster {row.cluster}: {WARNINGS[key]}"
            for row in table.itertuples()
            for key in row.warnings.split()
        ]
    stores = [store for store in (features, units, clusters, novelty) if store is not None]
    lines += [f"Note: {note}" for note in notes_of(*stores)]
    return "\n".join(lines).rstrip() + "\n"


def _print(table: pd.DataFrame) -> str:
    shown = table.assign(
        distinct=table["distinct"].map({True: "yes", False: ""}),
        p_value=table["p_value"].map("{:.3f}".format, na_action="ignore"),
    )[COLUMNS]
    filled = [name for name in shown if (shown[name].notna() & (shown[name] != "")).any()]
    return shown[filled].to_string(index=False, float_format="%.2f", na_rep="")
