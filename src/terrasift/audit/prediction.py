"""The unit that each parcel looks like, learnt from all the map but the ground round it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from terrasift.audit.overlaps import share_of, whole_parcels
from terrasift.ground.parcels.carrying import largest_in_rows
from terrasift.ground.space.neighbours import connected_patches
from terrasift.learning.learner import learn
from terrasift.novelty.comparison import renumber

# A patch of parcels that are all likelier to be another unit is a mismatch if enough are sure.
LEAST_LIKELIER, SURE_ODDS, SURE_PROBABILITY, LEAST_SURE_SHARE = 2, 5, 0.25, 0.3
# A parcel that holds more than this of the unit that it looks like merely straddles their contact.
MOST_STRADDLED = 0.25


@dataclass(frozen=True)
class Prediction:
    """By parcel or by site: the likeliest ``unit``, or -1, and its calibrated ``probability``.

    It is a mismatch, and ``flagged``, if that unit explains it far better than its own does.
    """

    unit: np.ndarray
    probability: np.ndarray
    flagged: np.ndarray

    @classmethod
    def of_nothing(cls, rows: int) -> "Prediction":
        """Where no two units could be learnt."""
        return cls(np.full(rows, -1), np.full(rows, np.nan), np.zeros(rows, dtype=bool))

    def of_sites(self, overlap_km2: csr_array, mapped: np.ndarray) -> "Prediction":
        """Each site takes the unit that its parcels vote for, by their area and probability."""
        under, count = overlap_km2.T.tocsr(), max(int(self.unit.max()), 0) + 1
        members = whole_parcels(self.unit, count)
        votes = under @ (members * np.nan_to_num(self.probability)[:, None]).tocsr()
        unit = largest_in_rows(votes)
        area = np.where(unit >= 0, share_of(under @ members, unit), np.nan)
        is_mostly_flagged = 2 * (under @ self.flagged.astype(float)) > under.sum(axis=1)
        return Prediction(
            unit=unit,
            probability=share_of(votes, unit) / area,
            flagged=is_mostly_flagged & (mapped >= 0) & (unit != mapped),
        )


def mapped_units(shares: csr_array) -> np.ndarray:
    """The unit that covers half of each parcel or more, or -1."""
    largest = largest_in_rows(shares)
    return np.where(share_of(shares, largest) >= 0.5 - 1e-9, largest, -1)


def predict_units(
    describe: Callable[[], tuple[np.ndarray, np.ndarray | None]],
    points: np.ndarray,
    pairs: np.ndarray,
    areas: np.ndarray,
    shares: csr_array,
    learnt: np.ndarray,
    withhold: float,
    seed: int,
) -> tuple[Prediction, np.ndarray]:
    """Among the units ``learnt``. Also, the parcels whose own unit has too little ground elsewhere.

    ``describe`` gives the parcels' descriptors and their weights. ``shares`` are by
    (parcel, unit). No label within the chord ``withhold`` of a parcel is used.
    """
    # The list gives up the descriptors, so that the learner can free them once they are reduced.
    *descriptors, weights = describe()
    labels = renumber(mapped_units(shares), learnt)
    if len(learnt) < 2 or not descriptors[0].size:
        return Prediction.of_nothing(len(points)), labels >= 0
    found = learn(
        descriptors.pop(),
        points,
        labels,
        weights=weights,
        areas=areas,
        withhold=withhold,
        seed=seed,
    )
    # The chord is 2 where all the labels were withheld, and the unit is a mere guess.
    unit = np.where(found.label_distance < 2, learnt[found.unit], -1)
    # The odds leave out how common units are, or every rare unit would be flagged. But then a
    # common unit would be flagged wherever a rare twin ties with it, so it must be likelier too.
    taught = np.bincount(found.trials.truth, minlength=len(learnt)) + 1
    likelier = found.against_label * taught[found.unit] / taught[labels]
    is_other = (likelier >= LEAST_LIKELIER) & (found.against_label > 1) & ~found.is_unlike
    is_other &= share_of(shares, unit) < MOST_STRADDLED
    patches = connected_patches(pairs, np.where(is_other, labels * len(learnt) + found.unit, -1))
    is_sure = (found.against_label >= SURE_ODDS) & (found.probability >= SURE_PROBABILITY)
    sure_share = np.bincount(patches, is_sure) / np.bincount(patches)
    flagged = is_other & (sure_share[patches] >= LEAST_SURE_SHARE)
    prediction = Prediction(unit, np.where(unit >= 0, found.probability, np.nan), flagged)
    return prediction, (labels >= 0) & np.isnan(found.against_label)


def overlaps_by_area(
    found: Prediction,
    shares: csr_array,
    areas: np.ndarray,
    learnt: np.ndarray,
    is_alone: np.ndarray,
) -> pd.DataFrame:
    """For each ``unit`` and what it ``looks_like``: that ``area``, and two parts of it.

    Ground is ``tested`` if its unit could be learnt from elsewhere, and ``flagged`` if a mismatch.
    """
    pieces = shares.tocoo()
    parcel, unit = pieces.coords
    area, is_own = pieces.data * areas[parcel], mapped_units(shares)[parcel] == unit
    is_tested = np.isin(unit, learnt) & ~(is_own & is_alone[parcel]) & (found.unit[parcel] >= 0)
    table = pd.DataFrame(
        {
            "unit": unit,
            "looks_like": found.unit[parcel],
            "area": area,
            "tested": area * is_tested,
            "flagged": area * (is_own & found.flagged[parcel]),
        }
    )
    return table.groupby(["unit", "looks_like"], as_index=False).sum()
