"""What the page and the terminal both say of a landform map."""

from terrasift.landforms.accuracy import MIN_BLOCKS
from terrasift.landforms.mapping import LandformMap
from terrasift.report.text.formats import listing, span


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
