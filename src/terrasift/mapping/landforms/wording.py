"""What the page and the terminal both say of a landform map."""

import numpy as np

from terrasift.learning.accuracy import LEAST_BLOCKS
from terrasift.mapping.landforms.legend import is_flooded
from terrasift.mapping.landforms.mapping import LandformMap
from terrasift.pages.text.formats import figures, listing


def share(value: float) -> str:
    """A percentage to one decimal, never rounded up to all."""
    return f"{min(value, 0.999) if value < 1 else value:.1%}"


def headline(found: LandformMap) -> str:
    """How far the map can be trusted, beside what no skill at all would score."""
    if found.confidence is None:
        return "These classes are clusters of similar ground. Naming them is left to you."
    if not found.accuracy:
        return "The accuracy of this map is unknown: its labels lie in too few places to test it."
    right, low, high = map(share, found.accuracy.overall)
    labelled = found.accuracy.confusion.sum(axis=1)
    return (
        f"{right} of the held-out labels were mapped as labelled (95% interval {low} to {high}). "
        f"Calling everything {found.legend['name'][labelled.argmax()]} would score "
        f"{share(labelled.max())}."
    )


def cautions(found: LandformMap) -> list[str]:
    """What the reader should bear in mind."""
    if found.confidence is None:
        return found.notes
    notes, legend = [], found.legend
    if len(few := legend[legend["accuracy"].isna()]):
        counts = listing(f"{row.name} ({row.blocks})" for row in few.itertuples())
        notes.append(
            f"Too few blocks could be held out to measure the accuracy of {counts}. A class needs "
            f"labels in {LEAST_BLOCKS} places that lie well apart."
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
    for row, is_wet in zip(legend.itertuples(), is_flooded(legend), strict=True):
        if np.isnan(row.slope_deg):
            said.append("Too rare to describe")
            continue
        parts = [f"Slopes near {figures(row.slope_deg, 2)}°"]
        if row.geomorphon_share >= 0.4:
            form = "even slope" if row.geomorphon == "slope" else row.geomorphon
            parts.append(f"{'mostly' if row.geomorphon_share > 0.5 else 'often'} {form}s")
        if abs(row.curvature_per_km) > legend["curvature_per_km"].abs().median():
            parts.append("convex" if row.curvature_per_km > 0 else "concave")
        if abs(row.elevation_m - middle) > spread / 2:
            parts.append(f"{'high' if row.elevation_m > middle else 'low'} on this map")
        if is_wet:
            parts.append(
                f"in closed basins, about {figures(row.flood_depth_m, 2)} m below their spill"
            )
        if row.contributing_area_km2 > 2 * legend["contributing_area_km2"].median():
            parts.append("where drainage gathers")
        said.append("; ".join(parts))
    return said
