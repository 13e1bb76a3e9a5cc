"""Anomalies and unusual places in sentences, for the closing summary and the report alike."""

import numpy as np

from terrasift.findings.anomalies.chance import PLANTED_SITES, SEPARATIONS_SD
from terrasift.report.text.formats import listing
from terrasift.stores.anomalies import Anomalies

NOTABLY_LUMPY = 1.15


def anomaly_headline(anomalies: Anomalies, level: float, is_mapped: bool) -> str:
    """Whether any region stands out by more than chance. Empty if none was sought."""
    if anomalies.yardsticks is None:
        return ""
    if not anomalies.regions:
        return "No region differs at all from the ground that it was set against."
    numbers = [n for n, each in enumerate(anomalies.regions, 1) if each.p_value <= level]
    one, several = (
        ("its mapped unit", "their mapped units")
        if is_mapped
        else ("its surroundings", "their surroundings")
    )
    if not numbers:
        return (
            f"No anomaly is significant. The regions listed are the least like {several}, but "
            "chance alone could give regions as unlike."
        )
    if len(numbers) == 1:
        return f"Anomaly 1 is significant: it is more unlike {one} than chance gives anywhere."
    which = listing(numbers) if len(numbers) < 4 else f"1 to {len(numbers)}"
    return f"Anomalies {which} are significant: more unlike {several} than chance gives anywhere."


def anomaly_power(anomalies: Anomalies) -> str:
    """What the search would have found. Empty if that was not measured."""
    faintest_sd = anomalies.yardsticks.faintest_sd if anomalies.yardsticks else None
    if faintest_sd is None:
        return ""
    if np.isnan(faintest_sd):
        return (
            f"The search has little power here: a planted patch of {PLANTED_SITES} sites was "
            f"often not significant, even when it differed from the ground round it by "
            f"{max(SEPARATIONS_SD)} times that ground's usual scatter."
        )
    return (
        f"A planted patch of {PLANTED_SITES} sites would have been a significant anomaly if it "
        f"differed from the ground round it by {faintest_sd:g} times that ground's usual scatter. "
        "A smaller or fainter one may be missed."
    )


def lumpiness_note(anomalies: Anomalies) -> str:
    """Why the bar is higher than usual. Empty if it is not."""
    if not anomalies.yardsticks or anomalies.yardsticks.lumpiness < NOTABLY_LUMPY:
        return ""
    return (
        "This ground has many odd patches: its lesser anomalies are "
        f"{anomalies.yardsticks.lumpiness:.1f} times as strong as those of smooth null planets. "
        "Scattered craters do that too, so the bar was raised by as much. A region can be real "
        "geology and not clear it."
    )
