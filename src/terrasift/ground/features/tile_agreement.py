"""Where two tiles of a study overlap, whether they describe the shared ground alike."""

from pathlib import PurePath

import numpy as np

from terrasift.ground.options import FeatureOptions
from terrasift.ground.sites.plan import Batch, Plan
from terrasift.ground.terrain.fine_texture import (
    FINE,
    LEAST_SITES,
    TELLING_SHIFT,
    shift_in_words,
    sure_median,
)

MOST_PAIRS, MOST_SITES = 12, 200
MEASURED = FeatureOptions(("relief", "roughness"), 0.9, None)


def tile_agreement(
    plan: Plan, ids: np.ndarray, on_tiles: list[np.ndarray]
) -> tuple[list[str], list[str]]:
    """Notes and alarms for the tiles that share most sites. Each has some rows of ``ids``."""
    notes, alarms = [], []
    for pair, shared in _overlaps(ids, on_tiles):
        first, second = _measured_on_both(plan, pair, shared[:: -(-len(shared) // MOST_SITES)])
        if first.shape[1] < LEAST_SITES:
            continue
        a, b = (PurePath(plan.tiles[i].path).name for i in pair)
        shift, relief = (sure_median(each) for each in second - first)
        said = f"On {first.shape[1]} sites that they share, {b}"
        if max(abs(shift), abs(relief)) <= TELLING_SHIFT:
            within = f"{np.expm1(TELLING_SHIFT):.0%}"
            notes.append(f"{said} and {a} agree in fine roughness and relief to within {within}.")
            continue
        alarms.append(
            f"Two tiles differ in texture. {said} is {shift_in_words(shift)} than {a} at the "
            f"finest scale, and has {np.exp(relief):.2f} times its relief. Clusters and anomalies "
            "may follow the tiles. Run each alone; terrasift compare then gives the features.use "
            "on which they agree."
        )
    return notes, alarms


def _overlaps(ids: np.ndarray, rows: list[np.ndarray]) -> list[tuple[tuple[int, int], np.ndarray]]:
    if len(rows) < 2:
        return []
    from scipy.sparse import csr_array, triu

    starts = np.cumsum([0, *map(len, rows)])
    held = csr_array((np.ones(starts[-1]), np.concatenate(rows), starts), (len(rows), len(ids)))
    shared = triu(held @ held.T, 1)
    most = np.lexsort((shared.col, shared.row, -shared.data))[:MOST_PAIRS]
    pairs = [
        (int(shared.row[i]), int(shared.col[i])) for i in most if shared.data[i] >= LEAST_SITES
    ]
    return [((a, b), ids[np.intersect1d(rows[a], rows[b])]) for a, b in pairs]


def _measured_on_both(plan: Plan, pair: tuple[int, int], ids: np.ndarray) -> np.ndarray:
    """The logarithms of fine roughness and relief: (tiles, 2, the sites that are whole on both)."""
    from terrasift.ground.features.compute_features import compute_features

    found = np.full((2, 2, len(ids)), np.nan)
    for values, tile in zip(found, pair, strict=True):
        batch = compute_features(plan, Batch([[i, i + 1] for i in ids], [tile]), MEASURED)
        names = [feature.name for feature in batch.features]
        values[:, np.isin(ids, batch.sites)] = batch.values[[*map(names.index, (FINE, "relief_m"))]]
    return np.log(found[..., (found > 0).all(axis=(0, 1))])
