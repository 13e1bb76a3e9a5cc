"""Sites that set a cluster beside the map, and the four of Vilalta and Stepinski's Figure 1."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from terrasift.clusters.validity.external import contingency
from terrasift.novelty.artefacts import PURE_SHARE
from terrasift.novelty.pages.study import Judged
from terrasift.pages.typical_sites import typical_rows

LEAST_REST = 0.3


@dataclass(frozen=True)
class GalleryRows:
    """The rows of a cluster's typical sites, and of its nearest unit's or else cluster's."""

    own: list[int]
    other: list[int]
    other_unit: int
    other_cluster: int
    outside: bool = False


def gallery_of(judged: Judged, cluster: int) -> GalleryRows:
    """``other_unit`` is -1 and ``other_cluster`` 0 where there is none.

    A unit's sites are taken from ``outside`` the cluster, unless the cluster holds so much of the
    unit that those would misrepresent it.
    """
    study = judged.study
    own = typical_rows(study, study.labels == cluster)
    if (unit := int(judged.comparison.nearest[study.rank(cluster)])) >= 0:
        members = judged.counterpart(cluster, unit)[1]
        rest = members & (study.labels != cluster)
        if rest.sum() >= LEAST_REST * members.sum():
            return GalleryRows(own, typical_rows(study, rest), unit, 0, outside=True)
        unseen = members & ~np.isin(np.arange(len(members)), own)
        return GalleryRows(own, typical_rows(study, members, unseen), unit, 0)
    others = np.setdiff1d(study.labels, [0, cluster])
    if not (others.size and own):
        return GalleryRows(own, [], -1, 0)
    centres = np.array([study.scaled[study.labels == n].mean(0) for n in [cluster, *others]])
    nearest = int(others[((centres[1:] - centres[0]) ** 2).sum(axis=1).argmin()])
    return GalleryRows(own, typical_rows(study, study.labels == nearest), -1, nearest)


def crossed_rows(judged: Judged) -> list[list[int]]:
    """Two by two sites, with a unit to each row and a cluster to each column. Empty if none cross.

    The pairs are those whose rarest combination is commonest, so that no site is a freak. Sites
    well inside their unit, and clusters that are stable, are tried first.
    """
    study = judged.study
    doubtful = judged.table["cluster"][judged.table["verdict"].isin(["unstable", "too_small"])]
    pure = study.mapped.unit_share >= PURE_SHARE
    sound = ~np.isin(study.labels, doubtful)
    for usable, least in ((pure & sound, 3), (sound, 3), (np.ones_like(pure), 1)):
        codes = np.where(usable, study.codes, -1)
        counts = contingency(study.ranks, codes, (study.count, len(study.units)))
        options = []
        for pair in combinations(range(study.count), 2):
            in_both = counts[list(pair)].min(axis=0)
            units = np.argsort(-in_both, kind="stable")[:2]
            if len(units) == 2 and in_both[units[1]] >= least:
                options.append((in_both[units[1]], pair, sorted(units)))
        if options:
            _, pair, (first, second) = max(options, key=lambda option: option[0])
            groups = [study.ranks == i for i in pair]
            return [
                [typical_rows(study, group, group & (codes == unit))[0] for group in groups]
                for unit in (first, second)
            ]
    return []
