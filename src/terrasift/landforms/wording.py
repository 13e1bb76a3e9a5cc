"""What the page and the terminal both say of a landform map."""

import numpy as np

from terrasift.landforms.accuracy import MIN_BLOCKS
from terrasift.landforms.mapping import LandformMap
from terrasift.report.text.formats import figures, listing, span

FORMS = {
    "flat": "flats",
    "peak": "peaks",
    "ridge": "ridges",
    "shoulder": "shoulders",
    "spur": "spurs",
    "slope": "even slopes",
    "hollow": "hollows",
    "footslope": "footslopes",
    "valley": "valleys",
    "pit": "pits",
}


def share(value: float) -> str:
    """A percentage to one decimal, never rounded up to all."""
    return f"{min(value, 0.999) if value < 1 else value:.1%}"


def headline(found: LandformMap) -> str:
    """How far the map can be trusted, in a sentence."""
    if not found.accuracy:
        return "These classes are clusters of similar cells. Naming them is left to you."
    if not found.accuracy.overall:
        return "The accuracy of this map is unknown: its labels lie in too few places to test it."
    right, low, high = map(share, found.accuracy.overall)
    which = " of the classes that could be tested" * int(found.legend["accuracy"].isna().any())
    return (
        f"On held-out blocks, {right} of the labelled cells{which} were mapped as labelled "
        f"(95% interval {low} to {high})."
    )


def baseline(found: LandformMap) -> str:
    """What the overall accuracy would be with no skill at all."""
    scored = found.legend[found.legend["accuracy"].notna()].set_index("name")["labelled_cells"]
    return f"Calling everything {scored.idxmax()} would score {share(scored.max() / scored.sum())}."


def cautions(found: LandformMap) -> list[str]:
    """What the reader should bear in mind."""
    if not found.accuracy:
        return found.notes
    notes, legend = [], found.legend
    if len(few := legend[legend["accuracy"].isna()]):
        counts = listing(f"{row.name} ({row.blocks})" for row in few.itertuples())
        notes.append(
            f"Too few blocks could be held out to measure the accuracy of {counts}. A class needs "
            f"labels in {MIN_BLOCKS} blocks, each {span(found.accuracy.block_km)} wide."
        )
    for row in legend.itertuples():
        if row.accuracy < 0.5:
            notes.append(f"Most held-out cells labelled {row.name} were mapped as something else.")
        if row.precision < 0.5:
            notes.append(f"Most held-out cells mapped as {row.name} were labelled otherwise.")
    return notes + found.notes


def class_descriptions(found: LandformMap) -> list[str]:
    """Each class from its medians: how steep, what shape, how high, and whether in a basin."""
    legend, said = found.legend, []
    middle = (legend["elevation_m"] * legend["share"]).sum()
    spread = np.sqrt(((legend["elevation_m"] - middle) ** 2 * legend["share"]).sum())
    for row in legend.itertuples():
        if np.isnan(row.slope_deg):
            said.append("Too rare to describe")
            continue
        parts = [f"Slopes near {figures(row.slope_deg, 2)}°"]
        if row.geomorphon_share >= 0.4:
            parts.append(
                f"{'mostly' if row.geomorphon_share > 0.5 else 'often'} {FORMS[row.geomorphon]}"
            )
        if abs(row.elevation_m - middle) > spread / 2:
            parts.append(f"{'high' if row.elevation_m > middle else 'low'} on this map")
        if row.flood_depth_m > 0:
            parts.append(
                f"in closed basins, about {figures(row.flood_depth_m, 2)} m below their spill"
            )
        if row.contributing_area_km2 > 4 * legend["contributing_area_km2"].median():
            parts.append("where drainage gathers")
        said.append("; ".join(parts))
    return said
