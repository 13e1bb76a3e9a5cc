"""A study's main findings in sentences, for the closing summary and the report alike."""

import pandas as pd


def headline(novelty: pd.DataFrame) -> str:
    """Whether anything stands apart from the units, from the table of novelty.csv."""
    if novelty["nearest_unit"].eq("").all():
        return "The clusters were not compared with any unit, so none can be called novel."
    if novelty["p_value"].isna().all():
        return "The clusters could not be tested against chance, so none can be called novel."
    distinct = novelty[novelty["distinct"]]
    if distinct.empty:
        return "Nothing novel: no stable cluster stands clearer of the units than chance gives."
    novel = distinct["verdict"] == "novel"
    sentences = []
    if novel.any():
        sentences.append(
            f"{_subject(distinct[novel])} novel: stable, matched by no unit, and clearer of "
            "every unit than chance gives."
        )
    if not novel.all():
        sentences.append(
            f"{_subject(distinct[~novel])} distinct, although on ground that the units describe: "
            "stable, and clearer of every unit than chance gives."
        )
    return " ".join(sentences)


def power_statement(power: pd.DataFrame) -> str:
    """What the study would have found, from the table of power.csv. Empty if that is."""
    if power.empty:
        return ""
    found = power.dropna()
    if found.empty:
        return (
            "This study has little power: it missed planted terrains even "
            f"{power['separation_sd'].max():g} standard deviations from their unit."
        )
    faintest, smallest = found.iloc[0], found.loc[found["smallest_share"].idxmin()]
    cases = dict.fromkeys(
        f"{row.smallest_share:.0%} of the sites ({row.smallest_sites:,.0f}) at "
        f"{row.separation_sd:g} standard deviations from its unit"
        for row in (faintest, smallest)
    )
    return f"This study would have found a planted terrain of {', or '.join(cases)}."


def _subject(rows: pd.DataFrame) -> str:
    *others, last = map(str, sorted(rows["cluster"]))
    return f"Clusters {', '.join(others)} and {last} are" if others else f"Cluster {last} is"
