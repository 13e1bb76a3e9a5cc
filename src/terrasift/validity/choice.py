"""Choosing one partition from the indexes of many."""

import pandas as pd

from terrasift.validity.internal import INDEXES


def choices(scores: pd.DataFrame) -> pd.DataFrame:
    """The k that each index picks for each method, from rows of method, k, index and value."""
    picks = []
    known = scores[scores["index"].isin(INDEXES)].dropna(subset="value").sort_values("k")
    for (method, name), rows in known.groupby(["method", "index"]):
        values = rows["value"] if INDEXES[name].higher_is_better else -rows["value"]
        picks.append((method, name, int(rows["k"][values.idxmax()])))
    return pd.DataFrame(picks, columns=["method", "index", "k"])


def vote(scores: pd.DataFrame, method: str) -> int:
    """The k that most indexes pick. A tie goes to the smaller k."""
    picks = choices(scores).query("method == @method")["k"]
    return int(picks.mode().min() if len(picks) else scores.query("method == @method")["k"].min())


def choose_k(scores: pd.DataFrame, method: str) -> tuple[int, str]:
    """The k for a method, and what chose it: BIC for mixtures, else the indexes' vote."""
    by_bic = choices(scores).query("method == 'gmm' and `index` == 'bic'")["k"]
    if method == "gmm" and len(by_bic):
        return int(by_bic.iloc[0]), "BIC"
    return vote(scores, method), "the indexes' vote"


def edge_note(k: int, tried: list[int]) -> list[str]:
    """A caution when the choice could not have gone farther one way."""
    if len(tried) > 1 and k == max(tried):
        return [
            f"The chosen k = {k} is the largest that was tried, so the terrain may hold more "
            "groups, or vary smoothly with no natural number of them. Widen clustering.k to see."
        ]
    if len(tried) > 1 and k == min(tried) > 1:
        return [
            f"The chosen k = {k} is the smallest that was tried, so there may be fewer groups, "
            "or none. Start clustering.k at 1 to see."
        ]
    return []
