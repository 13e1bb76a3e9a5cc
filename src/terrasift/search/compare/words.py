"""What a comparison of two studies found, in sentences."""

from collections.abc import Callable

import numpy as np

from terrasift.clusters.model import RESOLUTION_TOLERANCE
from terrasift.ground.terrain.fine_texture import FINE
from terrasift.pages.text.formats import counted, listing, percent
from terrasift.pages.text.phrases import joined, phrase
from terrasift.search.compare.matching import SAME, SPLIT
from terrasift.search.compare.record import Compared, Finding
from terrasift.search.compare.transfer import GOOD, transferable

TEXTURE_SD = 0.5


def findings(
    found: Compared,
    words: dict[int, str] | None = None,
    place_of: Callable[[Finding], str] | None = None,
) -> list[str]:
    """The first is the headline. ``words`` describe the clusters of the first study."""
    said = [_clusters(found, words or {}), _only_second(found), _ground(found), _verdicts(found)]
    for finding in found.findings:
        place = phrase("See {place}.", place=place_of(finding)) if place_of else ""
        said.append(joined([_finding(finding), place]))
    said += [_no_findings(found), _anomalies(found), _features(found)]
    return list(filter(None, said))


def transferring(found: Compared) -> str:
    """The setting ``features.use`` on which the two agree. Empty if too few features do.

    Sites of two sizes say nothing of that, since a model is applied at the size of its own.
    """
    if sites_differ(found):
        return ""
    names = transferable(found.features.set_index("feature")["concordance"])
    return f"[{', '.join(names)}]" if names else ""


def sites_differ(found: Compared) -> bool:
    """Whether the two studies have sites of different sizes."""
    own, other = (study.features.dem.scale.size_km for study in (found.first, found.second))
    return abs(other / own - 1) > RESOLUTION_TOLERANCE


def _clusters(found: Compared, words: dict[int, str]) -> str:
    if found.standing is None:
        return "One study has no clusters, so only their features are compared."
    table = found.clusters
    kept = table["cluster"][table["survives"]].tolist()
    if len(kept) == len(table):
        if found.only_in_second("cluster"):
            return "Every cluster of the first study appears in the second."
        return "Every cluster appears in both studies."
    if len(kept) == 1:
        said = f"Of the first study's {len(table)} clusters, only cluster {kept[0]} is in both."
        return f"{said} It is {words[kept[0]][:1].lower()}{words[kept[0]][1:]}." if words else said
    if not kept:
        return "No cluster of the first study appears in the second."
    return (
        f"{len(kept)} of the first study's {len(table)} clusters appear in both: "
        f"clusters {listing(kept)}."
    )


def _only_second(found: Compared) -> str:
    if not (numbers := found.only_in_second("cluster")):
        return ""
    which = f"cluster{'s' * (len(numbers) > 1)} {listing(numbers)}"
    return f"Only the second study finds its {which}."


def _ground(found: Compared) -> str:
    if found.standing is None:
        return ""
    same, split = (float(np.mean(found.standing == kind)) for kind in (SAME, SPLIT))
    more = f" Another {percent(split)} is in a cluster that was split or merged." if split else ""
    return f"{percent(same)} of the shared ground is in matching clusters.{more}"


def _verdicts(found: Compared) -> str:
    """A cluster that is not in both has no verdict to keep, whatever its best match's is."""
    kept = found.clusters["verdict_survives"][found.clusters["survives"].astype(bool)]
    if not (judged := kept.count()):
        return ""
    same = int(kept.sum())
    if len(kept) == 1:
        return f"The cluster that is in both {'keeps' if same else 'changes'} its verdict."
    keep = "keep their" if same > 1 else "keeps its"
    said = f"Of the {len(kept)} clusters that are in both, {same or 'none'} {keep} verdict."
    if lacking := len(kept) - judged:
        said += f" {counted(lacking, 'clusters')} had none in one study, or in both."
    return said


def _finding(finding: Finding) -> str:
    (own, other), (was, is_now) = finding.numbers, finding.is_significant
    kind, standing = (
        finding.kind.capitalize(),
        "significant" if finding.kind == "anomaly" else "distinct",
    )
    if was and is_now:
        return f"{kind} {own} is {standing} in both studies."
    if was:
        fate = f"is no longer {standing} in" if other else "does not appear in"
        return f"{kind} {own} is {standing} in the first study, but {fate} the second."
    before = f"was not {standing} in" if own else "does not appear in"
    return f"{kind} {other} is {standing} in the second study, but {before} the first."


def _no_findings(found: Compared) -> str:
    is_tested = found.first.has("novelty") and found.second.has("novelty")
    return "Neither study has a significant finding here." * (is_tested and not found.findings)


def _anomalies(found: Compared) -> str:
    table, only_second = found.anomalies, len(found.only_in_second("anomaly"))
    if not (len(table) or only_second):
        return ""
    both = int(table["survives"].sum())
    if both == len(table) and not only_second:
        return "Both studies list the same anomalies."
    return (
        f"Anomalies that both studies list: {both}. Only the first lists {len(table) - both}, "
        f"and only the second {only_second}."
    )


def _features(found: Compared) -> str:
    table = found.features.set_index("feature")
    said = (
        f"{(table['concordance'] >= GOOD).sum()} of {counted(len(table), 'features')} agree well."
    )
    if sites_differ(found):
        return f"{said} The sites differ in size, and most features change with that."
    if abs(shift := table["shift_sd"].get(FINE, 0)) > TEXTURE_SD:
        kind = "rougher" if shift > 0 else "smoother"
        return f"{said} The DEMs differ in texture: the second is {kind} at the finest scale."
    return said
