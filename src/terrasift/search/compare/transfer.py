"""How well each feature carries over from one study's DEM to another's."""

import numpy as np
import pandas as pd

LEAST_SITES = 10
GOOD, FAIR, FEWEST, MOST_FAIR = 0.85, 0.6, 2, 3


def agreement_of(first: np.ndarray, second: np.ndarray) -> tuple[float, float, float]:
    """Pearson's correlation, the mean of the second less the first, and Lin's concordance."""
    known = ~np.isnan(first + second)
    if known.sum() < 3:
        return np.nan, np.nan, np.nan
    (own, both), (_, other) = np.cov(first[known], second[known], bias=True)
    shift = float((second - first)[known].mean())
    if not own * other:
        return np.nan, shift, np.nan
    return both / np.sqrt(own * other), shift, 2 * both / (own + other + shift**2)


def transferable(concordance: pd.Series) -> list[str]:
    """All that agree well, or the best three that agree fairly. Elevation is no kind of terrain."""
    ranked = concordance.drop("elevation_m", errors="ignore").sort_values(
        ascending=False, kind="stable"
    )
    chosen = ranked[: max((ranked >= GOOD).sum(), min((ranked >= FAIR).sum(), MOST_FAIR))]
    return chosen.index.tolist() if len(chosen) >= FEWEST else []
