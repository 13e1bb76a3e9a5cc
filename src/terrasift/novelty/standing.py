"""The one rule for whether a finding is significant."""

from collections.abc import Iterable

FLAWS = ("seam", "interpolated", "texture_edge")
DISQUALIFYING = ("borderline", *FLAWS)


def is_significant(p_value: float, level: float, warnings: Iterable[str]) -> bool:
    """Its p-value is low enough, is settled, and does not come from a flaw of the DEM."""
    return bool(p_value <= level) and not set(warnings) & set(DISQUALIFYING)
