"""Whether what sets some ground apart is its topography or a layer."""

from collections.abc import Sequence

import numpy as np

# A source is named if it alone gives this share of the separation that the best one does.
NAMED_SHARE = 0.7


def separation_by_source(
    x: np.ndarray, sources: Sequence[str], inside: np.ndarray, against: np.ndarray
) -> dict[str, float]:
    """How many standard deviations apart two groups are on each source's columns alone.

    What chance gives is taken off, or the source with the most columns would always win. A row with
    a NaN counts for the other sources only.
    """
    found = {}
    for source in dict.fromkeys(sources):
        own = x[:, np.array(sources) == source]
        groups = [rows[~np.isnan(rows).any(axis=1)] for rows in (own[inside], own[against])]
        d, sizes = own.shape[1], np.array([len(rows) for rows in groups])
        if sizes.min() == 0:
            found[source] = 0.0
            continue
        left = np.concatenate([rows - rows.mean(axis=0) for rows in groups])
        # Scaled features have a variance of one, which steadies that of a few rows.
        scatter = (left.T @ left + d * np.eye(d)) / (len(left) + d)
        gap = groups[0].mean(axis=0) - groups[1].mean(axis=0)
        squared = gap @ np.linalg.solve(scatter, gap) - d * (1 / sizes).sum()
        found[source] = float(np.sqrt(max(squared, 0)))
    return found


def chief_sources(separations: dict[str, float]) -> list[str]:
    """Those that a finding comes from, strongest first."""
    strongest = max(separations.values(), default=0)
    named = [name for name, sd in separations.items() if sd >= NAMED_SHARE * strongest and sd > 0]
    return sorted(named, key=lambda name: -separations[name])
