"""A study's main findings in sentences, for the closing summary and the report alike."""

import pandas as pd

from terrasift.report.text.vocabulary import Vocabulary


def headline(novelty: pd.DataFrame, words: Vocabulary) -> str:
    """Whether anything stands apart from the units, from the table of novelty.csv."""
    if novelty["nearest_unit"].eq("").all():
        return f"The clusters were not compared with any {words.unit}, so none can be called novel."
    if novelty["p_value"].isna().all():
        return "The clusters could not be tested against chance, so none can be called novel."
    distinct = novelty[novelty["distinct"]]
    borderline = novelty[novelty["warnings"].str.contains("borderline")]
    if distinct.empty and len(borderline):
        return f"Nothing is shown to be novel. {_clusters_are(borderline)} borderline."
    if distinct.empty:
        return (
            f"Nothing novel: no stable cluster stands clearer of the {words.units} than chance "
            "gives."
        )
    novel = distinct["verdict"] == "novel"
    sentences = []
    if novel.any():
        sentences.append(
            f"{_clusters_are(distinct[novel])} novel: stable, matched by no {words.unit}, and "
            "clearer of "
            f"every {words.unit} than chance gives."
        )
    if not novel.all():
        sentences.append(
            f"{_clusters_are(distinct[~novel])} distinct, although on ground that the "
            f"{words.units} describe: "
            f"stable, and clearer of every {words.unit} than chance gives."
        )
    if len(narrow := distinct[distinct["warnings"].str.contains("marginal")]):
        sentences.append(f"{_clusters_are(narrow)} only just so, and may yet be chance.")
    return " ".join(sentences)


def power_statement(power: pd.DataFrame, words: Vocabulary) -> str:
    """What the study would have found, from the table of power.csv. Empty if that is."""
    if power.empty:
        return ""
    found = power.dropna()
    if found.empty:
        return (
            f"The clustering has little power: it missed planted {words.terrains} even "
            f"{power['separation_sd'].max():g} times as far from their {words.unit} as its "
            f"{words.sites} usually stray. So it cannot rule out a new {words.terrain}."
        )
    faintest, smallest = found.iloc[0], found.loc[found["smallest_share"].idxmin()]
    cases = dict.fromkeys(
        f"{row.smallest_share:.0%} of the {words.sites} ({row.smallest_sites:,.0f}) at "
        f"{row.separation_sd:g} times the usual scatter from its {words.unit}"
        for row in (faintest, smallest)
    )
    return f"The clustering would have found a planted {words.terrain} of {', or '.join(cases)}."


def _clusters_are(rows: pd.DataFrame) -> str:
    *others, last = map(str, sorted(rows["cluster"]))
    return f"Clusters {', '.join(others)} and {last} are" if others else f"Cluster {last} is"
