"""What a comparison of two studies found, in sentences."""

import numpy as np

from terrasift.clusters.model import RESOLUTION_TOLERANCE
from terrasift.ground.terrain.fine_texture import FINE
from terrasift.queries.agreement.matching import SAME, SPLIT
from terrasift.queries.agreement.transfer import GOOD, transferable
from terrasift.report.text.formats import counted, fixed, listing, percent
from terrasift.stores.compared import Compared

TEXTURE_SD = 0.5


def findings(found: Compared) -> list[str]:
    """The first is the headline."""
    said = [_clusters(found), _ground(found), _verdicts(found), _anomalies(found), _features(found)]
    return list(filter(None, said))


def transferring(found: Compared) -> str:
    """The setting ``features.use`` on which the two agree. Empty if too few features do."""
    names = transferable(found.features.set_index("feature")["concordance"])
    return f"[{', '.join(names)}]" if names else ""


def _clusters(found: Compared) -> str:
    if found.standing is None:
        return "One study has no clusters, so only their features are compared."
    table = found.clusters
    kept = table["cluster"][table["survives"]].tolist()
    if len(kept) == len(table):
        return "Every cluster of the first study on the shared ground is found again in the second."
    which = f": {listing(kept)}" if kept else ""
    return (
        f"The second study finds {len(kept) or 'none'} of the first's "
        f"{counted(len(table), 'clusters')} again{which}."
    )


def _ground(found: Compared) -> str:
    if found.standing is None:
        return ""
    same, split = (float(np.mean(found.standing == kind)) for kind in (SAME, SPLIT))
    more = f", and another {percent(split)} is in one that was split or merged" if split else ""
    return (
        f"{percent(same)} of the shared ground is in matching clusters{more}. The adjusted Rand "
        f"index is {fixed(found.adjusted_rand)}, where 1 is full agreement and 0 is chance."
    )


def _verdicts(found: Compared) -> str:
    table = found.clusters[found.clusters["verdict_survives"].notna()]
    if not len(table):
        return ""
    said = [f"{table['verdict_survives'].sum()} of {counted(len(table), 'verdicts')} survive."]
    for row in table[table["distinct"].astype(bool)].itertuples():
        holds = "and so is its match" if row.match_distinct else "but its match is not"
        holds = holds if row.survives else "but is not found again"
        said.append(f"Cluster {row.cluster} is distinct, {holds}.")
    return " ".join(said)


def _anomalies(found: Compared) -> str:
    if not len(table := found.anomalies):
        return ""
    kept = table["anomaly"][table["survives"]].tolist()
    which = f": {listing(kept)}" if 0 < len(kept) < len(table) else ""
    return f"Anomalies that are listed again, {len(kept)} of {len(table)}{which}."


def _features(found: Compared) -> str:
    table = found.features.set_index("feature")
    own, other = (study.features.dem.scale for study in (found.first, found.second))
    said = (
        f"{(table['concordance'] >= GOOD).sum()} of {counted(len(table), 'features')} agree well."
    )
    if abs(other.size_km / own.size_km - 1) > RESOLUTION_TOLERANCE:
        return f"{said} The sites differ in size, and most features change with that."
    if abs(shift := table["shift_sd"].get(FINE, 0)) > TEXTURE_SD:
        kind = "rougher" if shift > 0 else "smoother"
        return f"{said} The DEMs differ in texture: the second is {kind} at the finest scale."
    return said
