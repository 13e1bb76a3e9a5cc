"""Anomalies and unusual places in sentences, for the closing summary and the report alike."""

import numpy as np

from terrasift.novelty.anomalies.chance import SEPARATIONS_SD
from terrasift.novelty.anomalies.record import Anomalies
from terrasift.pages.text.formats import figures, listing

NOTABLY_LUMPY = 1.15


def anomaly_headline(anomalies: Anomalies, same_as: np.ndarray, is_mapped: bool) -> str:
    """Whether any region stands out by more than chance. Empty if none was sought.

    ``same_as`` has the distinct cluster on each one's ground, or 0.
    """
    if anomalies.yardsticks is None:
        return ""
    if not anomalies.regions:
        return "No region differs at all from the ground that it was set against."
    significant = np.array([each.significant for each in anomalies.regions])
    against = "the rest of the same units" if is_mapped else "the ground round about"
    if not significant.any() and (flawed := _flawed(anomalies)):
        which = f"Anomaly {flawed[0]} follows"
        if len(flawed) > 1:
            which = f"Anomalies {listing(flawed)} follow"
        return f"No anomaly is significant. {which} a flaw in the elevation data."
    if not significant.any() and "borderline" in anomalies.regions[0].warnings.split():
        return "No anomaly is significant. The first is borderline: it may or may not be chance."
    if not significant.any():
        return (
            f"No anomaly is significant. Chance alone could give regions as unlike {against} "
            "as any that is listed."
        )
    said = []
    for cluster in dict.fromkeys(same_as[significant]):
        numbers = np.flatnonzero(significant & (same_as == cluster)) + 1
        which = (
            f"Anomaly {numbers[0]} is" if len(numbers) == 1 else f"Anomalies {listing(numbers)} are"
        )
        said.append(
            f"{which} significant, and the same ground as cluster {cluster}: they are one finding."
            if cluster
            else f"{which} significant: more unlike {against} than chance could explain."
        )
    return " ".join(said)


def _flawed(anomalies: Anomalies) -> list[int]:
    return [number for number, each in enumerate(anomalies.regions, 1) if each.follows_flaw]


def slope_in_words(tilt_deg: np.ndarray, inside: np.ndarray, against: np.ndarray) -> str:
    """A regional slope, with the tilt of the ground that it is set against."""
    own, other = (figures(float(np.median(tilt_deg[rows])), 2) for rows in (inside, against))
    return f"a regional slope of {own}° (against {other}°)"


def anomaly_power(anomalies: Anomalies) -> str:
    """What the search could have missed. Empty if that was not measured."""
    if not (tried := anomalies.yardsticks) or tried.faintest_sd is None:
        return ""
    if np.isnan(tried.faintest_sd):
        return "Even a very distinctive small region might not have been a significant anomaly."
    return (
        f"A region of {tried.planted_sites} sites would be a significant anomaly only if it "
        f"differed from the ground round it {tried.faintest_sd:g} times as much as sites there "
        "usually vary. Smaller or fainter ones may have been missed."
    )


def anomaly_power_details(anomalies: Anomalies) -> str:
    """The trials behind ``anomaly_power``."""
    if not (tried := anomalies.yardsticks) or tried.faintest_sd is None:
        return ""
    result = f"found from {tried.faintest_sd:g}"
    if np.isnan(tried.faintest_sd):
        result = f"often missed even at {max(SEPARATIONS_SD)}"
    return (
        f"Made-up anomalies of {tried.planted_sites} sites were {result} standard deviations from "
        "the ground round them."
    )


def lumpiness_note(anomalies: Anomalies) -> str:
    """Why the bar is higher than usual. Empty if it is not."""
    if not anomalies.yardsticks or anomalies.yardsticks.lumpiness < NOTABLY_LUMPY:
        return ""
    return (
        "This ground has many odd patches: its lesser anomalies are "
        f"{anomalies.yardsticks.lumpiness:.1f} times as strong as those of random planets. "
        "Scattered craters do that too, so the bar was raised by as much. A region can be real "
        "geology and not clear it."
    )
