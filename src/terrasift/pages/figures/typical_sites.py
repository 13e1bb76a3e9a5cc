"""Choosing the sites to show: typical ones, and the four of Vilalta and Stepinski's Figure 1."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from terrasift.clusters.validity.external import contingency
from terrasift.inputs.coordinates import directions
from terrasift.novelty.artefacts import PURE_SHARE
from terrasift.report.study import ReportedStudy

GALLERY_SITES, CANDIDATES, APART_SITES = 4, 200, 2.5
LEAST_REST = 0.3


@dataclass(frozen=True)
class GalleryRows:
    """The rows of a cluster's typical sites, and of its nearest unit's or else cluster's."""

    own: list[int]
    other: list[int]
    other_unit: int
    other_cluster: int
    outside: bool = False


def gallery_of(study: ReportedStudy, cluster: int) -> GalleryRows:
    """``other_unit`` is -1 and ``other_cluster`` 0 where there is none.

    A unit's sites are taken from ``outside`` the cluster, unless the cluster holds so much of the
    unit that those would misrepresent it.
    """
    own = typical_rows(study, study.labels == cluster)
    if (unit := int(study.comparison.nearest[study.rank(cluster)])) >= 0:
        members = study.counterpart(cluster, unit)[1]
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


def typical_rows(
    study: ReportedStudy, group: np.ndarray, among: np.ndarray | None = None
) -> list[int]:
    """The sites nearest a group's median features; whole and well apart if there are enough."""
    rows = np.flatnonzero(group if among is None else among)
    if not rows.size:
        return []
    features, x = study.findings.features, study.scaled
    spread = np.maximum(x[group].std(axis=0), 1e-9)
    unlike = (((x[rows] - np.median(x[group], axis=0)) / spread) ** 2).sum(axis=1)
    has_gaps = features.survey.coverage.valid_share < 1 if features.survey else ~group
    rows = rows[np.lexsort((unlike, has_gaps[rows]))]
    if not (ground := study.footprints):
        return rows[:GALLERY_SITES].tolist()
    rows = rows[: np.clip(len(rows) // 3, GALLERY_SITES, CANDIDATES)]
    points = directions(ground.lon[rows], ground.lat[rows])
    apart: list[int] = []
    for i, point in enumerate(points):
        chords = np.linalg.norm(points[apart] - point, axis=1)
        if (chords > APART_SITES * np.radians(ground.size_deg)).all():
            apart.append(i)
    return rows[list(dict.fromkeys([*apart, *range(len(rows))]))[:GALLERY_SITES]].tolist()


def crossed_rows(study: ReportedStudy) -> list[list[int]]:
    """Two by two sites, with a unit to each row and a cluster to each column. Empty if none cross.

    The pairs are those whose rarest combination is commonest, so that no site is a freak. Sites
    well inside their unit, and clusters that are stable, are tried first.
    """
    doubtful = study.table["cluster"][study.table["verdict"].isin(["unstable", "too_small"])]
    pure = study.findings.units.unit_share >= PURE_SHARE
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
