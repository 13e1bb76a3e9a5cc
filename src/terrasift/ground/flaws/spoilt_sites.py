"""Which sites the DEM's flaws spoil, and the notes that say what was done about them."""

from collections import defaultdict
from pathlib import PurePath

import numpy as np

from terrasift.ground.features.batches import MeasuredBatch
from terrasift.ground.flaws.kinds import FILLED, FLAWED_GROUND, Flaw
from terrasift.ground.sites.plan import MIN_SITES, Plan
from terrasift.ground.sites.window import Cut

# A step spoils a site if it marks this many cells for each one along the site's side.
STEP_CELLS_PER_SIDE = 1 / 3
MOST_PAIRS_NAMED = 8


def spoiling_flaws(cut: Cut, least_share: float) -> np.ndarray:
    """By site, the one flaw that makes it unfit, or 0. Filled ground counts as a gap would."""
    spoilt_by = np.zeros(len(cut.flaws), np.uint8)
    has_flaws = cut.flaws.any(axis=(1, 2))
    if not has_flaws.any():
        return spoilt_by
    flaws = cut.flaws[has_flaws]
    flat, interpolated, step = (
        np.count_nonzero(flaws & np.uint8(flaw), axis=(1, 2)) for flaw in FLAWED_GROUND
    )
    measured = ~np.isnan(cut.heights_m[has_flaws]) & (flaws & np.uint8(FILLED) == 0)
    is_filled = measured.mean(axis=(1, 2)) < least_share
    is_stepped = step >= STEP_CELLS_PER_SIDE * flaws.shape[-1]
    kinds = [is_filled & (flat >= interpolated), is_filled, is_stepped]
    spoilt_by[has_flaws] = np.select(kinds, list(map(int, FLAWED_GROUND)))
    return spoilt_by


def sites_to_leave_out(spoilt_by: np.ndarray) -> tuple[np.ndarray, list[str], list[str]]:
    """Which sites to leave out, with notes and alarms.

    A flaw that most sites have is how the DEM was made, and sets no site apart. A sea is not.
    """
    out, notes, alarms = np.zeros(len(spoilt_by), dtype=bool), [], []
    for flaw, lies in FLAWED_GROUND.items():
        if not (count := int((own := spoilt_by == flaw).sum())):
            continue
        left = int((~out).sum()) - count
        if left < MIN_SITES or (flaw != Flaw.FLAT and count > left):
            alarms.append(
                f"{count:,} of the {len(own):,} sites lie on {lies}. That is too many to leave "
                "out, so their finest features describe how the DEM was made. If it was "
                "resampled, give the original."
            )
            continue
        out |= own
        sites = (
            "One site was left out, as it lies"
            if count == 1
            else f"{count:,} sites were left out, as they lie"
        )
        fix = " Sources that are given as separate tiles are levelled instead." * (
            flaw == Flaw.STEP
        )
        notes.append(f"{sites} on {lies}.{fix}")
    return out, notes, alarms


def offset_notes(batches: list[MeasuredBatch], plan: Plan) -> list[str]:
    """How far apart in height the tiles were, the widest offsets first."""
    by_pair: dict[tuple[int, int], list[float]] = defaultdict(list)
    for batch, planned in zip(batches, plan.batches.values(), strict=True):
        for first, second, rise_m in batch.offsets.tolist():
            a, b = planned.tiles[int(first)], planned.tiles[int(second)]
            by_pair[min(a, b), max(a, b)].append(rise_m if a < b else -rise_m)
    pairs = sorted(by_pair, key=lambda pair: -np.median(np.abs(by_pair[pair])))
    notes = []
    for pair in pairs[:MOST_PAIRS_NAMED]:
        first, second = (PurePath(plan.tiles[i].path).name for i in pair)
        middle = np.median(by_pair[pair])
        low, high = np.quantile(np.sign(middle) * np.array(by_pair[pair]), [0.1, 0.9])
        varies = f" The offset varies along the seam, mostly from {_m(low)} to {_m(high)}."
        notes.append(
            f"{second} lies {_m(abs(middle))} {'above' if middle > 0 else 'below'} {first} where "
            f"they join.{varies * bool(high - low > abs(middle) / 4)}"
        )
    if rest := pairs[MOST_PAIRS_NAMED:]:
        most = np.median(np.abs(by_pair[rest[0]]))
        notes.append(
            f"There are smaller offsets, of up to {_m(most)}, at {len(rest):,} more seams."
        )
    levelled = (
        "Tiles that differ in height were levelled within each site, so their seams make no "
        "cliff. A site's elevation is on the datum of the tile that covers most of it."
    )
    return notes + [levelled] * bool(notes)


def _m(height_m: float) -> str:
    return f"{height_m:,.0f} m" if abs(height_m) >= 10 else f"{height_m:.2g} m"
