"""The audit of the map in sentences, for the closing summary and the report alike."""

import numpy as np

from terrasift.findings.novelty.comparison import LEAST_UNIT_SITES
from terrasift.report.text.formats import counted, percent
from terrasift.stores.audit import Audit
from terrasift.stores.units import Units


def left_out_of_map(audit: Audit, units: Units) -> str:
    """How many units, and how much of the mapped ground, took no part."""
    mapped, count = np.nan_to_num(units.mapped_share), len(units.legend)
    small = np.append(~audit.audited, False)[units.codes]
    of_small, of_mixed = (mapped[rows].sum() / mapped.sum() for rows in (small, units.codes < 0))
    if audit.audited.all() and not of_mixed:
        return "All of the map was compared."
    said = f"{percent(of_small + of_mixed)} of the mapped ground was not compared"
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


def recognition(audit: Audit, units: Units) -> str:
    """How often the mapped unit is predicted, beside always guessing the commonest."""
    if audit.audited.sum() < 2:
        return "Fewer than two units are large enough to tell apart."
    mapped = units.codes >= 0
    right, usual = (
        (audit.prediction.unit == units.codes)[mapped].mean(),
        units.sites.max() / mapped.sum(),
    )
    return (
        f"Judged from the rest of the map, {percent(right)} of the mapped sites look like "
        "their own "
        f"unit; always guessing the commonest would get {percent(usual)}. "
        f"{percent(audit.flagged[mapped].mean())} confidently look like another."
    )


def contact_tally(audit: Audit, level: float) -> str:
    """How many contacts show in the ground. Empty if there are none."""
    if not audit.contacts:
        return ""
    q_values = np.array([contact.q_value for contact in audit.contacts])
    every, tested = counted(len(q_values), "contacts"), int((~np.isnan(q_values)).sum())
    if not tested:
        return f"Of {every}, none is long enough to test."
    return (
        f"Of {every}, {tested:,} {'is' if tested == 1 else 'are'} long enough to test, and across "
        f"{(q_values <= level).sum():,} of those the ground changes more than chance gives."
    )
