"""The closing summary of a run."""

from pathlib import Path

from terrasift.results import STAGES, WORK
from terrasift.store import notes_of, read_dataset
from terrasift.tables import novelty_table


def summarise(out: Path, until: str) -> str:
    """What was analysed, what was found, what to bear in mind, and where to look."""
    features = read_dataset(out / "features.nc", "features")
    stores, lines = [features], [""]
    if features.synthetic:
        lines.append("SYNTHETIC DATA: this terrain was generated, and is not a real planet.")
    lines.append(f"{features.body}: {features.sizes['site']:,} sites of {features.size_km:g} km.")
    if until != "features":
        clusters, units = (read_dataset(out / WORK / f"{n}.nc", n) for n in ("clusters", "units"))
        stores += [units, clusters]
        lines.append(f"{clusters.method} with k = {clusters.k}, chosen by {clusters.chosen_by}.")
    if until in ("novelty", "report") and units.sizes["unit"]:
        table = novelty_table(read_dataset(out / WORK / "novelty.nc", "novelty"), units)
        lines += ["", table.to_string(index=False, float_format="%.2f", na_rep=""), ""]
    lines += [f"Note: {note}" for note in notes_of(*stores)]
    label = "Report" if until == "report" else "Results"
    return "\n".join([*lines, *(f"{label}: {out / name}" for name in STAGES[until])])
