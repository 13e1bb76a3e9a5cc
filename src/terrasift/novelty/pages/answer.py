"""Is anything new, and how sure is that: for the whole study, and for each cluster and anomaly."""

from collections.abc import Sequence
from typing import Any

from terrasift.novelty.pages.study import Judged
from terrasift.novelty.standing import FLAWS
from terrasift.pages.study import ShownStudy
from terrasift.pages.text.formats import counted
from terrasift.pages.text.phrases import joined, linked, listed, phrase

ADVICE = {
    "novel": "Look at images of the places below. If the difference shows there too, it may "
    "deserve a {unit} of its own.",
    "confirms": "Where its outline leaves the {unit}'s, the contact is worth a second look.",
    "subdivides": "Look for a facies or a subunit along its outline.",
    "merges": "Tell these {units} apart by age or composition, since their shape is alike.",
    "cuts_across": "Use it to describe the ground, and not as a discovery.",
    "unstable": "Do not rely on its outline.",
    "too_small": "Ask for a study with smaller {sites} or fewer clusters.",
    "": "Compare it with images.",
}
LISTED_ADVICE = {
    "unstable": "Do not rely on it.",
    "too_small": "List more places, or sort these with the clusters of a study of the whole body.",
}
TABLE_ADVICE = {
    "novel": "Look at its rows: they may deserve a class of their own.",
    "unstable": "Do not rely on it.",
    "too_small": "Ask for fewer clusters.",
}


def sureness(is_significant: bool, warnings: str, otherwise: str) -> str:
    """How far to trust one finding."""
    keys = set(warnings.split())
    if is_significant:
        narrowly = " It passes the test only narrowly, though." * ("marginal" in keys)
        return f"A difference this large is unlikely to be chance.{narrowly}"
    if keys.intersection(FLAWS):
        return "It follows a flaw in the elevation data, so it is not a finding."
    return "It is borderline: it may or may not be chance." if "borderline" in keys else otherwise


def cluster_sureness(study: ShownStudy, row: Any) -> str:
    """The answer to "is it new?" for a row of novelty.csv."""
    matched = study.words.fill("No. The {units} already describe it.")
    otherwise = matched if row.verdict == "confirms" else "There is no evidence that it is new."
    return "Yes. " * bool(row.distinct) + sureness(row.distinct, row.warnings, otherwise)


def advice(study: ShownStudy, row: Any) -> str:
    """What to do next about a cluster."""
    verdict = "novel" if row.distinct else row.verdict
    if study.is_table:
        return TABLE_ADVICE.get(verdict, "Use it to describe the table, and not as a discovery.")
    if study.is_listed and verdict in LISTED_ADVICE:
        return LISTED_ADVICE[verdict]
    return study.words.fill(ADVICE[verdict])


def answer(judged: Judged, anomalies: Sequence[Any]) -> tuple[str, str]:
    """One sentence, and how sure it is. ``anomalies`` are as they are shown."""
    study = judged.study
    table, words = judged.table, study.words
    if not study.count:
        return f"No {words.site} is like anything that the saved model saw.", ""
    clusters = sorted(table["cluster"][table["distinct"]])
    regions = [each for each in anomalies if each.significant and not each.cluster]
    if clusters or regions:
        return _found(judged, clusters, regions)
    unsettled = table["cluster"][table["warnings"].str.contains("borderline")]
    doubtful = [_cluster(study, number) for number in unsettled]
    doubtful += [_anomaly(a) for a in anomalies if "borderline" in a.found.warnings]
    if table["p_value"].isna().all():
        return _untested(judged), _borderline(doubtful) or _not_compared(study, bool(anomalies))
    if doubtful:
        return "Nothing is shown to be new.", _borderline(doubtful)
    things = "cluster or anomaly" if anomalies else "cluster"
    return f"No new {_kind(study)} was found.", words.fill(
        "No {things} differs from the {mapped}{units} by more than chance could explain. Small or "
        "subtle ones may have been missed.",
        things=things,
        mapped="mapped " * (not study.is_table),
    )


def _kind(study: ShownStudy, count: int = 1) -> str:
    plural = "s" * (count > 1)
    return f"group{plural}" if study.is_table else f"kind{plural} of terrain"


def _cluster(study: ShownStudy, number: int) -> str:
    """A link to its page, with the place of its largest part if it has parts."""
    link = linked(f"cluster {number}", f"cluster-{number}.html")
    if not (regions := study.regions.get(number)):
        return link
    largest = regions[0]
    place = largest.place or f"at {study.position(largest.row)}"
    if largest.takes_in:
        place = f"around {largest.takes_in.split(', ')[0]}"
    which = "largest part " if len(regions) > 1 else ""
    return phrase("{link} ({which}{place})", link=link, which=which, place=place)


def _anomaly(shown: Any) -> str:
    link = linked(f"anomaly {shown.number}", f"anomaly-{shown.number}.html")
    return phrase("{link} ({place})", link=link, place=shown.where)


def _found(judged: Judged, clusters: list[int], regions: Sequence[Any]) -> tuple[str, str]:
    study = judged.study
    said = []
    if clusters:
        kinds = _kind(study, len(clusters))
        words = f"{len(clusters)} new {kinds} were found: {{which}}."
        if len(clusters) == 1:
            words = f"One new {kinds} was found: {{which}}, {{what}}."
        which = listed(_cluster(study, number) for number in clusters)
        said.append(phrase(words, which=which, what=study.descriptions[clusters[0]]))
    if regions:
        other = "other " * bool(clusters)
        against = "the way it is mapped" if study.unit_sites.any() else "the ground round it"
        words = f"{len(regions)} {other}regions stand out: {{which}}."
        if len(regions) == 1:
            words = f"One {other}region stands out from {against}: {{which}}."
        said.append(phrase(words, which=listed(map(_anomaly, regions))))
    keys = [
        *judged.table["warnings"][judged.table["distinct"]],
        *(a.found.warnings for a in regions),
    ]
    sure = "A difference this large is" if len(keys) == 1 else "Differences this large are"
    caution = f" Read the caution on {'its page' if len(keys) == 1 else 'their pages'}."
    return joined(said), f"{sure} unlikely to be chance.{caution * any(keys)}"


def _borderline(doubtful: list[str]) -> str:
    if not doubtful:
        return ""
    opening = "One result is" if len(doubtful) == 1 else f"{len(doubtful)} results are"
    words = "{opening} borderline, and may or may not be chance: {which}."
    return phrase(words, opening=opening, which=listed(doubtful))


def _untested(judged: Judged) -> str:
    study = judged.study
    table, count = judged.table, study.count
    said = f"The {study.words.sites} fall into {counted(count, 'clusters')}"
    if count < 2 or table["stability"].isna().all():
        return f"{said}."
    if not (is_judged := table["verdict"] != "too_small").any():
        return f"{said}, each too small to judge."
    stable = int((table["stability"][is_judged] >= judged.options.thresholds.stability).sum())
    which = ("both" if count == 2 else "all") if stable == count else stable or "none"
    return f"{said}, {which} of which {'is' if stable < 2 else 'are'} stable."


def _not_compared(study: ShownStudy, has_anomalies: bool) -> str:
    lacking = "known classes" if study.is_table else "geologic map"
    why = (
        "They could not be tested against chance"
        if study.units
        else f"There {'are' if study.is_table else 'is'} no {lacking} to compare them with"
    )
    regions = " No region stands out from the rest by more than chance could explain."
    return f"{why}, so none can be called new.{regions * has_anomalies}"
