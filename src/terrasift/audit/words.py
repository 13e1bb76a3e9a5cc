"""The audit of the map in sentences, for the closing summary and the report alike."""

from collections import Counter

import numpy as np

from terrasift.audit.record import Answer, Audit
from terrasift.ground.units.record import Units
from terrasift.novelty.comparison import LEAST_UNIT_SITES
from terrasift.pages.text.formats import counted, percent

# Ground is said to look like a unit only if that is at least as likely as not.
LIKELY = 0.5
# To the question of whether the ground shows a contact.
ANSWERS = {
    Answer.YES: "Yes",
    Answer.WEAKLY: "Weakly",
    Answer.NO: "No",
    Answer.UNTESTED: "Too short to test",
}


def left_out_of_map(audit: Audit, units: Units) -> str:
    """How many units, and how much of the mapped ground, the clusters were not compared with."""
    mapped, count = np.nan_to_num(units.mapped_share), len(units.legend)
    small = np.append(~audit.audited, False)[units.codes]
    of_small, of_mixed = (mapped[rows].sum() / mapped.sum() for rows in (small, units.codes < 0))
    if audit.audited.all() and not of_mixed:
        return "All of the map was compared with the clusters."
    if not audit.audited.any():
        return "No unit has enough sites for a cluster to be tested against it."
    said = f"{percent(of_small + of_mixed)} of the mapped ground was not compared with the clusters"
    parts = [f"{percent(of_mixed)} lies in sites of mixed units"] * bool(of_mixed)
    if left := int((~audit.audited).sum()):
        why = f"fewer than {LEAST_UNIT_SITES} sites here"
        why += ", or are not among the largest" * bool(
            (units.sites[~audit.audited] >= LEAST_UNIT_SITES).any()
        )
        parts.append(
            f"{left} of the {counted(count, 'units')} {'has' if left == 1 else 'have'} {why}"
        )
    return f"{said}: {', and '.join(parts)}."


def recognition(audit: Audit) -> str:
    """By area: how much its own unit matches best, or poorly, and what could not be judged."""
    if audit.is_learnt.sum() < 2:
        return "Fewer than two units are widespread enough to tell apart."
    table = audit.overlaps
    total, right = table["area"].sum(), table.query("unit == looks_like")["area"].sum()
    said = (
        f"{percent(right / total)} of the mapped ground is matched best by its own unit, judged "
        "from the rest of the map. Always guessing the commonest unit would get "
        f"{percent(audit.unit_km2.max() / total)}. "
        f"{percent(table['flagged'].sum() / total)} fits its unit poorly."
    )
    if (left := (table["area"] - table["tested"]).sum() / total) < 1e-9:
        return said
    return f"{said} {percent(left)} could not be judged, as too little of its unit lies elsewhere."


def mismatch_in_words(mapped: str, best: str, probability: float) -> str:
    """Such as "mNh that looks like lHl (62% likely)"."""
    likely = f"{percent(probability, LIKELY)} likely"
    if probability >= LIKELY:
        return f"{mapped} that looks like {best} ({likely})"
    return f"{mapped} that fits poorly (the best match, {best}, is only {likely})"


def contact_tally(audit: Audit) -> str:
    """How many contacts have each answer. Empty if there are none."""
    if not audit.contacts:
        return ""
    counts = Counter(contact.answer for contact in audit.contacts)
    every = counted(len(audit.contacts), "contacts")
    if not (tested := len(audit.contacts) - counts[Answer.UNTESTED]):
        return f"Of {every}, none is long enough to test."
    said = f"Of {every}, {tested:,} {'is' if tested == 1 else 'are'} long enough to test."
    clear, weak, unseen = (counts[each] for each in (Answer.YES, Answer.WEAKLY, Answer.NO))
    if not clear + weak:
        return f"{said} The ground does not show {'it' if tested == 1 else 'any of them'}."
    shown = [f"{clear:,} clearly"] * bool(clear) + [f"{weak:,} weakly"] * bool(weak)
    rest = f" It does not show the other {unseen:,}." if unseen else ""
    return f"{said} The ground shows {' and '.join(shown)}.{rest}"
