"""A study's main findings in sentences, for the closing summary and the report alike."""

import pandas as pd

from terrasift.novelty.standing import FLAWS
from terrasift.pages.text.formats import listing
from terrasift.pages.text.vocabulary import Vocabulary


def headline(novelty: pd.DataFrame, words: Vocabulary) -> str:
    """Whether anything stands apart from the units, from the table of novelty.csv."""
    if novelty["nearest_unit"].eq("").all():
        return f"The clusters were not compared with any {words.unit}, so none can be called novel."
    if novelty["p_value"].isna().all():
        return "The clusters could not be tested against chance, so none can be called novel."
    distinct = novelty[novelty["distinct"]]
    borderline = novelty[novelty["warnings"].str.contains("borderline")]
    if distinct.empty and len(borderline):
        return f"No cluster is shown to be new. {_clusters_are(borderline)} borderline."
    flawed = novelty[novelty["warnings"].str.contains("|".join(FLAWS))]
    if distinct.empty and len(flawed):
        which = _clusters_are(flawed)
        return f"No cluster is shown to be new. {which} shaped by a flaw in the elevation data."
    if distinct.empty:
        return f"No cluster differs from the {words.units} by more than chance could explain."
    novel = distinct["verdict"] == "novel"
    sentences = []
    beyond = f"from every {words.unit} by more than chance could explain."
    if novel.any():
        sentences.append(f"{_clusters_are(distinct[novel])} novel, differing {beyond}")
    if not novel.all():
        sentences.append(f"{_clusters_are(distinct[~novel])} distinct, differing {beyond}")
    if len(narrow := distinct[distinct["warnings"].str.contains("marginal")]):
        sentences.append(f"{_clusters_are(narrow)} only just so, and may yet be chance.")
    return " ".join(sentences)


def power_statement(power: pd.DataFrame, words: Vocabulary) -> str:
    """What the clustering could have missed, from the table of power.csv. Empty if that is."""
    if power.empty:
        return ""
    if (found := power.dropna()).empty:
        return f"Even a very distinctive {words.terrain} might not have shown up as a new cluster."
    share = found["smallest_share"].min()
    return (
        f"Only a very distinctive {words.terrain} that makes up {share:.0%} or more of the study "
        "would have shown up as a new cluster. Subtler ones may have been missed."
    )


def power_details(power: pd.DataFrame, words: Vocabulary) -> str:
    """The trials behind ``power_statement``."""
    if power.empty:
        return ""
    said = [f"Made-up {words.terrains} were planted in this study, to see which would be found."]
    is_missed = power["smallest_share"].isna()
    if is_missed.any():
        missed = listing(f"{each:g}" for each in power["separation_sd"][is_missed])
        said.append(f"At {missed} standard deviations from their {words.unit}, none was found.")
    for row in power[~is_missed].itertuples():
        said.append(
            f"At {row.separation_sd:g} standard deviations from their {words.unit}, the smallest "
            f"that was found had {row.smallest_sites:,.0f} {words.sites}."
        )
    return " ".join(said)


def _clusters_are(rows: pd.DataFrame) -> str:
    *others, last = map(str, sorted(rows["cluster"]))
    return f"Clusters {', '.join(others)} and {last} are" if others else f"Cluster {last} is"
