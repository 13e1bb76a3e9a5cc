"""Choosing one partition from the indexes of many."""

from statistics import multimode

import pandas as pd

from terrasift.clusters.validity.gap import gap_choice
from terrasift.clusters.validity.internal import INDEXES

ONLY_K = "the setting clustering.k"


def with_sd(scores: pd.DataFrame) -> pd.DataFrame:
    """Add SD, in which scattering is weighted by the separation at a method's largest k."""
    parts = scores.pivot(index=["method", "k"], columns="index", values="value")
    weight = parts["sd_dis"].groupby("method").transform("last")
    sd = (weight * parts["sd_scat"] + parts["sd_dis"]).rename("value").reset_index()
    return pd.concat([scores, sd.assign(index="sd")], ignore_index=True)


def choices(scores: pd.DataFrame) -> pd.DataFrame:
    """The k that each internal index picks for each method, and then their ``vote``.

    ``scores`` has rows of method, k, index and value. A tie goes to the smaller k.
    """
    picks = []
    for method, rows in scores.groupby("method", sort=False):
        table, votes = rows.pivot(index="k", columns="index", values="value"), []
        for name, index in INDEXES.items():
            if name not in table or index.higher_is_better is None or table[name].isna().all():
                continue
            k = table[name].idxmax() if index.higher_is_better else table[name].idxmin()
            if name == "gap":
                k = table.index[gap_choice(table["gap"].to_numpy(), table["gap_error"].to_numpy())]
            picks.append((method, name, k))
            votes += [k] * index.votes
        picks.append((method, "vote", min(multimode(votes or table.index))))
    return pd.DataFrame(picks, columns=["method", "index", "k"])


def choose_k(scores: pd.DataFrame, method: str) -> tuple[int, str]:
    """The k for a method, and what chose it: segments have a rule of their own."""
    picks = choices(scores[scores["method"] == method]).set_index("index")["k"]
    if scores["k"][scores["method"] == method].nunique() == 1:
        return int(picks["vote"]), ONLY_K
    if "unexplained" in picks:
        return int(picks["unexplained"]), "diminishing returns"
    if "guided_bic" in picks:
        return int(picks["guided_bic"]), "guided BIC"
    if method in ("gmm", "guided") and "bic" in picks:
        return int(picks["bic"]), "BIC"
    return int(picks["vote"]), "the indexes' vote"


def edge_note(k: int, tried: list[int]) -> list[str]:
    """A caution when the choice could not have gone farther one way."""
    if len(tried) > 1 and k == max(tried):
        return [
            f"{k} clusters is the most that was tried, so the terrain may hold more "
            "groups, or vary smoothly with no natural number of them. Widen clustering.k to see."
        ]
    if len(tried) > 1 and k == min(tried) > 1:
        return [
            f"{k} clusters is the fewest that was tried, so there may be fewer groups, "
            "or none. Start clustering.k at 1 to see."
        ]
    return []
